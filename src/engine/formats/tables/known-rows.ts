import { groupBy } from "../../../core/group.js";
import { byCopiedText, byText, once } from "../../../core/memo.js";
import { isCopy, type Row } from "../../ledger/model.js";
import { tablesOf } from "../../ledger/row-index.js";
import type { Item } from "../../readers/reading.js";

/**
 * Gives each item's row, which is an earlier version's own object if it has not changed. A history then holds each row
 * once, and its versions are compared by identity.
 */
export function rowsAfter(known: readonly Row[], items: readonly Item[], find: (item: Item) => Row): Row[] {
  const finderIn = byText((table) => finderOf(tablesOf(known).get(table) ?? []));
  const heirs = new Map<Row, Item>();
  for (const item of items) {
    // A constant that stays as it is may still come to be in another group.
    if (item.row?.table === item.table) continue;
    item.table = tableNamed(item.table);
    const found = find(item);
    const old = finderIn(found.table)(found.catalogId);
    if (old && isCopy(old, found)) {
      item.row = old;
      heirs.set(old, item);
    } else item.row = known.length === 0 ? found : detachedRow(found);
  }
  return items.map((item) => {
    // A line that stands twice gives two rows, which only their identity tells apart.
    if ((heirs.get(item.row as Row) ?? item) !== item) item.row = { ...(item.row as Row) };
    return item.row as Row;
  });
}

/** One string for all the rows of a table, so that comparing theirs reads no characters. */
const tableNamed = byCopiedText((name) => name);

/** A name may be a slice of its file's text, and would keep all of that in memory. */
function detachedRow(row: Row): Row {
  return { ...structuredClone(row), table: row.table, status: row.status };
}

/** Finds a table's rows by name. They are mostly asked for in their order. */
function finderOf(rows: readonly Row[]): (name: string) => Row | undefined {
  const indexes = once(() => groupBy(rows.keys(), (index) => rows[index]?.catalogId));
  let expected = 0;
  return (name) => {
    const index = rows[expected]?.catalogId === name ? expected : indexes().get(name)?.[0];
    if (index === undefined) return undefined;
    expected = index + 1;
    return rows[index];
  };
}
