import { groupBy } from "../../../core/group.js";
import { once } from "../../../core/memo.js";
import { decodeLoosely, losslessText } from "../../../core/text.js";
import type { Unguarded } from "../../ledger/model.js";
import type { TableSpec } from "../../ledger/table.js";
import type { FindInclude } from "../../readers/includes.js";
import { readerOf } from "../../readers/index.js";
import { asStored, type CounterPlace, lineIndex, type TableLayout, type TableLedger } from "../../readers/layout.js";
import type { Memory } from "../../readers/memory.js";
import type { Item } from "../../readers/reading.js";
import { isPlaceholder } from "../../readers/roles.js";
import { type ClassifiedItems, classifyItems } from "./classify.js";

export interface TableFile {
  bytes: Uint8Array;
  path: string;
  spec: TableSpec;
  include: FindInclude;
  memory: Memory;
}

/** Reads the file again when asked, so that a long history holds no version's text or tree. `offsets` are the rows'. */
export function lazyPlaces(
  { bytes, path, spec, include, memory }: TableFile,
  offsets: Int32Array,
): Pick<TableLedger, "lineOf" | "layout" | "unguarded"> {
  const lineAt = once(() => lineIndex(decodeLoosely(bytes, path)));
  const read = (): Item[] => readerOf(spec, path).read(decodeLoosely(bytes, path), path, spec, include, memory);
  return {
    lineOf: (index) => lineAt()(offsets[index] ?? 0),
    layout: once(() => asStored(layoutIn(read(), spec), losslessText(bytes))),
    unguarded: once(() => {
      const items = read();
      const classified = classifyItems(items, spec);
      const known = items.filter((item) => !item.beside || classified.unguarded.has(item));
      for (const item of readerOf(spec, path).overlooked?.(decodeLoosely(bytes, path), path, spec, known) ?? [])
        classified.unguarded.set(item, item.unguarded as string);
      return unguardedIn(classified, spec, path, lineAt());
    }),
  };
}

function layoutIn(all: readonly Item[], spec: TableSpec): TableLayout {
  const { rows, counters } = classifyItems(all, spec);
  const [tables, placed] = [
    new Set(rows.map(({ table }) => table)),
    new Set([...rows, ...counters].map(({ place }) => place)),
  ];
  const marks = all.filter(
    (item) => item.id !== undefined && !item.beside && tables.has(item.table) && !placed.has(item.place),
  );
  const counting = new Set(counters);
  const constants = all.filter(
    (item) => item.table.includes("*") && item.id !== undefined && !item.aliasOf && !counting.has(item),
  );
  return {
    rows: rows.map(({ place }) => place),
    counters: counters.map(counterPlace),
    marks: marks.map(counterPlace),
    constants: constants.map(({ table, name, id = 0 }) => ({ table, name, value: BigInt(id) })),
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
    .map((own) => ({
      path,
      line: lineAt(offsetOf(own[0][0])),
      names: [...new Set(own.map(([{ name }]) => name))],
      why: own[0][1],
    }))
    .sort((a, b) => a.line - b.line);
}

/** Where a finding about an item points: at its name. */
export function offsetOf({ nameSpan, place }: Item): number {
  return (nameSpan ?? place.span).start;
}

function counterPlace(item: Item): CounterPlace {
  return { ...item.place, table: item.table, name: item.name, value: BigInt(item.id ?? 0) };
}
