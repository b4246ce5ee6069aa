import type { Ledger, Row } from "./model.js";
import { isTableRow, type TableRow, tablesOf } from "./table.js";
import { findRenamedTables } from "./table-changes.js";
import { historyOf } from "./table-history.js";

/**
 * A release or a branch may know a table by a name that the published branch has since changed, or has yet to give it.
 * This gives a function that puts one of its `rows` in the table's published name.
 */
export function asPublished(published: Ledger | undefined, rows: readonly Row[]): (row: Row) => Row {
  const history = historyOf(published);
  if (!published || !history) return (row) => row;
  const [own, theirs] = [tablesOf(rows), tablesOf(published.rows)];
  const names = new Map<string, string>();
  for (const table of own.keys()) {
    const today = history.nameToday(table);
    // An old name may since have gone to a new table.
    const meansTheOld = theirs.has(today) || !theirs.has(table);
    if (!own.has(today) && meansTheOld) names.set(table, today);
  }
  const taken = new Set([...own.keys(), ...names.values()]);
  const unknown = new Map([...own].filter(([table]) => !history.knows(table) && !theirs.has(table)));
  const missing = new Map([...theirs].filter(([table]) => !taken.has(table)));
  // Either side may have grown since they parted.
  for (const [table, today] of findRenamedTables(unknown, missing)) names.set(table, today);
  for (const [today, table] of findRenamedTables(missing, unknown)) names.set(table, today);
  return (row) => underName(row, names);
}

/** The rows of one version, each in its table as a later version names it. */
export function asIn(later: readonly Row[], rows: readonly Row[]): readonly Row[] {
  if (!rows[0] || !isTableRow(rows[0])) return rows;
  const names = findRenamedTables(tablesOf(rows), tablesOf(later));
  return names.size > 0 ? rows.map((row) => underName(row, names)) : rows;
}

/** The tables of one version that a later one has under no name. */
export function tablesGone(before: Ledger, after: Ledger): Map<string, TableRow[]> {
  const kept = tablesOf(after.rows);
  return new Map([...tablesOf(asIn(after.rows, before.rows))].filter(([table]) => !kept.has(table)));
}

function underName(row: Row, names: ReadonlyMap<string, string>): Row {
  const table = isTableRow(row) ? names.get(row.table) : undefined;
  return table === undefined ? row : ({ ...row, table, operationKey: `${table}/${row.catalogId}` } as Row);
}
