import { readToml } from "../../../core/document.js";
import { InvalidInput } from "../../../core/errors.js";
import { Disagreement, mapSides, type Sides } from "../../../core/merge/sides.js";
import { scanToml } from "../../../core/toml-layout.js";
import { validate } from "../../../core/validate.js";
import type { LlvmFacts } from "../llvm/imported.js";
import { Mistake } from "../mistake.js";
import { readShard } from "./read.js";
import { shardSchema } from "./schema.js";
import { countCombinations, expandForm, MAX_COMBINATIONS } from "./variants.js";

/**
 * Corrects the counts in a merged shard, and proves that it has just the entries that the two sides leave. Two sides
 * that each raise a count by one merge with no conflict, to a count that is one short. Throws `Disagreement`.
 */
export function settleShard(merged: string, sides: Sides<string>, path: string, imported: LlvmFacts): string {
  const read = (text: string): { keys: Set<string>; fault?: string } => {
    if (text === "") return { keys: new Set() };
    try {
      const { family, faults } = readShard(Buffer.from(text), path, imported);
      const keys = new Set(family?.entries.map(({ key }) => key));
      const twice = keys.size < (family?.entries.length ?? 0) ? "an entry is defined twice" : undefined;
      return { keys, fault: faults[0]?.message ?? twice };
    } catch (error) {
      if (error instanceof InvalidInput) return { keys: new Set(), fault: error.message };
      throw error;
    }
  };
  const { base, ours, theirs } = mapSides(sides, read);
  const text = recount(merged, path);
  const result = read(text);
  if (result.fault) throw new Disagreement(`together, the two sides' changes are not valid: ${result.fault}`);
  // A side that is faulty by itself, or that needs other imported facts, cannot say which entries it means.
  if (base.fault ?? ours.fault ?? theirs.fault) return text;
  const isDue = (key: string): boolean =>
    base.keys.has(key) ? ours.keys.has(key) && theirs.keys.has(key) : ours.keys.has(key) || theirs.keys.has(key);
  const odd = [...result.keys, ...ours.keys, ...theirs.keys].find((key) => result.keys.has(key) !== isDue(key));
  if (odd === undefined) return text;
  const what = result.keys.has(odd) ? `give ${odd}, an entry that neither side added` : `lose ${odd}`;
  throw new Disagreement(`together, the two sides' changes ${what}`);
}

function recount(text: string, path: string): string {
  try {
    const shard = validate(readToml(Buffer.from(text), path), shardSchema).value;
    let result = text;
    for (const { path: key, valueStart, end } of scanToml(text).reverse()) {
      const form = key.length === 3 && key[0] === "form" && key[2] === "count" && shard?.form?.[Number(key[1])];
      if (!shard || !form || countCombinations(form, shard) > MAX_COMBINATIONS) continue;
      const count = expandForm({ ...form, count: undefined }, shard).length;
      if (count !== form.count) result = `${result.slice(0, valueStart)}${count}${result.slice(end)}`;
    }
    return result;
  } catch (error) {
    // Reading the shard says what is wrong with it.
    if (error instanceof InvalidInput || error instanceof Mistake) return text;
    throw error;
  }
}
