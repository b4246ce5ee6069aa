import { stepOf } from "../../ptx/immediates.js";
import type { Operand, Scalar } from "../../ptx/operation.js";

/** A closed interval. */
export interface Bounds {
  first: bigint;
  last: bigint;
}

export function bitsOf(scalar: Scalar): number {
  return scalar === "bool" ? 1 : Number(scalar.slice(1));
}

export function typeBounds(scalar: Scalar): Bounds {
  const count = 1n << BigInt(bitsOf(scalar));
  return scalar.startsWith("i") ? { first: -count / 2n, last: count / 2n - 1n } : { first: 0n, last: count - 1n };
}

/** The operand's range, where that says more than its type does. */
export function narrowBounds({ range, type }: Operand): Bounds | undefined {
  if (!range) return undefined;
  const whole = typeBounds(type.scalar);
  const [first, last] = [BigInt(range[0]), BigInt(range[1]) - 1n];
  return first > whole.first || last < whole.last ? { first, last } : undefined;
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
