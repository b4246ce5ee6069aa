import { once } from "../../../../core/memo.js";
import { type FoundRow, type TableRow, tableRow } from "../../table.js";

/**
 * Makes rows, and gives an earlier version's own object for one that has not changed. A history then holds each row
 * once, and its versions are compared by identity.
 */
export function rowsAfter(known: readonly TableRow[]): (found: FoundRow) => TableRow {
  const indexes = once(() => new Map(known.map((row, index) => [row.operationKey, index])));
  let expected = 0;
  return (found) => {
    const isExpected = known[expected]?.catalogId === found.name;
    const index = isExpected ? expected : indexes().get(`${found.table}/${found.name}`);
    const row = index === undefined ? undefined : known[index];
    if (index !== undefined) expected = index + 1;
    if (row && isSame(row, found)) return row;
    // A name may be a slice of its file's text, and would keep all of that in memory.
    return tableRow(known.length > 0 ? structuredClone(found) : found);
  };
}

function isSame(row: TableRow, found: FoundRow): boolean {
  return (
    row.table === found.table &&
    row.abiId === String(found.id) &&
    row.standing === found.standing &&
    sameTexts(row.aliases, found.aliases) &&
    sameTexts(row.signature.arguments, found.pinned)
  );
}

function sameTexts(these: readonly string[], those: readonly string[] | undefined): boolean {
  return these.length === (those?.length ?? 0) && these.every((text, at) => text === those?.[at]);
}
