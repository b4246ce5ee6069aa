import { diffArrays } from "diff";
import { Disagreement, mapSides, type Sides, winner } from "./sides.js";

/** Comparing takes time in the square of the number of differences. */
const MAX_DIFFERENCES = 10_000;

/**
 * Merges three lists as Git merges lines. `resolve` is given each stretch that the two sides changed in different ways,
 * and throws if it cannot settle it.
 */
export function mergeSequences<T>(
  lists: Sides<readonly T[]>,
  keyOf: (item: T) => string,
  resolve: (stretch: Sides<T[]>) => T[],
): T[] {
  const keys = mapSides(lists, (list) => list.map(keyOf));
  const [inOurs, inTheirs] = [matches(keys.base, keys.ours), matches(keys.base, keys.theirs)];
  const merged: T[][] = [];
  let start = { base: 0, ours: 0, theirs: 0 };
  const mergeUpTo = (end: Sides<number>): void => {
    const stretch = mapSides(lists, (list, side) => list.slice(start[side], end[side]));
    const side = winner(stretch, sameKeys(keyOf));
    merged.push(side ? stretch[side] : resolve(stretch), lists.ours.slice(end.ours, end.ours + 1));
    start = mapSides(end, (index) => index + 1);
  };
  for (const [base, ours] of inOurs) {
    const theirs = inTheirs.get(base);
    if (theirs !== undefined) mergeUpTo({ base, ours, theirs });
  }
  mergeUpTo(mapSides(lists, ({ length }) => length));
  return merged.flat();
}

export function sameKeys<T>(keyOf: (item: T) => string): (a: readonly T[], b: readonly T[]) => boolean {
  return (a, b) => a.length === b.length && a.every((item, n) => keyOf(item) === keyOf(b[n] as T));
}

/** From the index of each item that stays, in order, to its new index. */
export function matches(before: string[], after: string[], maxEditLength = MAX_DIFFERENCES): Map<number, number> {
  // What only one list has can match nothing, and is most of the differences.
  const alsoIn = (keys: string[], others: Set<string>): number[] =>
    [...keys.keys()].filter((n) => others.has(keys[n] as string));
  const [olds, news] = [alsoIn(before, new Set(after)), alsoIn(after, new Set(before))];
  const changes = diffArrays(olds, news, {
    comparator: (a, b) => before[a] === after[b],
    maxEditLength,
  });
  if (!changes) throw new Disagreement("one side changed too much of the file for it to be merged");
  const pairs = new Map<number, number>();
  let [from, to] = [0, 0];
  for (const { added, removed, count } of changes) {
    if (!added && !removed) for (let n = 0; n < count; n++) pairs.set(olds[from + n] as number, news[to + n] as number);
    if (!added) from += count;
    if (!removed) to += count;
  }
  return pairs;
}
