import { type Snapshot, withChanges } from "../../../../core/snapshot.js";
import { rawText } from "../../../../core/text.js";
import type { Policy } from "../../../../engine/policy/policy.js";
import { loadShards } from "../../../catalog/shards.js";
import { shippedShard } from "../../../catalog/shipped.js";
import { bringEvidence } from "./evidence.js";
import { nameClashes, withoutClashes } from "./name-clashes.js";
import { bodyOf, guessOrigin, originPath, originText, ownFamilyNote } from "./origin.js";

/**
 * Fits the shipped files that `init` is about to copy into a catalog: each new shard gets its origin, and gives way
 * where the team has used a name. Gives the further changes.
 */
export async function planArrivals(
  tree: Snapshot,
  policy: Policy,
  copied: ReadonlyMap<string, string>,
  asked: readonly string[],
): Promise<{ changes: Map<string, string>; notes: string[] }> {
  const { directory } = policy.catalog;
  const planned = withChanges(tree, copied);
  const { overlay, ledger } = await loadShards(planned, policy);
  const own = overlay.definitions.filter(({ source }) => !copied.has(source.path));
  const changes = new Map<string, string>();
  const notes: string[] = [];
  for (const { name, path, entries } of overlay.families) {
    const text = copied.get(path);
    if (text === undefined) {
      if (asked.includes(name)) notes.push(...(await keptShardNotes(tree, directory, name, path)));
      continue;
    }
    changes.set(originPath(directory, name), originText(text));
    const clashes = nameClashes(entries, own, ledger?.rows ?? []);
    if (clashes.length === 0) continue;
    changes.set(path, withoutClashes(text, clashes));
    notes.push(...clashes.map(({ note }) => note));
    const kept = entries.filter((entry) => !clashes.some(({ id }) => id === entry.id));
    const evidence = await bringEvidence(planned, directory, name, kept);
    if (evidence.text) changes.set(evidence.path, evidence.text);
  }
  return { changes, notes };
}

/** What to tell a team that asks `init` for a family of which it has a shard, unless that is as shipped. */
async function keptShardNotes(tree: Snapshot, directory: string, family: string, path: string): Promise<string[]> {
  const saved = await tree.read(path);
  if (!saved) return [];
  const [ours, shipped] = [bodyOf(rawText(saved)), bodyOf(shippedShard(family))];
  const recorded = await tree.read(originPath(directory, family));
  const origin = recorded ? bodyOf(rawText(recorded)) : guessOrigin(family, ours, shipped);
  if (origin === undefined) return [ownFamilyNote(family, path)];
  return origin === shipped ? [] : [`the package has another version of ${family}; run: intrinsic-ledger update`];
}
