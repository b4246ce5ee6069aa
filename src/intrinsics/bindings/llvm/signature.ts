import { bitsOf, type Operand, type Operation, type Scalar } from "../../ptx/operation.js";
import { conventionOf, symbolOf } from "../common/convention.js";

export function llvmScalar(scalar: Scalar): string {
  return scalar === "f32" ? "float" : scalar === "f64" ? "double" : `i${bitsOf(scalar)}`;
}

/** The type in which an operand crosses the calling convention. */
export function passedType({ type, inout }: Operand): string {
  return type.kind === "scalar" && !inout ? llvmScalar(type.scalar) : "ptr";
}

export function returnType(operation: Operation): string {
  const { returned } = conventionOf(operation);
  return returned ? passedType(returned) : "void";
}

export function parameterList(operation: Operation): string {
  const { outputs, inputs } = conventionOf(operation);
  return [
    ...outputs.map(({ name }) => `ptr %${name}`),
    ...inputs.map((input) => `${passedType(input)} %${input.name}`),
  ].join(", ");
}

/** Such as `i32 @ptx_ID(i32 %a, i32 %b)`. */
export function llvmSignature(operation: Operation): string {
  return `${returnType(operation)} @${symbolOf(operation)}(${parameterList(operation)})`;
}

/** The operation with one LLVM type for each register, as inline assembly needs. */
export function inRegisters(operation: Operation): Operation {
  const split = (operand: Operand): Operand => {
    const { type } = operand;
    if (type.kind === "pointer" || operand.fixed !== undefined) return operand;
    return { ...operand, llvmTypes: Array(type.kind === "array" ? type.length : 1).fill(llvmScalar(type.scalar)) };
  };
  return { ...operation, args: operation.args.map(split), results: operation.results.map(split) };
}
