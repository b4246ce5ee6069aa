import { inlineAssembly } from "../../ptx/assembly.js";
import { registerClass } from "../../ptx/constraints.js";
import { bitsOf, type Operand, type Operation, type Space } from "../../ptx/operation.js";
import { expandTemplate, REFERENCE, slotsOf } from "../../ptx/template.js";
import { cScalar, cType } from "./signature.js";

/** The lengths for which the prelude has a macro that lists an array's elements. */
export const SPREAD_LENGTHS: readonly number[] = [2, 4, 8, 16, 32, 64, 128];

/**
 * The statements that run an operation as inline assembly. `place` gives the C expression for each operand.
 *
 * C has no constraint for a predicate or a byte, so those travel in a wider register.
 */
export function assemblyStatements(operation: Operation, place: (operand: Operand) => string): string[] {
  const { template, outputs, inputs, earlyClobbers, clobbersMemory } = inlineAssembly(operation);
  const staged = outputs.filter((output) => carrier(output) !== undefined);
  const outputList = (output: Operand): string => {
    const modifiers = `${output.inout ? "+" : "="}${earlyClobbers.includes(output) ? "&" : ""}`;
    return operandList(
      output,
      modifiers + constraint(output),
      staged.includes(output) ? staging(output) : place(output),
    );
  };
  const sections = [
    outputs.map(outputList).join(", "),
    inputs.map((input) => inputList(input, place(input), template)).join(", "),
    clobbersMemory ? `"memory"` : "",
  ];
  // Without a colon the text would be basic assembly, in which `%%` means two signs.
  const used = sections.slice(0, Math.max(1, sections.findLastIndex(Boolean) + 1));
  const keyword = operation.effects.length > 0 || outputs.length === 0 ? "__asm__ volatile" : "__asm__";
  const tail = used.map((section) => (section ? ` : ${section}` : " :")).join("");
  return [
    ...staged.map((result) => `${carrier(result)} ${staging(result)}${subscript(result, slotsOf(result).length)};`),
    `${keyword}(${cString(assemblyText(operation, template, [...outputs, ...inputs]))}${tail});`,
    ...staged.flatMap((result) =>
      slotsOf(result).map(({ index }) => {
        const at = subscript(result, index);
        return `${place(result)}${at} = (${cType(result.type)})${converted("FROM", result.space, staging(result) + at)};`;
      }),
    ),
  ];
}

function assemblyText(operation: Operation, template: string, operands: readonly Operand[]): string {
  const firsts = new Map<Operand, number>();
  const declarations: string[] = [];
  const before: string[] = [];
  const after: string[] = [];
  // The entry's own registers would hide ours.
  let predicate = "pred";
  while (new RegExp(`\\b${predicate}[\\d<]`).test(template)) predicate += "_";
  let next = 0;
  for (const operand of operands) {
    firsts.set(operand, next);
    const end = next + (operand.type.kind === "array" ? operand.type.length : 1);
    for (; isPredicate(operand) && next < end; next++) {
      declarations.push(predicate + next);
      if (operation.results.includes(operand)) after.push(` selp.u32 %${next}, 1, 0, ${predicate}${next};`);
      else before.push(`setp.ne.u32 ${predicate}${next}, %${next}, 0; `);
    }
    next = end;
  }
  const text = expandTemplate(
    template,
    operation,
    ({ operand, index }) =>
      String(operand.fixed ?? `${isPredicate(operand) ? predicate : "%"}${(firsts.get(operand) ?? 0) + index}`),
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

const constraint = (operand: Operand): string => registerClass(operand).replace("b", "r");

function inputList(arg: Operand, name: string, template: string): string {
  if (arg.immediate) return `"n"(${name})`;
  if (arg.type.kind !== "pointer") {
    return operandList(arg, constraint(arg), carrier(arg) ? `(${carrier(arg)})${name}` : name);
  }
  const address = converted("TO", arg.space, name);
  return fitsOneRegister(arg, template) ? `"r"((uint32_t)${address})` : `"l"(${address})`;
}

/** Shared memory has 32-bit addresses. Brackets take a register of either size; elsewhere the opcode's type decides. */
function fitsOneRegister({ name, space }: Operand, template: string): boolean {
  if (space !== "shared" && space !== "shared::cluster") return false;
  const outsideBrackets = template.replace(/\[[^\]]*\]/g, "");
  return ![...outsideBrackets.matchAll(REFERENCE)].some(([, used]) => used === name);
}

function operandList(operand: Operand, letter: string, expression: string): string {
  const { type } = operand;
  if (type.kind !== "array") return `"${letter}"(${expression})`;
  const items: string[] = [];
  for (let at = 0; at < type.length; ) {
    const spread = carrier(operand) ? undefined : SPREAD_LENGTHS.findLast((length) => at + length <= type.length);
    const rest = at === 0 ? expression : `${expression} + ${at}`;
    items.push(spread ? `PTX_${spread}("${letter}", ${rest})` : `"${letter}"(${expression}[${at}])`);
    at += spread ?? 1;
  }
  return items.join(", ");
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
