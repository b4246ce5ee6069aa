// How much a type holds, padding aside. That tells when a struct grows, and when it only fills what it had reserved.
import { createHash } from "node:crypto";
import { memoize } from "../../../core/memo.js";

/** Its bits, under the empty name, and how many it has of each type that is not known. */
export type Size = ReadonlyMap<string, number>;

export const bits = (count: number): Size => new Map<string, number>().set("", count);
export const opaque = (name: string): Size => new Map([[shortened(name), 1]]);

function combine(sizes: readonly Size[], join: (a: number, b: number) => number): Size {
  const total = new Map<string, number>();
  const add = (count: number, unit: string): unknown => total.set(unit, join(total.get(unit) ?? 0, count));
  for (const size of sizes) size.forEach(add);
  return total.size > 20 ? opaque(describe(total)) : total;
}

export const sum = (sizes: readonly Size[]): Size => combine(sizes, (a, b) => a + b);
export const largest = (sizes: readonly Size[]): Size => combine(sizes, Math.max);
export const times = (size: Size, factor: number): Size => combine([size], (_, count) => count * factor);

/** As in `12 bytes + 2 std::string`. It is empty for a type that holds nothing. */
export const describe = memoize((size: Size): string => {
  const parts = [...size].filter(([, count]) => count > 0).sort(([a], [b]) => (a < b ? -1 : 1));
  return parts.map(([unit, count]) => (unit ? `${count} ${unit}` : `${count / 8} bytes`)).join(" + ");
});

/** Texts that are built from one another would otherwise double in length at each step. */
export function shortened(text: string): string {
  if (text.length <= 200) return text;
  return `${text.slice(0, 150)}...${createHash("sha256").update(text).digest("hex").slice(0, 16)}`;
}
