import { groupBy } from "../../../core/group.js";
import type { Definition } from "../../catalog/model.js";
import type { Effect, Operand } from "../../ptx/operation.js";
import { comparePtx, type Support } from "../../ptx/targets.js";
import { expandTemplate, type Slot } from "../../ptx/template.js";
import type { Text } from "../model.js";

/** Each PTX version, oldest first, with the targets on which it is the first to have the operation. */
export function targetsByPtx(support: readonly Support[]): [string, string[]][] {
  return [...groupBy(support, ({ ptx }) => ptx)]
    .sort(([a], [b]) => comparePtx(a, b))
    .map(([ptx, claims]) => [ptx, claims.map(({ target }) => target)]);
}

/** The instructions with the operands' own names, as the PTX ISA writes them. A long array is `a0, …, a63`. */
export function ptxSyntax(entry: Definition): string {
  const spell = ({ operand: { name, type, fixed }, index }: Slot): string => {
    if (fixed !== undefined) return `${fixed}`;
    return type.kind === "array" ? `${name}${index}` : name;
  };
  const shorten = (line: string): string => line.replace(/\b([a-z_]\w*?)0(?:, \1\d+){3,}, (\1\d+)\b/gi, "$10, …, $2");
  return entry.ptx.map((template) => `${shorten(expandTemplate(template, entry, spell))};`).join("\n");
}

/** The values that an operand can have, where its type does not say it all. */
export function operandLimits({ immediate, inout, range, values, space, format }: Operand): string {
  const allowed = values ? values.join(", ") : range && `${range[0]} to ${range[1] - 1}`;
  return [
    immediate && "constant",
    inout && "read and written",
    allowed,
    space && `${space} address`,
    format && `${format} bits`,
  ]
    .filter(Boolean)
    .join("; ");
}

/** The rows on effects, in the table of an entry's safety and effects. */
export function effectRows(effects: readonly Effect[]): Text[][] {
  return [
    [["Convergence"], [convergenceInWords(effects)]],
    [["Memory"], [memoryInWords(effects)]],
  ];
}

function memoryInWords(effects: readonly Effect[]): string {
  const access = effects.filter((effect) => effect === "reads" || effect === "writes").join(" and ");
  const sentences = [
    access ? `It ${access} memory.` : "It touches no memory.",
    effects.includes("volatile") && "A call is never dropped, or merged with another.",
    effects.includes("noreturn") && "It does not return.",
    effects.length === 0 && "It is pure: the compiler may move, merge or drop a call.",
  ];
  return sentences.filter(Boolean).join(" ");
}

function convergenceInWords(effects: readonly Effect[]): string {
  return effects.includes("convergent")
    ? "Convergent: the compiler must not change which threads reach a call together."
    : "Not convergent.";
}
