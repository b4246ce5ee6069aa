import { changedFields, diffRows, type KnownBy, listChanges } from "../../engine/ledger/diff.js";
import { describeFields, isPromised, type Row, shownId } from "../../engine/ledger/model.js";

/** What a commit did to a row, or to that row's entry. */
export interface RowChange {
  event:
    | ("added" | "changed" | "retired" | "revived" | "removed" | "restored")
    | ("meaning-changed" | "deprecated" | "undeprecated" | "renamed" | "entry-lost");
  row: Row;
  /** The row as it stood before it `changed`. */
  was?: Row;
  details: string[];
}

export function rowChanges(before: readonly Row[], after: readonly Row[], knownBy: KnownBy): RowChange[] {
  const { added, changed, retired, revived, removed } = listChanges(diffRows(before, after, knownBy), knownBy);
  const arrivedWith = (row: Row): string[] =>
    row.operationKey ? [row.operationKey, ...Object.values(row.fields)] : describeFields(row);
  return [
    ...removed.map((row): RowChange => ({ event: "removed", row, details: [] })),
    ...added.map((row): RowChange => ({ event: "added", row, details: arrivedWith(row) })),
    ...changed.map((pair) => changeOf(pair.before, pair.after)),
    ...retired.map((pair): RowChange => ({ event: "retired", row: pair.after, details: [] })),
    ...revived.map((pair): RowChange => ({ event: "revived", row: pair.after, details: [] })),
  ];
}

function changeOf(was: Row, row: Row): RowChange {
  const fields = changedFields({ before: was, after: row });
  const details = fields.map(({ field, before, after }) => `${field}: ${before || "(none)"} => ${after || "(none)"}`);
  if (was.abiId !== row.abiId) details.unshift(`ID: ${shownId(was)} => ${shownId(row)}`);
  if (was.status !== row.status && !isPromised(row)) details.push(`status: ${was.status} => ${row.status}`);
  return { event: "changed", row, was, details };
}
