import { claimedRange, freeImmediates } from "../../ptx/immediates.js";
import type { Operand } from "../../ptx/operation.js";
import { Mistake } from "../mistake.js";
import type { FieldReader } from "./field-reader.js";

/** The values that `typical` gives to these immediates. A name that is blank, or that the entry lacks, gives none. */
export function readTypical(
  read: FieldReader,
  names: readonly string[],
  args: readonly Operand[],
): Record<string, number> {
  const typical: Record<string, number> = Object.create(null);
  for (const arg of args.filter(({ name }) => names.includes(name))) {
    const text = read.member("typical", arg.name);
    if (text === "") continue;
    if (!freeImmediates({ args }).includes(arg)) {
      throw new Mistake(`\`${arg.name}\` has a typical value, but is no immediate`, "remove that value", ["typical"]);
    }
    const value = Number(text);
    const [low, high] = claimedRange(arg);
    if (!(arg.values?.includes(value) ?? (Number.isInteger(value) && low <= value && value < high))) {
      throw new Mistake(`\`${arg.name}\` cannot be ${text}`, "give it a typical value that `args` allows", ["typical"]);
    }
    typical[arg.name] = value;
  }
  return typical;
}
