// Plays any seeds: node tests/model/search.mjs 1-1000 [--git] [--steps N]
import { parseArgs } from "node:util";
import { memoryStore } from "./memory.js";
import { playSequence } from "./sequence.js";
import { gitStore } from "./store.js";

const { values, positionals } = parseArgs({
  options: { git: { type: "boolean" }, steps: { type: "string", default: "16" } },
  allowPositionals: true,
});
const seeds = positionals.flatMap((range) => {
  const [first, last = first] = range.split("-").map(Number);
  return Array.from({ length: last - first + 1 }, (_, n) => first + n);
});

const tally = new Map<string, number>();
const failed: number[] = [];
for (const seed of seeds) {
  const store = values.git ? gitStore(seed % 4 === 0 ? "isomorphic" : "native") : memoryStore();
  await playSequence(seed, Number(values.steps), store, (what) => tally.set(what, (tally.get(what) ?? 0) + 1)).catch(
    (error) => {
      console.log(`${error.message}\n`);
      failed.push(seed);
    },
  );
}
for (const [what, count] of [...tally].sort()) console.log(`${String(count).padStart(8)}  ${what}`);
console.log(
  `${seeds.length - failed.length} of ${seeds.length} sequences agree${failed.length > 0 ? `; not: ${failed.join(" ")}` : ""}`,
);
process.exitCode = failed.length > 0 ? 1 : 0;
