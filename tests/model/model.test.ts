import { describe, expect, test } from "vitest";
import { calledHooks, installedHooks } from "./gates.js";
import { playSequence, STEPS } from "./sequence.js";
import { Tally } from "./tally.js";
import { GATES } from "./team.js";

// This is the quick run. search.mjs plays any seeds.
const seeds = (count: number) => Array.from({ length: count }, (_, n) => n + 1);
const LENGTH = 20;

describe("every gate refuses what breaks a published ID, and accepts the rest", () => {
  const tally = new Tally();

  test.each(seeds(12))("seed %i", (seed) => playSequence(seed, LENGTH, calledHooks, tally));

  test.each(seeds(2))("seed %i, through installed hooks", (seed) =>
    playSequence(seed, LENGTH / 2, installedHooks, tally),
  );

  test("each step was taken, and each gate gave both verdicts", () => {
    console.log(String(tally));
    const steps = [...STEPS.map(({ name }) => name), "bypass the commit hook", "bypass the push hooks"];
    const verdicts = GATES.flatMap((gate) => [`${gate} accepts`, `${gate} refuses`]);
    expect(tally.missing(steps.map((step) => `step ${step}`))).toEqual([]);
    expect(tally.missing(verdicts.map((verdict) => `verdict ${verdict}`))).toEqual([]);
  });
});
