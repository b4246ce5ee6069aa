import type { Operand, Operation, Scalar, Space } from "../../ptx/operation.js";
import { publicArgs } from "../../ptx/operation.js";
import { assemblyTemplate, expandTemplate, slotsOf } from "../../ptx/template.js";
import { bitsOf } from "../common/limits.js";
import { cName, cScalar, cType } from "./signature.js";

/** The lengths for which the prelude has a macro that lists an array's elements. */
export const SPREAD_LENGTHS: readonly number[] = [2, 4, 8, 16, 32, 64, 128];

/**
 * The statements that run an operation as inline assembly. `place` names where each result goes.
 *
 * C has no constraint for a predicate or a byte, so those travel in a wider register.
 */
export function assemblyStatements(operation: Operation, place: (result: Operand) => string): string[] {
  const { results, effects } = operation;
  const args = publicArgs(operation);
  const staged = results.filter((result) => carrier(result) !== undefined);
  const outputs = results.map((result) =>
    operandList(result, `=${constraint(result)}`, staged.includes(result) ? staging(result) : place(result)),
  );
  const clobbers = effects.includes("reads") || effects.includes("writes") ? `"memory"` : "";
  const sections = [outputs.join(", "), args.map(inputList).join(", "), clobbers];
  // Without a colon the text would be basic assembly, in which `%%` means two signs.
  const used = sections.slice(0, Math.max(1, sections.findLastIndex(Boolean) + 1));
  const keyword = effects.length > 0 || results.length === 0 ? "__asm__ volatile" : "__asm__";
  const tail = used.map((section) => (section ? ` : ${section}` : " :")).join("");
  return [
    ...staged.map((result) => `${carrier(result)} ${staging(result)}${subscript(result, slotsOf(result).length)};`),
    `${keyword}(${cString(assemblyText(operation, [...results, ...args]))}${tail});`,
    ...staged.flatMap((result) =>
      slotsOf(result).map(({ index }) => {
        const at = subscript(result, index);
        return `${place(result)}${at} = (${cType(result.type)})${converted("FROM", result.space, staging(result) + at)};`;
      }),
    ),
  ];
}

function assemblyText(operation: Operation, operands: readonly Operand[]): string {
  const firsts = new Map<Operand, number>();
  const declarations: string[] = [];
  const before: string[] = [];
  const after: string[] = [];
  let next = 0;
  for (const operand of operands) {
    firsts.set(operand, next);
    const end = next + (operand.type.kind === "array" ? operand.type.length : 1);
    for (; isPredicate(operand) && next < end; next++) {
      declarations.push(`pred${next}`);
      if (operation.results.includes(operand)) after.push(` selp.u32 %${next}, 1, 0, pred${next};`);
      else before.push(`setp.ne.u32 pred${next}, %${next}, 0; `);
    }
    next = end;
  }
  const text = expandTemplate(
    assemblyTemplate(operation),
    operation,
    ({ operand, index }) =>
      String(operand.fixed ?? `${isPredicate(operand) ? "pred" : "%"}${(firsts.get(operand) ?? 0) + index}`),
    (literal) => literal.replaceAll("%", "%%"),
  );
  if (declarations.length === 0) return text;
  return `{ .reg .pred ${declarations.join(", ")}; ${before.join("")}${text}${after.join("")} }`;
}

function isPredicate({ type, immediate }: Operand): boolean {
  return type.kind !== "pointer" && type.scalar === "bool" && !immediate;
}

/** The type in which an operand crosses into the assembly, where that is not its own. */
function carrier({ type }: Operand): string | undefined {
  if (type.kind === "pointer") return "uint64_t";
  if (type.scalar === "bool") return "uint32_t";
  return bitsOf(type.scalar) === 8 ? cScalar(type.scalar === "u8" ? "u16" : "i16") : undefined;
}

const CONSTRAINTS: Partial<Record<Scalar, string>> = { bool: "r", f32: "f", f64: "d", u128: "q" };

function constraint({ type }: Operand): string {
  const bits = bitsOf(type.scalar);
  return type.kind === "pointer" ? "l" : (CONSTRAINTS[type.scalar] ?? (bits <= 16 ? "h" : bits === 32 ? "r" : "l"));
}

function inputList(arg: Operand): string {
  const name = cName(arg);
  if (arg.immediate) return `"n"(${name})`;
  if (arg.type.kind === "pointer") return `"l"(${converted("TO", arg.space, name)})`;
  return operandList(arg, constraint(arg), carrier(arg) ? `(${carrier(arg)})${name}` : name);
}

function operandList(operand: Operand, letter: string, expression: string): string {
  const { type } = operand;
  if (type.kind !== "array") return `"${letter}"(${expression})`;
  if (SPREAD_LENGTHS.includes(type.length) && !carrier(operand))
    return `PTX_${type.length}("${letter}", ${expression})`;
  return slotsOf(operand)
    .map(({ index }) => `"${letter}"(${expression}[${index}])`)
    .join(", ");
}

function converted(direction: "TO" | "FROM", space: Space | undefined, expression: string): string {
  if (space === undefined || space === "generic" || space === "tmem") return expression;
  return `PTX_${direction}_${space.replace("::", "_").toUpperCase()}(${expression})`;
}

// An operand's name is lower-case, so this can be no other's.
function staging({ name }: Operand): string {
  return `${name}Bits`;
}

function subscript({ type }: Operand, index: number): string {
  return type.kind === "array" ? `[${index}]` : "";
}

export function cString(text: string): string {
  const octal = (byte: number): string => `\\${byte.toString(8).padStart(3, "0")}`;
  const escaped = text.replace(/["\\\n]|\?(?=\?)|[^ -~]/gu, (found) =>
    found === "\n" ? "\\n" : /["\\?]/.test(found) ? `\\${found}` : [...Buffer.from(found)].map(octal).join(""),
  );
  return `"${escaped}"`;
}
