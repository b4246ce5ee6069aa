/** The three versions that a merge reads. */
export interface Sides<T> {
  base: T;
  ours: T;
  theirs: T;
}

export const SIDES = ["base", "ours", "theirs"] as const;

export function mapSides<T, U>(sides: Sides<T>, change: (value: T, side: keyof Sides<T>) => U): Sides<U> {
  return { base: change(sides.base, "base"), ours: change(sides.ours, "ours"), theirs: change(sides.theirs, "theirs") };
}

export async function awaitSides<T>(sides: Sides<Promise<T>>): Promise<Sides<T>> {
  const [base, ours, theirs] = await Promise.all([sides.base, sides.ours, sides.theirs]);
  return { base, ours, theirs };
}

/** The side whose version a merge takes whole; `undefined` if each changed it in another way. */
export function winner<T>(
  { base, ours, theirs }: Sides<T>,
  same: (a: T, b: T) => boolean = Object.is,
): "ours" | "theirs" | undefined {
  if (same(ours, theirs) || same(base, theirs)) return "ours";
  return same(base, ours) ? "theirs" : undefined;
}

/**
 * Merges three ordered maps, value by value. A value that `mergeValue` gives as `undefined` is left out. Where both
 * sides add at one place, ours come first.
 */
export function mergeKeyed<T, R>(
  { base, ours, theirs }: Sides<ReadonlyMap<string, T>>,
  mergeValue: (values: Sides<T | undefined>, key: string) => R | undefined,
): R[] {
  return mergedOrder(ours, theirs).flatMap((key) => {
    const merged = mergeValue({ base: base.get(key), ours: ours.get(key), theirs: theirs.get(key) }, key);
    return merged === undefined ? [] : [merged];
  });
}

/** Our keys in our order. Each run of keys that only they have follows the shared key before it, and our own after that. */
function mergedOrder(ours: ReadonlyMap<string, unknown>, theirs: ReadonlyMap<string, unknown>): string[] {
  const theirsAtStart: string[] = [];
  const theirsAfter = new Map<string, string[]>();
  let run = theirsAtStart;
  for (const key of theirs.keys()) {
    if (ours.has(key)) {
      run = [];
      theirsAfter.set(key, run);
    } else run.push(key);
  }

  const runs: string[][] = [];
  let waiting = theirsAtStart;
  for (const key of ours.keys()) {
    const following = theirsAfter.get(key);
    if (following) {
      runs.push(waiting);
      waiting = following;
    }
    runs.push([key]);
  }
  return [...runs, waiting].flat();
}

/** The two sides changed one thing in different ways. The message says which. */
export class Disagreement extends Error {}

export function bothChanged(name: string): Disagreement {
  return new Disagreement(`the two sides changed ${name} in different ways`);
}
