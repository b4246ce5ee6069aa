import { stepOf } from "../../ptx/immediates.js";
import { bitsOf, type Operand, type Operation, writtenOperands } from "../../ptx/operation.js";
import { stencil } from "../../ptx/shape.js";
import { conventionOf, symbolOf } from "../common/convention.js";
import { describeAllowed, narrowBounds, typeBounds } from "../common/limits.js";
import { cString } from "./assembly.js";
import { cDeclaration, cName, cType } from "./signature.js";

/** The macro, with the function's own name, that checks a call's immediates and arrays. Empty if it has neither. */
export const checkingMacro = stencil((operation) => {
  const { returned, outputs, inputs } = conventionOf(operation);
  const name = symbolOf(operation);
  const params = [...outputs, ...inputs];
  const result = returned ? cType(returned.type) : "void";
  if (params.some((param) => param.immediate)) {
    const call = `${name}(${params.map((param) => (param.immediate ? checkedImmediate(param) : cName(param))).join(", ")})`;
    const check = checkedArrays(operation, params);
    return `#define ${name}(${params.map(cName).join(", ")}) ${check ? `PTX_AFTER(${check}, ${result}, ${call})` : call}\n`;
  }
  if (!params.some(isArray)) return "";
  // Named parameters would split an argument at the comma of `get<0, 1>(x)`, which a function does not.
  return `#define ${name}(...) PTX_CHECKED(${result}, ${name}, ${fittingTypes(operation, params)}, __VA_ARGS__)\n`;
});

/** An expression that compiles only if none of the macro's arrays is known to be too short. Empty if it has none. */
export function checkedArrays(operation: Operation, params: readonly Operand[]): string {
  const arrays = params.filter(isArray);
  return arrays.length > 0 ? `PTX_FIT(${fittingTypes(operation, arrays)}, ${arrays.map(cName).join(", ")})` : "";
}

function isArray({ type }: Operand): boolean {
  return type.kind === "array";
}

/** Such as `(PTX_ARRAY(float, 4), const uint16_t *)`. */
function fittingTypes(operation: Operation, params: readonly Operand[]): string {
  const written = writtenOperands(operation);
  const types = params.map((param) => {
    const { type } = param;
    if (type.kind === "array") return `PTX_ARRAY(${cType(type)}, ${type.length})`;
    return written.includes(param) ? cDeclaration(type, "*") : cType(type);
  });
  return `(${types.join(", ")})`;
}

/** An expression that compiles only if the macro's argument is a constant that the operand allows. */
export function checkedImmediate(arg: Operand): string {
  const name = cName(arg);
  const bounds = narrowBounds(arg) ?? (bitsOf(arg.type.scalar) < 64 ? typeBounds(arg.type.scalar) : undefined);
  if (!bounds) return `PTX_IMMEDIATE(${name}, 1, "")`;
  const step = stepOf(arg);
  const condition =
    arg.values && !step
      ? arg.values.map((value) => `PTX_WITHIN(${name}, ${value}, ${value}, 1)`).join(" || ")
      : `PTX_WITHIN(${name}, ${bounds.first}, ${bounds.last}, ${step ?? 1})`;
  return `PTX_IMMEDIATE(${name}, ${condition}, ${cString(`${arg.name} must be ${describeAllowed(arg)}`)})`;
}
