import type { Fault } from "../../../../core/finding.js";
import { memoize, once } from "../../../../core/memo.js";
import { firstWhere } from "../../../../core/search.js";
import { compareAbiIds } from "../../../ledger/abi-id.js";
import type { RowChanges } from "../../../ledger/diff.js";
import { type Ledger, type Row, rowsOf, tableOf } from "../../../ledger/model.js";
import { RowIndex } from "../../../ledger/row-index.js";
import type { Rule } from "../../rule.js";

/** One version of a ledger, as a team's own rule sees it. */
export interface LedgerStep {
  path: string;
  /** The rows that could be read. */
  ledger: Ledger | undefined;
  /** From the published rows to this version's. */
  change: RowChanges;
  /** The place of one of this version's rows; for another row, where its ID would stand. */
  at(row: Row): Pick<Fault, "path" | "line" | "table" | "abi_id" | "catalog_id">;
}

export type LedgerRules = readonly Rule<LedgerStep>[];

export function locator(path: string, ledger: Ledger | undefined): LedgerStep["at"] {
  const rows = rowsOf(ledger);
  const [places, index] = [once(() => new Map(rows.map((row, place) => [row, place]))), new RowIndex(rows)];
  return (row) => {
    const [namesake = row] = index.at(row).filter(({ catalogId }) => catalogId === row.catalogId);
    const place = places().get(row) ?? places().get(namesake) ?? places().get(standIn(row, index)) ?? 0;
    return {
      path: ledger?.pathOf?.(place) ?? path,
      line: ledger?.lineOf(place) ?? 1,
      ...tableOf(row),
      abi_id: row.abiId,
      catalog_id: row.catalogId,
    };
  };
}

/** A row that is gone is shown at the first one whose ID is not lower, or else at the end of its table. */
function standIn(row: Row, index: RowIndex): Row {
  const rows = index.inTable(row.table);
  const peaks = peaksOf(rows);
  return peaks[firstWhere(peaks, ({ abiId }) => compareAbiIds(abiId, row.abiId) >= 0)] ?? rows.at(-1) ?? row;
}

/** The rows whose IDs are no lower than any before them. */
const peaksOf = memoize((rows: readonly Row[]) => {
  const peaks: Row[] = [];
  for (const row of rows) if (compareAbiIds(row.abiId, peaks.at(-1)?.abiId ?? row.abiId) >= 0) peaks.push(row);
  return peaks;
});
