import type { Operand, Operation, Scalar, ValueType } from "../../ptx/operation.js";
import { conventionOf, symbolOf } from "../common/convention.js";

/** The keywords of C and C++, and the lower-case macros and types that a translation unit may well have. */
const RESERVED = new Set(
  (
    "alignas alignof and and_eq asm auto bitand bitor bool break case catch char class compl concept const " +
    "consteval constexpr constinit continue decltype default delete do double else enum errno explicit export " +
    "extern false float for friend goto if inline int linux long mutable namespace new noexcept not not_eq nullptr " +
    "operator or or_eq private protected public register requires restrict return short signed sizeof static " +
    "stderr stdin stdout struct switch template this throw true try typedef typeid typename typeof union unix " +
    "unsigned using virtual void volatile while xor xor_eq"
  ).split(" "),
);

const SCALARS: Partial<Record<Scalar, string>> = {
  bool: "bool",
  u128: "unsigned __int128",
  f32: "float",
  f64: "double",
};

export function cName({ name }: Operand): string {
  return RESERVED.has(name) || /_(t|cast)$/.test(name) ? `${name}_` : name;
}

export function cScalar(scalar: Scalar): string {
  return SCALARS[scalar] ?? `${scalar.startsWith("u") ? "u" : ""}int${scalar.slice(1)}_t`;
}

/** The type of a scalar or a pointer, or of an array's elements. */
export function cType(type: ValueType): string {
  if (type.kind !== "pointer") return cScalar(type.scalar);
  return `${type.mutable ? "" : "const "}${type.scalar === "u8" ? "void" : cScalar(type.scalar)} *`;
}

export function cDeclaration(type: ValueType, declarator: string): string {
  const suffix = type.kind === "array" ? `[${type.length}]` : "";
  return `${cType(type)}${type.kind === "pointer" ? "" : " "}${declarator}${suffix}`;
}

/** The function's head under any name. `immediate` writes the parameter for a constant. */
export function cHead(operation: Operation, name: string, immediate: (arg: Operand) => string): string {
  const { returned, outputs, inputs } = conventionOf(operation);
  const writable = (operand: Operand): string =>
    cDeclaration(operand.type, `${operand.type.kind === "array" ? "" : "*"}${cName(operand)}`);
  const parameter = (input: Operand): string => {
    if (input.immediate) return immediate(input);
    if (input.inout) return writable(input);
    return `${input.type.kind === "array" ? "const " : ""}${cDeclaration(input.type, cName(input))}`;
  };
  const params = [...outputs.map(writable), ...inputs.map(parameter)];
  const declarator = `${name}(${params.join(", ") || "void"})`;
  return returned ? cDeclaration(returned.type, declarator) : `void ${declarator}`;
}

/** Such as `int32_t ptx_ID(int32_t a, const uint32_t n)`, where a `const` scalar is an immediate. */
export function cudaSignature(operation: Operation): string {
  return cHead(operation, symbolOf(operation), (arg) => `const ${cDeclaration(arg.type, cName(arg))}`);
}
