import type { Problem } from "../../core/finding.js";
import type { Snapshot } from "../../core/snapshot.js";
import type { EarlierVersions } from "../../engine/history/heads.js";
import { findPolicy } from "../../engine/policy/load.js";
import type { Policy } from "../../engine/policy/policy.js";
import { entryMeanings } from "./meaning.js";
import type { Definition, Outline } from "./model.js";
import { placeOf } from "./place.js";
import { loadShards } from "./shards.js";

/** An entry, with its ABI ID if it has a row. */
type Claimant = Definition & { abiId?: string };

/**
 * The findings for entries that claim less than their instructions imply. One that is new or changed is refused. One
 * that an earlier commit has just so was stored before the rule was kept, and only gets a warning. Where there is no
 * history, a row stands for that: `assign` gives none to such an entry.
 */
export async function understatementProblems(
  entries: readonly Claimant[],
  policy: Policy,
  earlier?: EarlierVersions,
): Promise<Problem[]> {
  const understated = entries.filter(({ understatements }) => understatements?.length);
  const versions = understated.some(({ abiId }) => abiId) ? await earlier?.() : undefined;
  const stored = versions && (await storedEntries(versions, policy));
  return understated.flatMap((entry) => {
    const isStanding = entry.abiId !== undefined && (stored?.some((old) => isUnchanged(old, entry)) ?? true);
    return (entry.understatements ?? []).map(({ message, help }) => ({
      ...placeOf(entry),
      rule: isStanding ? "catalog/claim-corrected" : "catalog/claims-too-little",
      message: `${entry.id}: ${message}${isStanding ? "; its bindings follow the instruction" : ""}`,
      help,
    }));
  });
}

export function unknownOpcodeProblems(entries: readonly (Outline & { abiId?: string })[]): Problem[] {
  return entries
    .filter(({ unknownInstructions }) => unknownInstructions?.length)
    .map((entry) => ({
      ...placeOf(entry),
      rule: "catalog/unknown-opcode",
      message: `${entry.id}: nothing is known of ${entry.unknownInstructions?.join(" or ")}, so its effects and state spaces are taken as stated`,
      help: "check them against the PTX ISA",
    }));
}

/** The entries that have rows in these commits. Each commit's own policy says where its catalog is. */
export async function storedEntries(versions: readonly Snapshot[], policy: Policy): Promise<Definition[]> {
  const loading = versions.map(async (version) => loadShards(version, (await findPolicy(version)) ?? policy));
  return (await Promise.all(loading)).flatMap(({ catalog }) => catalog.entries);
}

/** Its prose may change, and one of its mistakes may be mended. */
function isUnchanged(old: Definition, entry: Definition): boolean {
  if (old.key !== entry.key || entryMeanings.compare(old, entry).length > 0) return false;
  const known = new Set(old.understatements?.map(({ message }) => message));
  return (entry.understatements ?? []).every(({ message }) => known.has(message));
}
