import { groupBy } from "../../../core/group.js";
import { byText, once } from "../../../core/memo.js";
import { isCopy, type Row } from "../../ledger/model.js";
import { tablesOf } from "../../ledger/row-index.js";
import type { Item } from "../../readers/reading.js";

/**
 * Gives each item's row, which is an earlier version's own object if it has not changed. A history then holds each row
 * once, and its versions are compared by identity.
 */
export function rowsAfter(known: readonly Row[], find: (item: Item) => Row): (item: Item) => Row {
  const finderIn = byText((table) => finderOf(tablesOf(known).get(table) ?? []));
  const make = (item: Item): Row => {
    const found = find(item);
    if (known.length === 0) return found;
    const row = finderIn(found.table)(found.catalogId);
    // A name may be a slice of its file's text, and would keep all of that in memory.
    return row && isCopy(row, found) ? row : structuredClone(found);
  };
  const given = new Set<Row>();
  return (item) => {
    // A constant that stays as it is may still come to be in another group.
    if (item.row?.table !== item.table) item.row = make(item);
    // A line that stands twice gives two rows, which only their identity tells apart.
    const row = given.has(item.row) ? { ...item.row } : item.row;
    given.add(row);
    return row;
  };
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
