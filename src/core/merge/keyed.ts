import type { Sides } from "./sides.js";

/**
 * Merges three ordered maps, value by value. A value that `mergeValue` gives as `undefined` is left out. Where both
 * sides add at one place, ours come first.
 */
export function mergeKeyed<T, R>(
  { base, ours, theirs }: Sides<ReadonlyMap<string, T>>,
  mergeValue: (values: Sides<T | undefined>, key: string) => R | undefined,
): R[] {
  const addedAfter = new Map<string | undefined, string[]>();
  let anchor: string | undefined;
  for (const key of theirs.keys()) {
    if (ours.has(key)) anchor = key;
    else addedAfter.set(anchor, [...(addedAfter.get(anchor) ?? []), key]);
  }
  const order: string[] = [];
  let waiting = addedAfter.get(undefined) ?? [];
  for (const key of ours.keys()) {
    if (theirs.has(key)) {
      order.push(...waiting);
      waiting = addedAfter.get(key) ?? [];
    }
    order.push(key);
  }
  return [...order, ...waiting].flatMap((key) => {
    const merged = mergeValue({ base: base.get(key), ours: ours.get(key), theirs: theirs.get(key) }, key);
    return merged === undefined ? [] : [merged];
  });
}

/** The two sides changed one thing in different ways. The message says which. */
export class Disagreement extends Error {}

export function bothChanged(name: string): Disagreement {
  return new Disagreement(`the two sides changed ${name} in different ways`);
}
