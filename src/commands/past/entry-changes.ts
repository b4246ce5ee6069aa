import { cached } from "../../core/cache.js";
import { readRows } from "../../engine/formats/index.js";
import type { Layout, TrackedLedger } from "../../engine/history/layout.js";
import { type CatalogVersion, filesNotIn, readPinned } from "../../engine/judge/catalog.js";
import type { MeaningReader } from "../../engine/ledger/meaning.js";
import { type AbiRow, type Row, rowsOf } from "../../engine/ledger/model.js";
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

/** An entry of the cache for each commit that changed a catalog. Most hold a few changes, or none. */
const STEPS_KEPT = 5000;

/** What `diff` says of a ledger's entries, from an older catalog to a commit's; `undefined` if that cannot be read. */
export async function entryChanges(
  older: CatalogVersion | undefined,
  layout: Layout,
  ledger: TrackedLedger,
): Promise<RowChange[] | undefined> {
  const newer = catalogAt(layout, ledger);
  if (!older || older.reader.kind !== newer?.reader.kind) return [];
  const [gone, come] = [filesNotIn(older, newer), filesNotIn(newer, older)];
  if (gone.length + come.length === 0) return [];
  const versions = [
    gone.map((path) => [path, older.files.get(path)]),
    come.map((path) => [path, newer.files.get(path)]),
  ];
  const key = {
    subject: "changes of entries",
    inputs: [newer.reader.kind, versions, layout.find(ledger)],
    kept: STEPS_KEPT,
  };
  return cached(newer.cache, key, async () => {
    const [before, after] = [await entriesIn(older, gone), await entriesIn(newer, come)];
    return after.fault
      ? undefined
      : changesOf(await rowsAt(layout, ledger), before.entries, after.entries, newer.reader);
  });
}

export function catalogAt(layout: Layout, ledger: TrackedLedger): CatalogVersion | undefined {
  return layout.isJoinedTo(ledger) ? layout.catalog() : undefined;
}

export async function rowsAt(layout: Layout, ledger: TrackedLedger): Promise<readonly Row[]> {
  return rowsOf(await readRows({ ...ledger, path: layout.find(ledger).path }, layout.snapshot));
}

type Entries = ReadonlyMap<string, EntryMeaning>;

function changesOf(rows: readonly Row[], before: Entries, after: Entries, reader: MeaningReader): RowChange[] {
  const isChanged = ({ operationKey = "" }: Row): boolean => before.has(operationKey) || after.has(operationKey);
  const ledger = { path: "", rows: rows.filter(isChanged) as AbiRow[] };
  const sideOf = (entries: Entries) => ({ ledger, entries, rows: ledger.rows, meanings: entries });
  const [was, is] = [sideOf(before), sideOf(after)];
  const found = [...changesBetween("", was, is, reader), ...lostEntries(was, is)];
  const byId = new Map(ledger.rows.map((row) => [row.abiId, row]));
  return describeChanges(found, was, is).map(({ abi_id, kind, message, reason, use, ...values }) => {
    const shift = values.before === undefined ? [] : [`- ${values.before}`, `+ ${values.after}`];
    const details = kind === "deprecated" ? [noticeText({ reason, use })] : [message, ...shift];
    return { event: EVENTS[kind] ?? "meaning-changed", row: byId.get(abi_id) as Row, details };
  });
}

async function entriesIn(catalog: CatalogVersion, paths: readonly string[]) {
  const { byKey = [], fault } = paths.length > 0 ? await readPinned(catalog, paths) : {};
  return { entries: new Map([...byKey].map(([key, { meaning }]) => [key, meaning as EntryMeaning])), fault };
}
