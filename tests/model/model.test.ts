import { describe, expect, test } from "vitest";
import { calledHooks, installedHooks } from "./gates.js";
import { playSequence, STEPS } from "./sequence.js";
import { Tally } from "./tally.js";
import { GATES } from "./team.js";

const setting = (name: string, otherwise: number) => Number(process.env[name] ?? otherwise);
const seeds = (count: number) => Array.from({ length: count }, (_, n) => setting("SEED", 1) + n);
const LENGTH = setting("STEPS", 20);

describe("every gate refuses what breaks a published ID, and accepts the rest", () => {
  const tally = new Tally();

  test.each(seeds(setting("SEQUENCES", 12)))("seed %i", (seed) => playSequence(seed, LENGTH, calledHooks, tally));

  test.each(seeds(setting("INSTALLED", 2)))("seed %i, through installed hooks", (seed) =>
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
