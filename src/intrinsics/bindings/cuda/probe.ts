import type { Operation } from "../../ptx/operation.js";
import { probeName } from "../../ptx/probe-ir.js";
import { callerOf } from "../common/caller.js";
import { conventionOf, symbolOf } from "../common/convention.js";
import { cDeclaration } from "./signature.js";

/** A translation unit that calls the header once for each operation. */
export function cudaProbes(operations: readonly Operation[]): string {
  return [`#include "ptx_intrinsics.h"\n`, ...operations.map(probe)].join("\n");
}

function probe(operation: Operation): string {
  const { returned, outputs, inputs } = conventionOf(operation);
  const { params, partsOf } = callerOf(operation);
  const head = `${probeName(operation)}(${params.map(({ name, type }) => cDeclaration(type, name)).join(", ")})`;
  const arrays = inputs.flatMap((input, n) =>
    input.type.kind === "array" ? `const ${cDeclaration(input.type, `a${n}`)} = {${partsOf(input).join(", ")}}; ` : [],
  );
  const args = [
    ...outputs.map(({ type }, n) => `${type.kind === "array" ? "" : "&"}out.r${n}`),
    ...inputs.map((input, n) => (input.type.kind === "array" ? `a${n}` : partsOf(input)[0])),
  ];
  const call = `${symbolOf(operation)}(${args.join(", ")})`;
  if (outputs.length === 0) {
    const declaration = returned ? cDeclaration(returned.type, head) : `void ${head}`;
    return `extern "C" __device__ ${declaration} { ${arrays.join("")}return ${call}; }\n`;
  }
  const structure = `results_${operation.id}`;
  return `struct ${structure} { ${outputs.map(({ type }, n) => `${cDeclaration(type, `r${n}`)}; `).join("")}};
extern "C" __device__ ${structure} ${head} { ${arrays.join("")}${structure} out; ${call}; return out; }\n`;
}
