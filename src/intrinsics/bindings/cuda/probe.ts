import type { Operand, Operation } from "../../ptx/operation.js";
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
  const { params, fields, partsOf } = callerOf(operation);
  const head = `${probeName(operation)}(${params.map(({ name, type }) => cDeclaration(type, name)).join(", ")})`;
  const field = (operand: Operand): string => `out.r${fields.indexOf(operand)}`;
  const address = (operand: Operand): string => `${operand.type.kind === "array" ? "" : "&"}${field(operand)}`;
  const setUp: string[] = [];
  const passed = inputs.map((input, n) => {
    const parts = partsOf(input);
    const isArray = input.type.kind === "array";
    if (input.inout) {
      setUp.push(...parts.map((part, at) => `${field(input)}${isArray ? `[${at}]` : ""} = ${part}; `));
      return address(input);
    }
    if (isArray) setUp.push(`const ${cDeclaration(input.type, `a${n}`)} = {${parts.join(", ")}}; `);
    return isArray ? `a${n}` : parts[0];
  });
  const call = `${symbolOf(operation)}(${[...outputs.map(address), ...passed].join(", ")})`;
  if (fields.length === 0) {
    const declaration = returned ? cDeclaration(returned.type, head) : `void ${head}`;
    return `extern "C" __device__ ${declaration} { ${setUp.join("")}return ${call}; }\n`;
  }
  const structure = `results_${operation.id}`;
  const statement = returned ? `${field(returned)} = ${call}` : call;
  return `struct ${structure} { ${fields.map(({ type }, n) => `${cDeclaration(type, `r${n}`)}; `).join("")}};
extern "C" __device__ ${structure} ${head} { ${structure} out; ${setUp.join("")}${statement}; return out; }\n`;
}
