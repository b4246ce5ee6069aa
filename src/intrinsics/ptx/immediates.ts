import { bitsOf, type Operand, type Operation, type Range, rangeOf } from "./operation.js";

/** A set of up to this many values is tried whole. */
export const SMALL_SET = 256;

/** The immediates whose values a caller chooses. */
export function freeImmediates({ args }: Pick<Operation, "args">): Operand[] {
  return args.filter((arg) => arg.immediate && arg.fixed === undefined);
}

/** An immediate with no range claims every value of its type, as far as a number holds them exactly. */
export function claimedRange({ range, type: { scalar } }: Operand): Range {
  return range ?? rangeOf(scalar, Math.min(bitsOf(scalar), 52));
}

/**
 * The claimed values that are worth a try, ascending: all of a small set. Of a large one they are those at each end,
 * where a step shows, and an odd and an even one at three places between.
 */
export function valuesToTry(immediate: Operand): number[] {
  const [low, high] = claimedRange(immediate);
  const count = immediate.values?.length ?? high - low;
  const inner = [1, 2, 3].map((quarter) => Math.floor((count * quarter) / 4)).flatMap((index) => [index, index + 1]);
  const indices = count <= SMALL_SET ? [...Array(count).keys()] : [0, 1, 2, 3, ...inner, count - 2, count - 1];
  return indices.map((index) => immediate.values?.[index] ?? low + index);
}

/** The allowed value that is nearest to zero, and positive if there is a choice: it turns nothing on, and negates nothing. */
export function plainestValue(immediate: Operand): number {
  const [low, high] = claimedRange(immediate);
  const allowed = immediate.values ?? [Math.min(Math.max(low, 0), high - 1)];
  return allowed.reduce((best, value) => (Math.abs(value) <= Math.abs(best) ? value : best));
}

/** The operation, with each of these immediates allowed only the one value, which its probe then passes. */
export function withValues(operation: Operation, chosen: ReadonlyMap<Operand, number>): Operation {
  const args = operation.args.map((arg): Operand => {
    const value = chosen.get(arg);
    return value === undefined ? arg : { ...arg, range: [value, value + 1], values: [value] };
  });
  return { ...operation, args };
}

/** The distance between the allowed values, if there are several and they are evenly spaced. */
export function stepOf({ values = [] }: Pick<Operand, "values">): number | undefined {
  const [first = 0, second = 0] = values;
  const step = second - first;
  return values.length > 4 && values.every((value, n) => value === first + n * step) ? step : undefined;
}
