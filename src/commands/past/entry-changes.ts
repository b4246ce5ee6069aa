import { type CatalogVersion, filesNotIn, readPinned } from "../../engine/judge/catalog.js";
import type { AbiRow, Row } from "../../engine/ledger/model.js";
import { changesBetween } from "../../intrinsics/catalog/changes.js";
import { describeChanges, lostEntries } from "../../intrinsics/catalog/described-changes.js";
import type { EntryMeaning } from "../../intrinsics/catalog/meaning.js";
import { noticeText } from "../../intrinsics/catalog/notice.js";
import type { RowChange } from "./row-changes.js";

const EVENTS: Record<string, RowChange["event"]> = {
  deprecated: "deprecated",
  undeprecated: "undeprecated",
  renamed: "renamed",
  removed: "entry-lost",
};

/** What `diff` says of the entries of some rows. Only the files that differ are read; `undefined` if the newer cannot be. */
export async function entryChanges(
  rows: readonly Row[],
  older: CatalogVersion,
  newer: CatalogVersion,
): Promise<RowChange[] | undefined> {
  if (older.reader.kind !== newer.reader.kind) return [];
  const [before, after] = [await entriesOnlyIn(older, newer), await entriesOnlyIn(newer, older)];
  if (after.fault) return undefined;
  const ledger = { path: "", rows: rows as readonly AbiRow[] };
  const [was, is] = [
    { ledger, ...before },
    { ledger, ...after },
  ];
  const sideOf = ({ entries }: typeof before) => ({ rows: ledger.rows, meanings: entries });
  const found = [...changesBetween("", sideOf(before), sideOf(after), newer.reader), ...lostEntries(was, is)];
  const byId = new Map(rows.map((row) => [row.abiId, row]));
  return describeChanges(found, was, is).map(({ abi_id, kind, message, reason, use, ...values }) => {
    const shift = values.before === undefined ? [] : [`- ${values.before}`, `+ ${values.after}`];
    const details = kind === "deprecated" ? [noticeText({ reason, use })] : [message, ...shift];
    return { event: EVENTS[kind] ?? "meaning-changed", row: byId.get(abi_id) as Row, details };
  });
}

async function entriesOnlyIn(catalog: CatalogVersion, other: CatalogVersion) {
  const paths = filesNotIn(catalog, other);
  const { byKey = [], fault } = paths.length > 0 ? await readPinned(catalog, paths) : {};
  return { entries: new Map([...byKey].map(([key, { meaning }]) => [key, meaning as EntryMeaning])), fault };
}
