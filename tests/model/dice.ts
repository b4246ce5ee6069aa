import { createHash } from "node:crypto";

/** Seeded choices. Each depends on the repository as it then stands, so they cannot be drawn in advance. */
export class Dice {
  private thrown = 0;

  constructor(private readonly seed: number) {}

  private next() {
    return (
      createHash("md5")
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
  pick<T>(items: readonly T[]): T {
    return items[Math.floor(this.next() * items.length)];
  }

  /** One of the named choices, each as likely as its weight. */
  weighted<T>(choices: Record<string, readonly [number, T]>): [string, T] {
    const name = this.pick(Object.entries(choices).flatMap(([key, [weight]]) => Array<string>(weight).fill(key)));
    return [name, choices[name][1]];
  }
}
