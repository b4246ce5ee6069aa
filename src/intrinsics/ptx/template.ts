import { memoize } from "../../core/memo.js";
import type { Operand, Operation } from "./operation.js";

/** One register's worth of an operand: the operand itself, or one element of an array. */
export interface Slot {
  operand: Operand;
  index: number;
  /** How a template refers to it: `$a` or `$a.2`. */
  name: string;
}

/** `$name` or `$name.2`. */
export const REFERENCE = /\$([A-Za-z_]\w*)(?:\.(\d+))?/g;

export const slotsOf = memoize((operand: Operand): readonly Slot[] => {
  const { name, type } = operand;
  if (type.kind !== "array") return [{ operand, index: 0, name: `$${name}` }];
  return Array.from({ length: type.length }, (_, index) => ({ operand, index, name: `$${name}.${index}` }));
});

/**
 * Writes a template out: each slot as `spell` gives it, and the text between them through `literal`, which can escape
 * it. A `$word` that names no operand stays text.
 */
export function expandTemplate(
  template: string,
  { args, results }: Pick<Operation, "args" | "results">,
  spell: (slot: Slot) => string,
  literal: (text: string) => string = (text) => text,
): string {
  let expanded = "";
  let at = 0;
  for (const { 0: whole, 1: name, 2: element, index: start } of template.matchAll(REFERENCE)) {
    const operand = results.find((known) => known.name === name) ?? args.find((known) => known.name === name);
    const all = operand ? slotsOf(operand) : [];
    const slots = element === undefined ? all : all.slice(+element, +element + 1);
    if (slots.length === 0) continue;
    expanded += literal(template.slice(at, start)) + slots.map(spell).join(", ");
    at = start + whole.length;
  }
  return expanded + literal(template.slice(at));
}
