import { groupBy } from "../../../core/group.js";
import { once } from "../../../core/memo.js";
import { decodeLoosely, losslessText } from "../../../core/text.js";
import type { Unguarded } from "../../ledger/model.js";
import type { TableSpec } from "../../ledger/table.js";
import type { FindInclude } from "../../readers/includes.js";
import { readerOf } from "../../readers/index.js";
import {
  asStored,
  type CounterPlace,
  lineIndex,
  type RowPlace,
  type TableLayout,
  type TableLedger,
} from "../../readers/layout.js";
import type { Item } from "../../readers/reading.js";
import { isPlaceholder } from "../../readers/roles.js";
import { type ClassifiedItems, classifyItems } from "./classify.js";

export interface TableFile {
  bytes: Uint8Array;
  path: string;
  spec: TableSpec;
  include: FindInclude;
}

/**
 * Reads the file again when asked, so that a long history holds no version's text or tree. `offsets` are those of the
 * rows, if the first reading gave them.
 */
export function lazyPlaces(
  { bytes, path, spec, include }: TableFile,
  offsets: readonly number[] | undefined,
): Pick<TableLedger, "lineOf" | "layout" | "unguarded"> {
  const text = once(() => decodeLoosely(bytes, path));
  const lineAt = once(() => lineIndex(text()));
  const all = once(() => readerOf(spec, path).read(text(), path, spec, include));
  const items = once(() => classifyItems(all(), spec));
  return {
    lineOf: (index) => lineAt()(offsets?.[index] ?? offsetOf(items().rows[index])),
    layout: once(() => asStored(layoutIn(all(), items()), losslessText(bytes))),
    unguarded: () => unguardedIn(items(), spec, path, lineAt()),
  };
}

function layoutIn(all: readonly Item[], { rows, counters }: ClassifiedItems): TableLayout {
  const [tables, placed] = [new Set(rows.map(({ table }) => table)), new Set([...rows, ...counters].map(placeOf))];
  const marks = all.filter(
    (item) => item.id !== undefined && !item.beside && tables.has(item.table) && !placed.has(placeOf(item)),
  );
  const counting = new Set(counters);
  const constants = all.filter(
    (item) => item.table.includes("*") && item.id !== undefined && !item.aliasOf && !counting.has(item),
  );
  return {
    rows: rows.map(placeOf),
    counters: counters.map(counterPlace),
    marks: marks.map(counterPlace),
    constants: constants.map(counterPlace),
  };
}

/** One entry for each reason in each table. A row with no number is guarded only as far as its text tells. */
function unguardedIn(
  { rows, unguarded }: ClassifiedItems,
  spec: TableSpec,
  path: string,
  lineAt: (offset: number) => number,
): Unguarded[] {
  const held = rows.filter(({ id, isRetired }) => id === undefined && !isRetired);
  const spare = spec.placeholder ? [] : rows.filter((item) => !item.isRetired && isPlaceholder(item));
  const all = [
    ...unguarded,
    ...held.map((item) => [item, "cannot be evaluated, so it is held by its text"] as const),
    ...spare.map((item) => [item, "a placeholder, whose ID a later row may take"] as const),
  ];
  return [...groupBy(all, ([{ table }, why]) => `${table}\n${why}`).values()]
    .map((own) => ({ path, line: lineAt(offsetOf(own[0][0])), names: own.map(([{ name }]) => name), why: own[0][1] }))
    .sort((a, b) => a.line - b.line);
}

/** Where a finding about an item points: at its name. */
export function offsetOf(item: Item | undefined): number {
  return item?.nameAt ?? item?.place?.span.start ?? 0;
}

function placeOf(item: Item): RowPlace {
  return item.place as RowPlace;
}

function counterPlace(item: Item): CounterPlace {
  return { ...placeOf(item), table: item.table, name: item.name, value: BigInt(item.id ?? 0) };
}
