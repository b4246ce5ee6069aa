// The long search: node tests/model/search.mjs [--installed] [--steps 20] 1-1000 1500
import "../support/environment.js";
import { parseArgs } from "node:util";
import { calledHooks, installedHooks } from "./gates.js";
import { playSequence } from "./sequence.js";
import { Tally } from "./tally.js";

/** `7`, or `1-1000`. */
function seedsIn(range: string) {
  const [, first, last = first] = /^(\d+)(?:-(\d+))?$/.exec(range) ?? [];
  if (!first) throw new Error(`${range} is neither a seed nor a range such as 1-1000`);
  return Array.from({ length: Number(last) - Number(first) + 1 }, (_, n) => Number(first) + n);
}

const { values, positionals } = parseArgs({
  options: { installed: { type: "boolean" }, steps: { type: "string", default: "20" } },
  allowPositionals: true,
});
const seeds = positionals.flatMap(seedsIn);
const steps = Number(values.steps);
if (seeds.length === 0 || !(steps > 0)) throw new Error("give seeds such as 1-1000, and a positive number of steps");

const tally = new Tally();
const failed: number[] = [];
for (const seed of seeds) {
  try {
    await playSequence(seed, steps, values.installed ? installedHooks : calledHooks, tally);
    console.log(`ok seed ${seed}`);
  } catch (error) {
    failed.push(seed);
    console.log(`FAILED ${(error as Error).message}`);
  }
}
console.log(`${tally}\n${seeds.length - failed.length} of ${seeds.length} sequences of ${steps} steps passed`);
if (failed.length > 0) console.log(`The seeds that failed: ${failed.join(" ")}`);
process.exitCode = failed.length > 0 ? 1 : 0;
