import type { Fault } from "../../../../core/finding.js";
import { groupBy } from "../../../../core/group.js";
import { mapSides, type Sides, winner } from "../../../../core/merge/sides.js";
import type { LedgerMerge, MergeInput, MergeOptions } from "../../merge.js";
import { type AbiRow, describeRow, type Ledger, sameIdentity } from "../../model.js";
import { numberRows } from "./merge-ids.js";
import { mergedText } from "./merge-text.js";

const BY_HAND = "make the two sides agree, or resolve the ledger by hand and stage it";

/**
 * Merges two ledgers row by row, joined by `operation_key`. A published row keeps its ID and its bytes, and drafts
 * follow in their order. Which side is "ours" never decides whose IDs move: in a rebase, ours is the upstream.
 */
export function mergeLedgers(versions: MergeInput<AbiRow>, options: MergeOptions<AbiRow> = {}): LedgerMerge {
  const { ours, theirs } = versions;
  const { released = true, replay = false } = options;
  const refuse = (...faults: Fault[]): LedgerMerge => ({
    conflicts: faults.map((fault) => ({ path: ours.ledger.path, ...fault })),
  });
  if (ours.ledger.schema !== theirs.ledger.schema || ours.ledger.intrinsicAbi !== theirs.ledger.intrinsicAbi) {
    return refuse({ message: "the two sides have different headers", help: "a new ABI is a new file beside the old" });
  }
  const sides = mapSides(versions, (version) => byKey(version?.ledger));
  const repeated = [ours, theirs].flatMap(({ ledger }) => repeatedKeys(ledger.rows));
  if (repeated.length > 0) {
    return refuse(...repeated.map((row) => about(row, "stands twice on one side, with different content", BY_HAND)));
  }

  const published = byKey(options.published?.ledger);
  const kept = new Map<string, AbiRow>();
  const conflicts: Fault[] = [];
  for (const key of new Set([...sides.ours.keys(), ...sides.theirs.keys()])) {
    const rows = mapSides(sides, (side) => side.get(key));
    const merged = mergeRow(rows, released ? published.get(key) : undefined, replay);
    if (merged && "help" in merged) conflicts.push(merged);
    else if (merged) kept.set(key, merged);
  }
  const namesakes = [...groupBy(kept.values(), ({ catalogId }) => catalogId).values()];
  for (const row of namesakes.flatMap(([, ...later]) => later)) {
    conflicts.push(about(row, "is the name of two different operations", "rename the draft, in its shard and its row"));
  }
  if (conflicts.length > 0) return refuse(...conflicts);

  const rows = numberRows(kept, sides, published);
  if (!Array.isArray(rows)) return refuse(rows);
  const text = mergedText(rows, versions, options.published);
  return typeof text === "string" ? { text, rows } : refuse(text);
}

/** The row, but for its ID; `undefined` if it is gone; or why the sides cannot be merged. */
function mergeRow(
  rows: Sides<AbiRow | undefined>,
  published: AbiRow | undefined,
  replay: boolean,
): AbiRow | Fault | undefined {
  const { base, ours, theirs } = rows;
  if (!ours || !theirs) {
    const row = (ours ?? theirs) as AbiRow;
    if (!base) return published && !sameIdentity(row, published) ? differs(published) : row;
    if (base.status !== row.status) return about(row, "is retired on one side and missing on the other");
    if (!sameIdentity(base, row)) return about(row, "is changed on one side and missing on the other");
    if (!published || (replay && !ours)) return undefined;
    return about(published, "is published, and one side removed it", "restore the row on that side, and retire it");
  }
  const side = winner(rows, (a, b) => (a && b ? sameIdentity(a, b) : a === b));
  if (!side) return about(ours, `was ${base ? "changed" : "added"} on both sides, with different names or signatures`);
  const row = rows[side] as AbiRow;
  // Where both sides agree, they may only be older than a change that was made on the published branch.
  const sidesAgree = base !== undefined && sameIdentity(ours, theirs);
  if (published && !sameIdentity(row, published) && !sidesAgree) return differs(published);
  // A replayed commit brings only the retirements that it made itself.
  const theirsRetires = theirs.status === "tombstone" && !(replay && base?.status === "tombstone");
  return { ...row, status: theirsRetires ? "tombstone" : ours.status };
}

function differs(published: AbiRow): Fault {
  const help = "put the row back as it was published, and give the new form another key";
  return about(published, "is published, and one side has it with another name or signature", help);
}

function about(row: AbiRow, what: string, help = BY_HAND): Fault {
  return { message: `${describeRow(row)} ${what}`, help, abi_id: row.abiId, catalog_id: row.catalogId };
}

function byKey(ledger: Ledger<AbiRow> | undefined): Map<string, AbiRow> {
  return new Map(ledger?.rows.map((row) => [row.operationKey, row]));
}

/** Each row that has an earlier one's key. A merge of lines can leave true copies, and those do not count. */
function repeatedKeys(rows: readonly AbiRow[]): AbiRow[] {
  return [...groupBy(rows, ({ operationKey }) => operationKey).values()].flatMap(([first, ...later]) =>
    later.filter((row) => !sameIdentity(first, row) || first.status !== row.status),
  );
}
