import { once } from "../../core/memo.js";
import type { Snapshot } from "../../core/snapshot.js";
import type { Checkout } from "../../engine/outputs/project.js";
import { findPolicy } from "../../engine/policy/load.js";
import type { Policy } from "../../engine/policy/policy.js";
import type { Definition, Family } from "../catalog/model.js";
import { loadShards } from "../catalog/shards.js";
import type { Pins } from "../toolchain/pins.js";
import { type EvidenceRecord, evidenceGap, immediatesDigest, readEvidence } from "./evidence.js";
import type { Provable } from "./selection.js";

interface Standard {
  pins: Pins;
  /** The commits that the work tree was made from. */
  earlier(): Promise<readonly Snapshot[]>;
  /** Whether a record may lack ptxas's stage. */
  skipTerminal?: boolean;
}

/** The families, each with only the entries that its evidence does not prove. */
export function unprovenIn(
  { tree, policy }: Checkout,
  families: readonly Family<Provable>[],
  { pins, earlier, skipTerminal }: Standard,
): Promise<Family<Provable>[]> {
  const committed = once(async () => storedEntries(await earlier(), policy));
  // A record that does not say which values were tried stays valid, until the entry claims other ones.
  const claimsOtherValues = async (entry: Provable, record: EvidenceRecord | undefined): Promise<boolean> => {
    const claimed = immediatesDigest(entry);
    if (!claimed || record?.assembles?.immediates) return false;
    const old = (await committed()).find(({ key }) => key === entry.key);
    return old !== undefined && immediatesDigest(old) !== claimed;
  };
  return Promise.all(
    families.map(async (family) => {
      const evidence = await readEvidence(tree, policy.catalog.directory, family.name);
      const entries: Provable[] = [];
      for (const entry of family.entries) {
        const record = evidence.get(entry.key);
        const lacksPtxas = !skipTerminal && !record?.assembles;
        if (lacksPtxas || evidenceGap(entry, record, pins) || (await claimsOtherValues(entry, record)))
          entries.push(entry);
      }
      return { ...family, entries };
    }),
  );
}

/** The entries that have rows in these commits. Each commit's own policy says where its catalog is. */
async function storedEntries(versions: readonly Snapshot[], policy: Policy): Promise<Definition[]> {
  const loading = versions.map(async (version) => loadShards(version, (await findPolicy(version)) ?? policy));
  return (await Promise.all(loading)).flatMap(({ catalog }) => catalog.entries);
}
