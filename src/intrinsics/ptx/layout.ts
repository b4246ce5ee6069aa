/** What a digit of a thread's or an element's number counts along. `copy` chooses among separate matrices. */
export type Dimension = "row" | "column" | "copy";

export interface Digit {
  /** How many values it has. */
  size: number;
  dimension: Dimension;
  /** How far along that dimension one more of it leads. */
  step: number;
}

/** Which thread holds which element of a matrix that is spread over the registers of several. */
export interface Layout {
  /** What the matrix is, such as `A`. */
  matrix: string;
  size: Readonly<Record<Dimension, number>>;
  /** The digits of a thread's number, least significant first. */
  thread: readonly Digit[];
  /** The same for the number of an element among those that one thread holds, in register order. */
  element: readonly Digit[];
  note: string;
}

/** For a fragment whose layout PTX leaves to the GPU. */
export const UNSPECIFIED = "unspecified";

export type Position = [row: number, column: number];

/** How many numbers these digits can spell. */
export function countOf(digits: readonly Pick<Digit, "size">[]): number {
  return digits.reduce((count, { size }) => count * size, 1);
}

/** Each digit with what one more of it adds to the number. */
export function weighted(digits: readonly Digit[]): (Digit & { weight: number })[] {
  return digits.map((digit, n) => ({ ...digit, weight: countOf(digits.slice(0, n)) }));
}

/** For each thread, where each of its elements lies. */
export function positionsOf({ thread, element }: Layout): Position[][] {
  const elements = offsetsOf(element);
  return offsetsOf(thread).map(([row, column]) => elements.map(([down, across]) => [row + down, column + across]));
}

function offsetsOf(digits: readonly Digit[]): Position[] {
  const places = weighted(digits);
  const along = (wanted: Dimension, number: number): number =>
    places
      .filter(({ dimension }) => dimension === wanted)
      .reduce((sum, { weight, size, step }) => sum + (Math.floor(number / weight) % size) * step, 0);
  return Array.from({ length: countOf(digits) }, (_, number) => [along("row", number), along("column", number)]);
}
