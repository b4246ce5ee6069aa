import { byText } from "../../../core/memo.js";
import { stepOf } from "../../ptx/immediates.js";
import { ADDRESS_SPACES, type Operand, type Range, rustType, type Space } from "../../ptx/operation.js";
import { Mistake } from "../mistake.js";

const MAX_LENGTH = 1024;

/** An operand as a shard writes it. What is absent comes from LLVM. */
export interface OperandSpec {
  name: string;
  /** A scalar, or one of the half-precision formats. */
  element?: string;
  length?: number;
  pointer?: "const" | "mut";
  space?: Space;
  immediate: boolean;
  inout?: true;
  range?: Range;
  values?: readonly number[];
  fixed?: number;
}

const SPEC = new RegExp(
  [
    /^(?<inout>inout )?(?<immediate>const )?(?<name>[a-z][a-z0-9_]*)(?:\[(?<count>\d+)\])?/,
    /(?: ?: ?(?:\[(?<item>\w+); ?(?<length>\d+)\]|(?:\*(?<pointer>const|mut) )?(?<element>\w+))(?: (?!in\b)(?<space>[a-z:]+))?)?/,
    /(?: in (?:(?<low>-?\d+)\.\.(?<high>-?\d+)(?: step (?<step>[1-9]\d*))?|(?<list>-?\d+(?: ?\| ?-?\d+)*)))?/,
    /(?: ?= ?(?<fixed>-?\d+|true|false))?$/,
  ]
    .map((part) => part.source)
    .join(""),
);

const parseItem = byText((item) => (item.trim() === "" ? null : parseOperand(item.trim().replace(/\s+/g, " "))));

/** Reads operands separated by commas. An empty one, which an empty axis value leaves, is skipped. */
export function parseOperands(text: string): readonly OperandSpec[] {
  return text
    .split(",")
    .map(parseItem)
    .filter((spec) => spec !== null);
}

function parseOperand(text: string): OperandSpec {
  const parts = SPEC.exec(text)?.groups;
  if (!parts?.name) {
    throw new Mistake(
      `cannot read the operand "${text}"`,
      "write it as in `a: i32`, `b[4]`, `p: *mut u32`, `const n in 0..8` or `flag = 1`, with a lower-case name",
    );
  }
  const { name, item, element = item, count, length = count, space, fixed } = parts;
  if (length && !(Number(length) >= 1 && Number(length) <= MAX_LENGTH)) {
    throw new Mistake(`\`${name}\` has ${length} elements`, `an array has 1 to ${MAX_LENGTH}`);
  }
  if (space && !Object.hasOwn(ADDRESS_SPACES, space)) {
    throw new Mistake(`"${space}" is no state space`, `use one of: ${Object.keys(ADDRESS_SPACES).join(" ")}`);
  }
  return {
    name,
    element,
    length: length ? Number(length) : undefined,
    pointer: parts.pointer as OperandSpec["pointer"],
    space: space as Space | undefined,
    immediate: parts.immediate !== undefined,
    inout: parts.inout ? true : undefined,
    fixed: fixed === undefined ? undefined : fixed === "true" ? 1 : fixed === "false" ? 0 : Number(fixed),
    ...allowed(name, parts),
  };
}

function allowed(
  name: string,
  { low, high, step, list }: Record<string, string | undefined>,
): Pick<OperandSpec, "range" | "values"> {
  if (list) {
    const values = [...new Set(list.split("|").map(Number))].sort((a, b) => a - b);
    return { range: [values[0] ?? 0, (values.at(-1) ?? 0) + 1], values };
  }
  if (!low) return {};
  const range = [Number(low), Number(high)] as const;
  if (range[0] >= range[1])
    throw new Mistake(`the range of \`${name}\` is empty`, "a range is half-open: 0..4 allows 0 to 3");
  if (!range.every(Number.isSafeInteger))
    throw new Mistake(`the range of \`${name}\` is too large`, "keep its bounds under 2^53, or remove it");
  if (!step) return { range };
  const length = Math.ceil((range[1] - range[0]) / Number(step));
  if (length > MAX_LENGTH) throw new Mistake(`\`${name}\` has more than ${MAX_LENGTH} allowed values`, "remove `step`");
  return { range, values: Array.from({ length }, (_, n) => range[0] + n * Number(step)) };
}

/** An operand as a shard would write it. */
export function formatOperand({ name, type, space, format, immediate, inout, range, values, fixed }: Operand): string {
  if (fixed !== undefined) return `${name}: ${rustType(type)} = ${fixed}`;
  const spelling = format ? rustType(type).replace(type.scalar, format) : rustType(type);
  const where = space && space !== "generic" ? ` ${space}` : "";
  const step = stepOf({ values });
  const allowed = step ? `${range?.join("..")} step ${step}` : (values?.join("|") ?? range?.join(".."));
  const mode = inout ? "inout " : immediate ? "const " : "";
  return `${mode}${name}: ${spelling}${where}${allowed ? ` in ${allowed}` : ""}`;
}
