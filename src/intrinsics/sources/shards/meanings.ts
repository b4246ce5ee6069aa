import { type Cache, cached } from "../../../core/cache.js";
import { unlessInvalid } from "../../../core/errors.js";
import type { Fault } from "../../../core/finding.js";
import { sha256 } from "../../../core/hash.js";
import { once } from "../../../core/memo.js";
import { readOnce, type Snapshot } from "../../../core/snapshot.js";
import type { EntryMeaning } from "../../catalog/meaning.js";
import type { Definition } from "../../catalog/model.js";
import { isShard, linkShards, loadShard, readFacts, readHeader, withEntries } from "../../catalog/overlay.js";
import type { LoadedShard } from "../../catalog/shard/read.js";
import { sourcesIn, storedForm } from "./compile/outline.js";

/** An audit reads every version of a shard. */
const VERSIONS_KEPT = 16;

/** What the entries of some shards mean. `files` gives each path with a value that changes when that can. */
export async function readMeanings(
  source: Snapshot,
  directory: string,
  files: ReadonlyMap<string, string>,
  cache: Cache,
): Promise<{ meanings: readonly EntryMeaning[]; faults: readonly Fault[] }> {
  // A file on disk may be saved meanwhile, and what is read must be what was hashed.
  const snapshot = readOnce(source);
  // They are large, and a shard that the cache has was read against the same ones.
  const facts = once(() => readFacts(snapshot, directory));
  const shardAt = async (path: string, version: string): Promise<StoredMeanings | undefined> => {
    const bytes = await snapshot.read(path).catch(unlessInvalid);
    const key = { subject: `meanings in ${path}`, inputs: [version, bytes && sha256(bytes)], kept: VERSIONS_KEPT };
    return cached(cache, key, async () => {
      const { imported, pins } = await facts();
      return pins && storedMeanings(await loadShard(snapshot, path, imported));
    });
  };
  const header = await readHeader(snapshot, directory);
  const stored = await Promise.all([...files].filter(([path]) => isShard(path)).map((file) => shardAt(...file)));
  const shards = stored.filter((shard) => shard !== undefined).map(withSources);
  if (shards.length < stored.length) return { meanings: [], faults: [...header.faults, ...(await facts()).faults] };
  const { definitions, faults } = linkShards(header, shards);
  return { meanings: definitions, faults };
}

type StoredMeanings = ReturnType<typeof storedMeanings>;

function withSources(shard: StoredMeanings) {
  const { path = "", entries = [] } = shard.family ?? {};
  const sourceOf = sourcesIn(path);
  return withEntries(
    shard,
    entries.map((entry) => ({ source: sourceOf(entry.form), ...entry })),
  );
}

/** A shard as plain data, with no more of each entry than its meaning. */
function storedMeanings(shard: LoadedShard) {
  const meaningOf = (entry: Definition) => {
    const { id, key, family, operation, summary, aliases, externs, betterName, deprecation, retirement } = entry;
    const { llvm, ptx, asm, args, results, effects, support, maximumPtx, targetOption, targetTable } = entry;
    const names = { id, key, family, operation, summary, aliases, externs, betterName, deprecation, retirement };
    const claim = { support, maximumPtx, targetOption, targetTable };
    return { form: storedForm(entry.source), ...names, llvm, ptx, asm, args, results, effects, ...claim };
  };
  return withEntries(shard, shard.family?.entries.map(meaningOf) ?? []);
}
