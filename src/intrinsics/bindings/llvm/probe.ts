import type { Operand, Operation } from "../../ptx/operation.js";
import { probeName } from "../../ptx/probe-ir.js";
import { callerOf } from "../common/caller.js";
import { conventionOf, symbolOf } from "../common/convention.js";
import { Body } from "./body.js";
import { MODULE_HEAD } from "./library.js";
import { llvmScalar, llvmSignature, passedType, returnType } from "./signature.js";

/** A module that calls the IR library once for each operation. */
export function llvmProbes(operations: readonly Operation[]): string {
  return [MODULE_HEAD, ...operations.map(probe)].join("\n");
}

function probe(operation: Operation): string {
  const { returned, outputs, inputs } = conventionOf(operation);
  const { params, fields, partsOf } = callerOf(operation);
  const body = new Body();
  const structure = `{${fields.map(storedType).join(", ")}}`;
  const written = fields.length > 0 ? body.value(`alloca ${structure}`) : undefined;
  const field = (operand: Operand): string =>
    body.value(`getelementptr ${structure}, ptr ${written}, i32 0, i32 ${fields.indexOf(operand)}`);
  const pass = (input: Operand): string => {
    const parts = partsOf(input);
    if (input.type.kind !== "array" && !input.inout) {
      return `${passedType(input)} ${input.immediate ? "" : "%"}${parts[0]}`;
    }
    const element = llvmScalar(input.type.scalar);
    const place = input.inout ? field(input) : body.value(`alloca ${storedType(input)}`);
    for (const [n, part] of parts.entries()) {
      body.run(`store ${element} %${part}, ptr ${body.value(`getelementptr ${element}, ptr ${place}, i32 ${n}`)}`);
    }
    return `ptr ${place}`;
  };
  const args = [...outputs.map((output) => `ptr ${field(output)}`), ...inputs.map(pass)];
  const call = `call ${returnType(operation)} @${symbolOf(operation)}(${args.join(", ")})`;
  let value = returned && body.value(call);
  if (!returned) body.run(call);
  if (written) {
    if (returned) body.run(`store ${passedType(returned)} ${value}, ptr ${field(returned)}`);
    value = body.value(`load ${structure}, ptr ${written}`);
  }
  const type = written ? structure : returnType(operation);
  body.run(value ? `ret ${type} ${value}` : "ret void");
  const typed = params.map(({ name, type }) => `${type.kind === "pointer" ? "ptr" : llvmScalar(type.scalar)} %${name}`);
  return `declare ${llvmSignature(operation)}
define ${type} @${probeName(operation)}(${typed.join(", ")}) convergent {\n${body.text}}\n`;
}

function storedType({ type }: Operand): string {
  const element = type.kind === "pointer" ? "ptr" : llvmScalar(type.scalar === "bool" ? "u8" : type.scalar);
  return type.kind === "array" ? `[${type.length} x ${element}]` : element;
}
