import type { Changes, Snapshot } from "../../core/snapshot.js";
import { rawText } from "../../core/text.js";
import { correctRow } from "../../engine/formats/abi-toml/edit.js";
import type { RowPair } from "../../engine/ledger/diff.js";
import { type AbiRow, abiRow, sameIdentity } from "../../engine/ledger/model.js";
import type { Policy } from "../../engine/policy/policy.js";
import type { Definition } from "./model.js";
import { signatureOf } from "./rows.js";
import { loadShards, unreadable } from "./shards.js";

/** Finds a row's entry by its key, or else by its name. */
export function entryFinder(definitions: readonly Definition[]): (row: AbiRow) => Definition | undefined {
  const byKey = new Map(definitions.map((definition) => [definition.key, definition]));
  const byId = new Map(definitions.map((definition) => [definition.id, definition]));
  return (row) => byKey.get(row.operationKey) ?? byId.get(row.catalogId);
}

/** The row as its entry would have it, if that differs. */
export function correctionOf(row: AbiRow, entry: Definition): RowPair<AbiRow> | undefined {
  const after = abiRow({ ...row, catalogId: entry.id, operationKey: entry.key, signature: signatureOf(entry) });
  return sameIdentity(row, after) ? undefined : { before: row, after };
}

export interface Corrections {
  changes: Changes;
  corrected: AbiRow[];
}

/** Rewrites the rows that disagree with their entries and that may change. Each keeps its ID. */
export async function planCorrections(
  snapshot: Snapshot,
  policy: Policy,
  mayChange: (pair: RowPair<AbiRow>) => boolean,
): Promise<Corrections> {
  const loaded = await loadShards(snapshot, policy);
  const bytes = await snapshot.read(policy.ledger);
  const rows = unreadable(loaded).length === 0 ? (loaded.ledger?.rows ?? []) : [];
  const entryOf = entryFinder(loaded.overlay.definitions);
  const keys = new Set(rows.map(({ operationKey }) => operationKey));
  const corrected = rows.flatMap((row) => {
    const entry = entryOf(row);
    const isOwn = entry && (entry.key === row.operationKey || !keys.has(entry.key));
    const pair = isOwn && correctionOf(row, entry);
    return pair && mayChange(pair) ? [pair.after] : [];
  });
  if (!bytes || corrected.length === 0) return { changes: new Map(), corrected: [] };
  const text = corrected.reduce((edited, row) => correctRow(edited, row), rawText(bytes));
  return { changes: new Map([[policy.ledger, text]]), corrected };
}
