// Look-ups among numbers that take no pass over all of them, since a merge makes some for each draft.
import { memoize } from "../../core/memo.js";
import { countBelow } from "../readers/layout.js";

type Numeric = number | bigint;

export function ascending(ids: Iterable<bigint>): bigint[] {
  return [...new Set(ids)].sort((a, b) => (a < b ? -1 : 1));
}

/** `1, 2, 5` as `-5, -2, -1`. */
export const mirrored = memoize((ids: readonly bigint[]): readonly bigint[] => ids.map((id) => -id).reverse());

/** Of IDs that ascend, the last few that are less than this one. */
export function lastBelow(ids: readonly bigint[], id: bigint, most = 1): bigint[] {
  const end = countBelow(ids, id);
  return ids.slice(Math.max(0, end - most), end);
}

/** Of IDs that ascend, the first few that are greater than this one. */
export function firstAbove(ids: readonly bigint[], id: bigint, most = 1): bigint[] {
  const start = countBelow(ids, id + 1n);
  return ids.slice(start, start + most);
}

/** Finds the items whose ranges share a number with a given one, in the order in which those start. */
export function overlapFinder<Item>(
  items: readonly Item[],
  rangeOf: (item: Item) => readonly [Numeric, Numeric],
): (first: Numeric, last?: Numeric) => Item[] {
  const sorted = items.toSorted(
    (a, b) => Number(rangeOf(a)[0] > rangeOf(b)[0]) - Number(rangeOf(a)[0] < rangeOf(b)[0]),
  );
  // Each half of the list knows how far its ranges reach, so that a search can pass over it.
  type Part = { start: Numeric; end: Numeric; item?: Item; halves: Part[] };
  const partOf = (own: readonly Item[]): Part => {
    const [start, end] = rangeOf(own[0] as Item);
    if (own.length === 1) return { start, end, item: own[0], halves: [] };
    const [low, high] = [partOf(own.slice(0, own.length >> 1)), partOf(own.slice(own.length >> 1))];
    return { start, end: (low.end > high.end ? low : high).end, halves: [low, high] };
  };
  const search = (parts: readonly Part[], first: Numeric, last: Numeric): Item[] =>
    parts
      .filter(({ start, end }) => start <= last && first <= end)
      .flatMap(({ item, halves }) => (item === undefined ? search(halves, first, last) : [item]));
  const whole = sorted.length > 0 ? [partOf(sorted)] : [];
  return (first, last = first) => search(whole, first, last);
}
