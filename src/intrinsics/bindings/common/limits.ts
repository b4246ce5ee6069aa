import { stepOf } from "../../ptx/immediates.js";
import { type Operand, type Range, rangeOf, type Scalar } from "../../ptx/operation.js";

/** A closed interval. */
export interface Bounds {
  first: bigint;
  last: bigint;
}

export function typeBounds(scalar: Scalar): Bounds {
  return boundsOf(rangeOf(scalar));
}

const boundsOf = ([low, high]: Range): Bounds => ({ first: BigInt(low), last: BigInt(high) - 1n });

/** The operand's range, where that says more than its type does. */
export function narrowBounds({ range, type }: Operand): Bounds | undefined {
  if (!range) return undefined;
  const [own, whole] = [boundsOf(range), typeBounds(type.scalar)];
  return own.first > whole.first || own.last < whole.last ? own : undefined;
}

/** What follows "must be": "0 to 7", "24 to 256 in steps of 8" or "4, 8 or 16". */
export function describeAllowed(operand: Operand): string {
  const { values, type } = operand;
  const step = stepOf(operand);
  if (values && step) return `${values[0]} to ${values.at(-1)} in steps of ${step}`;
  if (values) return values.join(", ").replace(/, (?=[^,]*$)/, " or ");
  const { first, last } = narrowBounds(operand) ?? typeBounds(type.scalar);
  return first === last ? `${first}` : `${first} to ${last}`;
}
