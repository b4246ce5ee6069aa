import { isDeepStrictEqual } from "node:util";
import { conflictMarkers } from "../../../core/document.js";
import { InvalidInput } from "../../../core/errors.js";
import type { Fault } from "../../../core/finding.js";
import { decodeLoosely, lineAt, notUtf8 } from "../../../core/text.js";
import { MAX_FAULTS } from "../../../core/validate.js";
import type { ParsedLedger } from "../../ledger/format.js";
import { type Ledger, type Row, rowsOf } from "../../ledger/model.js";
import type { TableSpec } from "../../ledger/table.js";
import { NO_INCLUDES } from "../../readers/includes.js";
import { readerOf } from "../../readers/index.js";
import { lineIndex, type TableLedger } from "../../readers/layout.js";
import { Derived, Memory } from "../../readers/memory.js";
import { type Item, snippet } from "../../readers/reading.js";
import { classifyItems, rowFinder } from "./classify.js";
import { rowsAfter } from "./known-rows.js";
import { lazyPlaces, offsetOf, type TableFile } from "./places.js";

export const MAX_TABLE_BYTES = 16 * 2 ** 20;

/** The versions that were read one after another share one. */
const memories = new WeakMap<Ledger, Memory>();
const guessedRow = new Derived<Row>();

/**
 * Never throws for the content. `known` is an earlier version, whose unchanged rows are shared. The result keeps
 * `bytes`, so do not change them afterwards.
 */
export function parseTables(
  bytes: Uint8Array,
  path: string,
  spec: TableSpec,
  known?: Ledger,
  include = NO_INCLUDES,
): ParsedLedger {
  const isSameFile = known?.path === path && isDeepStrictEqual(known.spec, spec);
  const memory = (isSameFile && memories.get(known)) || new Memory();
  try {
    return readTables({ bytes, path, spec, include, memory }, known);
  } catch (error) {
    if (error instanceof InvalidInput) return { faults: [{ facts: ["syntax"], ...error.fault }] };
    throw error;
  }
}

function readTables(file: TableFile, known: Ledger | undefined): ParsedLedger {
  const { bytes, path, spec, include, memory } = file;
  const text = decodeLoosely(bytes, path, MAX_TABLE_BYTES);
  const conflict = text.includes("<<<<<<<") && conflictMarkers(text, path);
  if (conflict) throw conflict;
  const items = readerOf(spec, path).read(text, path, spec, include, memory);
  const classified = classifyItems(items, spec);
  const { unread } = classified;
  const garbled = text.includes("\ufffd") && classified.rows.find(({ name }) => name.includes("\ufffd"));
  if (garbled) throw notUtf8(path, lineAt(text, text.indexOf(garbled.name)));
  if (classified.rows.length + classified.guessed.size + unread.length === 0)
    return { faults: [noRows(path, spec)], isEmpty: true };

  const find = rowFinder(spec, text);
  const offsets = new Int32Array(classified.rows.length);
  const extended = new Set<string>();
  let writtenIds = 0;
  classified.rows.forEach((item, index) => {
    offsets[index] = offsetOf(item);
    if (item.place.id.kind === "written") writtenIds++;
    if (item.isGuest) extended.add(item.table);
  });
  const ledger: TableLedger = {
    path,
    schema: 1,
    intrinsicAbi: 1,
    rows: rowsAfter(rowsOf(known), classified.rows, find),
    spec,
    writtenIds,
    ...lazyPlaces(file, offsets),
    reread: rereader(file),
  };
  memories.set(ledger, memory);
  const counters = new Set(classified.counters.map(({ table, name }) => `${table}/${name}`));
  const guessed = [...classified.guessed].map(([item, status]) => {
    // If an alias was published, then it was in the table of the row that it names.
    const { table } = item.aliasOf ?? item;
    return guessedRow.of(item, [table, status], () => ({ ...find(item), table, status }));
  });
  if (unread.length === 0) return { ledger, faults: [], counters, extended, guessed };
  const lineOf = lineIndex(text);
  const faults = unread.slice(0, MAX_FAULTS).map((item) => unreadFault(item, path, lineOf(offsetOf(item))));
  const ids = heldIds(items, text);
  const held = unread.map((item) => structuredClone({ ...find(item), abiId: `(${ids.get(item)})` }));
  return { faults, counters, extended, guessed, partial: { ledger, unread: namesIn(unread), held, headerFaults: [] } };
}

function rereader({ path, spec, include }: TableFile): TableLedger["reread"] {
  return (bytes) => parseTables(bytes, path, spec, undefined, include);
}

/** Each item's ID as far as its text tells it. In `A = 1, B = WIDE, C, D`, those are `1`, `WIDE`, `WIDE + 1` and `WIDE + 2`. */
function heldIds(items: readonly Item[], text: string): Map<Item, string> {
  const ids = new Map<Item, string>();
  let [table, start, steps] = ["", "", 0];
  for (const item of items) {
    const place = item.place.id;
    const written = place.kind === "written" ? text.slice(place.span.start, place.span.end) : undefined;
    const own = item.id ?? item.field?.("value")[0] ?? written;
    if (own !== undefined || item.table !== table) [table, start, steps] = [item.table, String(own ?? 0), 0];
    else steps++;
    ids.set(item, steps > 0 ? `${start} + ${steps}` : start);
  }
  return ids;
}

/** Text that was not understood may hold a row's name anywhere. */
function namesIn(unread: readonly Item[]): Set<string> {
  return new Set(
    unread.flatMap(({ table, name }) =>
      [name, ...(name.match(/[\w.$:-]+/g) ?? [])].flatMap((word) => [word, `${table}/${word}`]),
    ),
  );
}

function unreadFault({ table, name, flaw }: Item, path: string, line: number): Fault {
  return {
    path,
    line,
    message: `in the table ${table}, \`${snippet(name)}\` ${flaw}`,
    help: "correct it; if it is no row, list it under `ignore` in the policy's [[ledger]]",
    facts: ["unread", table, name],
  };
}

function noRows(path: string, { tables }: TableSpec): Fault {
  return {
    path,
    line: 1,
    message: tables ? `the file has no rows in ${tables.join(" or ")}` : "the file has no rows",
    help: "restore it from Git, or correct the policy's [[ledger]]",
    facts: ["no rows"],
  };
}
