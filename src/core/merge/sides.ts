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
