import { once } from "../../../../core/memo.js";
import { decodeText, rawText } from "../../../../core/text.js";
import type { TableSpec } from "../../table.js";
import { classifyItems } from "./classify.js";
import { asStored, type CounterPlace, lineIndex, type RowPlace, type TableLedger } from "./layout.js";
import { READERS } from "./readers.js";
import type { Item } from "./reading.js";

export interface TableFile {
  bytes: Uint8Array;
  path: string;
  spec: TableSpec;
}

/**
 * Reads the file again when asked, so that a long history holds no version's text or tree. `offsets` are those of the
 * rows, if the first reading gave them.
 */
export function lazyPlaces(
  { bytes, path, spec }: TableFile,
  offsets: readonly number[] | undefined,
): Pick<TableLedger, "lineOf" | "layout"> {
  const reader = READERS[spec.format];
  const text = once(() => decodeText(bytes, path));
  const lineAt = once(() => lineIndex(text()));
  const located = once(() => {
    const classified = classifyItems(reader.read(text(), path, spec), spec);
    return {
      rows: classified.rows.map(placeOf),
      counters: classified.counters.map(counterPlace),
      offsets: classified.rows.map(offsetOf),
    };
  });

  return {
    lineOf: (index) => lineAt()(offsets?.[index] ?? located().offsets[index] ?? 0),
    layout: once(() => asStored(located(), rawText(bytes))),
  };
}

/** Where a finding about an item points: at its name. */
export function offsetOf(item: Item): number {
  return item.nameAt ?? placeOf(item).span.start;
}

function placeOf(item: Item): RowPlace {
  return item.place as RowPlace;
}

function counterPlace(item: Item): CounterPlace {
  return { ...placeOf(item), table: item.table, name: item.name, value: BigInt(item.id ?? 0) };
}
