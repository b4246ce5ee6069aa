import { groupBy } from "../../../core/group.js";
import { byText, once } from "../../../core/memo.js";
import { type Row, sameRow } from "../../ledger/model.js";

/**
 * Gives an earlier version's own object for a row that has not changed. A history then holds each row once, and its
 * versions are compared by identity.
 */
export function rowsAfter(known: readonly Row[]): (found: Row) => Row {
  const tables = once(() => groupBy(known.keys(), (index) => known[index]?.table));
  const indexesIn = byText(
    (table) =>
      new Map(
        tables()
          .get(table)
          ?.map((index) => [known[index]?.catalogId, index]),
      ),
  );
  let expected = 0;
  return (found) => {
    const isExpected = known[expected]?.catalogId === found.catalogId;
    const index = isExpected ? expected : indexesIn(found.table).get(found.catalogId);
    const row = index === undefined ? undefined : known[index];
    if (index !== undefined) expected = index + 1;
    if (row && sameRow(row, found)) return row;
    // A name may be a slice of its file's text, and would keep all of that in memory.
    return known.length > 0 ? structuredClone(found) : found;
  };
}
