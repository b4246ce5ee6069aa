import type { Problem } from "../../core/finding.js";
import type { Changes, Snapshot } from "../../core/snapshot.js";
import { rawText } from "../../core/text.js";
import { appendRows, deleteRow, newLedger } from "../../engine/formats/abi-toml/edit.js";
import { nextAbiNumber } from "../../engine/ledger/abi-id.js";
import type { AbiRow } from "../../engine/ledger/model.js";
import { judge } from "../../engine/policy/judge.js";
import type { Policy } from "../../engine/policy/policy.js";
import { rowsFor } from "./rows.js";
import { loadShards, refuseExcused, unreadable } from "./shards.js";
import { slipProblems } from "./slips.js";

export interface Assignment {
  changes: Changes;
  /** The new rows. */
  rows: AbiRow[];
  deleted: AbiRow[];
  /** Where there is any, there are no changes. */
  problems: Problem[];
}

/** With `isPublished`, the drafts that disagree with their entries are deleted first, and so get new rows. */
export async function planAssignment(
  snapshot: Snapshot,
  policy: Policy,
  isPublished?: (row: AbiRow) => boolean,
): Promise<Assignment> {
  const loaded = await loadShards(snapshot, policy);
  const broken = unreadable(loaded);
  refuseExcused({ problems: broken }, policy);
  if (broken.length > 0) return refuse(broken);

  // A renamed entry looks like a new one beside a row with no entry; a row for it would hide that mistake.
  const mismatches = loaded.problems.filter(({ rule }) => rule === "catalog/ledger-mismatch");
  const mismatched = new Set(mismatches.map(({ abi_id }) => abi_id));
  const old = loaded.ledger?.rows ?? [];
  const deleted = old.filter((row) => isPublished && mismatched.has(row.abiId) && !isPublished(row));
  const left = mismatches.filter(({ abi_id }) => !deleted.some(({ abiId }) => abiId === abi_id));
  if (left.length > 0) return refuse(left);

  const bytes = await snapshot.read(policy.ledger);
  const kept = old.filter((row) => !deleted.includes(row));
  const keys = new Set(kept.map((row) => row.operationKey));
  const unnumbered = loaded.overlay.definitions.filter(({ key }) => !keys.has(key));
  const slips = slipProblems(unnumbered);
  if (judge(slips, policy).some(({ severity }) => severity === "error")) return refuse(slips);
  const rows = rowsFor(unnumbered, nextAbiNumber(kept));
  if (rows.length + deleted.length === 0) return refuse([]);
  const before = deleted.reduce(
    (text, { abiId }) => deleteRow(text, abiId),
    bytes ? rawText(bytes) : newLedger(loaded.overlay.intrinsicAbi),
  );
  return { changes: new Map([[policy.ledger, appendRows(before, rows)]]), rows, deleted, problems: [] };
}

export function refuse(problems: Problem[]): Assignment {
  return { changes: new Map(), rows: [], deleted: [], problems };
}
