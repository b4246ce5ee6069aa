import { type Cache, cached } from "../../../core/cache.js";
import { unlessInvalid } from "../../../core/errors.js";
import type { Fault } from "../../../core/finding.js";
import { sha256 } from "../../../core/hash.js";
import { readOnce, type Snapshot } from "../../../core/snapshot.js";
import type { EntryMeaning } from "../../catalog/meaning.js";
import type { Definition } from "../../catalog/model.js";
import { isShard, linkShards, loadShard, readSharedInputs } from "../../catalog/overlay.js";
import { restoreOutlines, storeOutlines } from "./compile/outline.js";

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
  const shared = await readSharedInputs(snapshot, directory);
  const shards = [...files]
    .filter(([path]) => shared.pins && isShard(path))
    .map(async ([path, version]) => {
      const bytes = await snapshot.read(path).catch(unlessInvalid);
      const key = { subject: `meanings in ${path}`, inputs: [version, bytes && sha256(bytes)], kept: VERSIONS_KEPT };
      const read = async () => storeOutlines(await loadShard(snapshot, path, shared.imported), meaningOf);
      return restoreOutlines(await cached(cache, key, read));
    });
  const { definitions, faults } = linkShards(shared, await Promise.all(shards));
  return { meanings: definitions, faults };
}

/** What an outline lacks of it. */
function meaningOf(entry: Definition) {
  const { family, operation, summary, llvm, ptx, asm, args, results, effects } = entry;
  const { support, maximumPtx, targetOption, targetTable } = entry;
  const call = { llvm: llvm && { name: llvm.name, symbol: llvm.symbol }, ptx, asm, args, results, effects };
  return { family, operation, summary, ...call, support, maximumPtx, targetOption, targetTable };
}
