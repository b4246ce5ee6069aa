import { createHash } from "node:crypto";

/** Seeded choices. Each depends on the repositories as they then stand, so they cannot be drawn in advance. */
export class Dice {
  private thrown = 0;

  constructor(private readonly seed: number) {}

  private next() {
    return (
      createHash("sha256")
        .update(`${this.seed} ${this.thrown++}`)
        .digest()
        .readUInt32BE() /
      2 ** 32
    );
  }

  chance(probability: number) {
    return this.next() < probability;
  }

  /** `undefined` if there is nothing to choose from. */
  pick<T>(items: readonly [T, ...T[]]): T;
  pick<T>(items: readonly T[]): T | undefined;
  pick<T>(items: readonly T[]) {
    return items[Math.floor(this.next() * items.length)];
  }

  weighted<T extends { weight: number }>(items: readonly T[]) {
    return this.pick(items.flatMap((item) => Array<T>(item.weight).fill(item))) as T;
  }
}
