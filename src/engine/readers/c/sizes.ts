// How much a type holds, padding aside. That tells when a struct grows, and when it only fills what it had reserved.
import { createHash } from "node:crypto";

/** Its bits, under the empty name, and how many it has of each type that is not known. */
export type Size = ReadonlyMap<string, number>;

export const bits = (count: number): Size => new Map([["", count]]);
export const opaque = (name: string): Size => new Map([[shortened(name), 1]]);
export const POINTER = bits(64);

function combine(sizes: readonly Size[], join: (a: number, b: number) => number): Size {
  const total = new Map<string, number>();
  for (const size of sizes) for (const [unit, count] of size) total.set(unit, join(total.get(unit) ?? 0, count));
  return total.size > 20 ? opaque(describe(total)) : total;
}

export const sum = (sizes: readonly Size[]): Size => combine(sizes, (a, b) => a + b);
export const largest = (sizes: readonly Size[]): Size => combine(sizes, Math.max);
export const times = (size: Size, factor: number): Size => combine([size], (_, count) => count * factor);

/** As in `12 bytes + 2 std::string`. It is empty for a type that holds nothing. */
export function describe(size: Size): string {
  const parts = [...size].filter(([, count]) => count > 0).sort(([a], [b]) => (a < b ? -1 : 1));
  return parts.map(([unit, count]) => (unit ? `${count} ${unit}` : `${count / 8} bytes`)).join(" + ");
}

/** Texts that are built from one another would otherwise double in length at each step. */
export function shortened(text: string): string {
  if (text.length <= 200) return text;
  return `${text.slice(0, 150)}...${createHash("sha256").update(text).digest("hex").slice(0, 16)}`;
}
