import type { Span } from "../layout.js";
import { parseId } from "../numbers.js";

/** With none of `number`, `string`, `list` and `record`, it could not be evaluated. */
export interface Value {
  /** In one spelling, with whatever is known filled in. */
  text: string;
  number?: bigint;
  string?: string;
  list?: Value[];
  record?: Instance;
  /** It depends on what the record's own text gives, and not only on its classes. */
  isOwn?: boolean;
  /** Where that text writes it, if no class has changed it since. */
  span?: Span;
}

/** A record's parameter or field. */
export interface Slot {
  name: string;
  /** The class that declares it. */
  owner: string;
  /** Absent if that class is not at hand. */
  type?: string;
  value(): Value;
  /** The text that last set a field. */
  span?: Span;
}

export interface Instance {
  name?: string;
  /** These three start with the most basic class. */
  classes: string[];
  parameters: Slot[];
  fields: Map<string, Slot>;
  span: Span;
  /** A `foreach` or a `defm` made it, so its text is shared with others. */
  isImplied?: boolean;
  /** It stands in a value, and has no `def`. */
  isInline?: boolean;
}

const MAX_RANGE = 65_536n;

const ofNumber = (number: bigint): Value => ({ text: String(number), number });
export const ofString = (string: string): Value => ({ text: `"${string}"`, string });
const ofList = (list: Value[]): Value => ({ text: `[${list.map(({ text }) => text).join(", ")}]`, list });

export function ofLiteral(text: string): Value {
  const number = text === "true" ? 1 : text === "false" ? 0 : parseId(text);
  if (number !== undefined) return ofNumber(BigInt.asIntN(64, BigInt(number)));
  return text[0] === '"' ? ofString(text.slice(1, -1)) : { text };
}

/** As `bits<8>`, -1 is 255. */
export function asType(value: Value, type: string): Value {
  const width = value.number !== undefined && value.number < 0n && /^bits<(\d\d?)>/.exec(type)?.[1];
  return width ? { ...value, ...ofNumber(BigInt.asUintN(Number(width), value.number ?? 0n)) } : value;
}

/** Each folds its operands from the left. */
const ARITHMETIC: Record<string, (a: bigint, b: bigint) => bigint | boolean | undefined> = {
  "!add": (a, b) => a + b,
  "!sub": (a, b) => a - b,
  "!mul": (a, b) => a * b,
  "!div": (a, b) => (b === 0n ? undefined : a / b),
  "!and": (a, b) => a & b,
  "!or": (a, b) => a | b,
  "!xor": (a, b) => a ^ b,
  "!shl": (a, b) => a << (b & 63n),
  "!sra": (a, b) => a >> (b & 63n),
  "!srl": (a, b) => BigInt.asUintN(64, a) >> (b & 63n),
  "!eq": (a, b) => a === b,
  "!ne": (a, b) => a !== b,
  "!lt": (a, b) => a < b,
  "!le": (a, b) => a <= b,
  "!gt": (a, b) => a > b,
  "!ge": (a, b) => a >= b,
};

/** Whether a value of no known type is a number, even if it is not known which. */
export function isNumeric({ number, text }: Value): boolean {
  return number !== undefined || /^!(add|sub|mul|div|and|x?or|shl|sr[al]|size)\(/.test(text);
}

/** `undefined` for what is left to be held by its text. `type` is that of a `!cast`. */
export function operate(form: string, type: string, operands: Value[]): Value | undefined {
  const [first, second] = operands;
  if (form === "[") return ofList(operands);
  if (form === "!size" && first?.list) return ofNumber(BigInt(first.list.length));
  if (form === "slice[") return operands.length === 2 ? first?.list?.[Number(second?.number)] : undefined;
  if ((form === "#" || form === "!listconcat") && operands.every(({ list }) => list)) return ofList(flat(operands));
  if (form === "#" || form === "!strconcat" || (form === "!cast" && type === "string")) {
    const parts = operands.map(({ string, number, record }) => string ?? number ?? record?.name);
    return parts.includes(undefined) ? undefined : ofString(parts.join(""));
  }
  const numbers = (form === "slice{" ? flat(operands) : operands).map(({ number }) => number);
  return numbers.every((number) => number !== undefined) ? calculate(form, numbers) : undefined;
}

function calculate(form: string, [first, ...others]: bigint[]): Value | undefined {
  if (first === undefined) return undefined;
  const [second] = others;
  if (form === "..." && second !== undefined) return range(first, second, second < first ? -1n : 1n);
  if (form === "!range" && others.length < 2)
    return range(second === undefined ? 0n : first, (second ?? first) - 1n, 1n);
  if (form === "!not") return ofNumber(BigInt(first === 0n));
  // In `x{3...0}`, the first bit that is named is the highest.
  if (form === "slice{" && others.length < 64)
    return ofNumber(others.reduce((all, bit) => all * 2n + ((first >> (bit & 63n)) & 1n), 0n));
  let result = first;
  for (const operand of others) {
    const next = ARITHMETIC[form]?.(result, operand);
    if (next === undefined) return undefined;
    result = BigInt.asIntN(64, BigInt(next));
  }
  return second === undefined ? undefined : ofNumber(result);
}

function range(first: bigint, last: bigint, step: bigint): Value | undefined {
  const length = (last - first) * step + 1n;
  if (length > MAX_RANGE) return undefined;
  return ofList(Array.from({ length: Number(length) }, (_, n) => ofNumber(first + BigInt(n) * step)));
}

export const flat = (values: readonly Value[]): Value[] => values.flatMap((value) => value.list ?? value);
