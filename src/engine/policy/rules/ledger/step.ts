import type { Fault } from "../../../../core/finding.js";
import { once } from "../../../../core/memo.js";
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
  const known = once(() => ({ places: new Map(rows.map((row, place) => [row, place])), index: new RowIndex(rows) }));
  return (row) => {
    const { places, index } = known();
    const [namesake = row] = index.at(row).filter(({ catalogId }) => catalogId === row.catalogId);
    const place = places.get(row) ?? places.get(namesake) ?? placeFor(row, rows);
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
function placeFor({ table, abiId }: Row, rows: readonly Row[]): number {
  const next = rows.findIndex((row) => row.table === table && compareAbiIds(row.abiId, abiId) >= 0);
  return Math.max(0, next === -1 ? rows.findLastIndex((row) => row.table === table) : next);
}
