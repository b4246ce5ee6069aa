import { packagePath } from "../../../../core/package.js";
import type { Snapshot } from "../../../../core/snapshot.js";
import { workTree } from "../../../../core/work-tree.js";
import type { Definition } from "../../../catalog/model.js";
import {
  type EvidenceRecord,
  evidenceGap,
  evidencePath,
  formatEvidence,
  readEvidence,
} from "../../../proofs/evidence.js";
import { readPins } from "../../../toolchain/pins.js";

export interface BroughtEvidence {
  path: string;
  /** Absent if the file stays as it is. */
  text?: string;
  /** The entries that neither the team's records nor the shipped ones prove. */
  unproven: string[];
}

/** For each entry, the shipped record if it proves the entry as it now stands, and else the team's own. */
export async function bringEvidence(
  tree: Snapshot,
  directory: string,
  family: string,
  entries: readonly Definition[],
): Promise<BroughtEvidence> {
  const pins = await readPins(tree, directory);
  const own = await readEvidence(tree, directory, family);
  const shipped = await readEvidence(workTree(packagePath()), "catalog", family);
  const records = new Map<string, EvidenceRecord>();
  const unproven: string[] = [];
  for (const entry of entries) {
    const [ours, theirs] = [own.get(entry.key), shipped.get(entry.key)];
    const isOursStronger = ours?.assembles?.ptxas === pins.ptxas && theirs?.assembles?.ptxas !== pins.ptxas;
    const proof = (isOursStronger ? [ours, theirs] : [theirs, ours]).find(
      (record) => !evidenceGap(entry, record, pins),
    );
    if (!proof) unproven.push(entry.id);
    const record = proof ?? ours;
    if (record) records.set(entry.key, record);
  }
  const text = formatEvidence(records);
  return { path: evidencePath(directory, family), text: text === formatEvidence(own) ? undefined : text, unproven };
}
