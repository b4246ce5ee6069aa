import { groupBy } from "../../../../../core/group.js";
import { Disagreement } from "../../../../../core/merge/sides.js";
import type { LedgerMerge, MergeInput, MergeOptions, StoredLedger } from "../../../merge.js";
import { nameKey, placeKey, type Row, rowsOf } from "../../../model.js";
import type { TableSpec } from "../../../table.js";
import { parseTables } from "../parse.js";
import { BY_HAND, Conflict, rowConflict } from "./conflict.js";
import { updateCounters } from "./counters.js";
import { idOf, numberDrafts, TakenIds } from "./ids.js";
import { mergeOrder } from "./order.js";
import { type KeptRow, mergeRows } from "./rows.js";
import { type NumberedRow, writePieces } from "./text.js";
import { Versions } from "./versions.js";

/**
 * Merges two versions of a file of tables. Each is cut into rows and other lines, so no syntax is ever written anew. The
 * result is read back, and counts only if it has exactly the rows that were meant.
 */
export function mergeTables(input: MergeInput, options: MergeOptions, spec: TableSpec): LedgerMerge {
  const { path } = input.ours.ledger;
  try {
    const { text, ledger } = merge(new Versions(input, options, spec), path);
    return { text, rows: ledger.rows };
  } catch (error) {
    if (error instanceof Conflict) return { conflicts: [{ path, ...error.fault }] };
    if (error instanceof Disagreement) return { conflicts: [{ path, message: error.message, help: BY_HAND }] };
    throw error;
  }
}

interface PlannedTable {
  rows: NumberedRow[];
  taken: TakenIds;
}

function merge(versions: Versions, path: string): StoredLedger {
  const byTable = groupBy(mergeRows(versions), ({ table }) => table);
  const tables = [...byTable].map(([table, kept]) => planTable(table, kept, versions));
  const rows = new Map(tables.flatMap((table) => table.rows).map((row) => [row.key, row]));
  const merged = readBack(writePieces(mergeOrder(rows, versions), rows, versions), path, versions.spec);
  requirePlanned(rowsOf(merged.ledger), tables);

  const moved = new Set([...rows.values()].filter(({ id, row }) => id !== idOf(row)).map(({ table }) => table));
  const counted = updateCounters(merged, moved, versions);
  if (counted === merged.text) return merged;
  // An enumerator with no value of its own may follow a counter.
  const result = readBack(counted, path, versions.spec);
  requirePlanned(rowsOf(result.ledger), tables);
  return result;
}

function planTable(table: string, kept: readonly KeptRow[], versions: Versions): PlannedTable {
  const taken = new TakenIds(table, kept, versions);
  const ids = numberDrafts(kept, taken, versions);
  return { taken, rows: kept.map((row) => ({ ...row, id: ids.get(row.key) ?? idOf(row.row) })) };
}

function readBack(text: string, path: string, spec: TableSpec): StoredLedger {
  const { ledger, faults } = parseTables(Buffer.from(text), path, spec);
  if (ledger) return { text, ledger };
  const message = `the two sides' changes together would not be a sound file: ${faults[0]?.message}`;
  throw new Conflict({ message, help: BY_HAND });
}

/** A draft whose ID follows from its place may have come out with another than was planned, as long as that is free. */
function requirePlanned(found: readonly Row[], tables: readonly PlannedTable[]): void {
  const unclaimed = groupBy(found, nameKey);
  const sharers = groupBy(found, placeKey);
  for (const { rows, taken } of tables) {
    for (const { row, id, isDraft, parts } of rows) {
      const actual = takeRow(unclaimed.get(nameKey(row)) ?? [], id);
      if (!actual) throw rowConflict(row, "has no place in its table after the other side's changes");
      if (idOf(actual) === id) continue;
      const isFree = !taken.has(idOf(actual)) && sharers.get(placeKey(actual))?.length === 1;
      if (isDraft && !parts.id && isFree) continue;
      const outcome = isDraft ? `${actual.abiId}, which was given out` : actual.abiId;
      const help = "put the new rows after all others, or give them values of their own; then stage the file";
      throw rowConflict(row, `takes its ID from its place, and after the merge that would be ${outcome}`, help);
    }
  }
  const [stray] = [...unclaimed.values()].flat();
  if (stray) throw rowConflict(stray, "would come out of the merge, and neither side has it");
}

/** Takes out of the list the row that has this ID, or else the first. */
function takeRow(namesakes: Row[], id: bigint): Row | undefined {
  const at = namesakes.findIndex((row) => idOf(row) === id);
  return namesakes.splice(at === -1 ? 0 : at, 1)[0];
}
