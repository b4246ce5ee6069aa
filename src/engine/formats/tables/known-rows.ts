import { groupBy } from "../../../core/group.js";
import { byText, once } from "../../../core/memo.js";
import { type Row, sameRow } from "../../ledger/model.js";
import type { Item } from "../../readers/reading.js";

/**
 * Gives each item's row, which is an earlier version's own object if it has not changed. A history then holds each row
 * once, and its versions are compared by identity.
 */
export function rowsAfter(known: readonly Row[], find: (item: Item) => Row): (item: Item) => Row {
  const tables = once(() => groupBy(known, ({ table }) => table));
  const rowsIn = byText((table) => groupBy(tables().get(table) ?? [], ({ catalogId }) => catalogId));
  const make = (item: Item): Row => {
    const found = find(item);
    if (known.length === 0) return found;
    const isSame = (row: Row): boolean => row.written === found.written && sameRow(row, found);
    // A name may be a slice of its file's text, and would keep all of that in memory.
    return rowsIn(found.table).get(found.catalogId)?.slice(0, 8).find(isSame) ?? structuredClone(found);
  };
  return (item) => {
    // A constant that stays as it is may still come to be in another group.
    if (item.row?.table !== item.table) item.row = make(item);
    return item.row;
  };
}
