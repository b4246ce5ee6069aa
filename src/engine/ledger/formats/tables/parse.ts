import { conflictMarkers } from "../../../../core/document.js";
import { InvalidInput } from "../../../../core/errors.js";
import type { Fault } from "../../../../core/finding.js";
import { once } from "../../../../core/memo.js";
import { decodeText, rawText } from "../../../../core/text.js";
import { MAX_FAULTS } from "../../../../core/validate.js";
import type { ParsedLedger } from "../../format.js";
import type { TableSpec } from "../../table.js";
import { asStored, type CounterPlace, lineIndex, type RowPlace, type TableLedger } from "./layout.js";
import { READERS } from "./readers.js";
import { type Item, snippet } from "./reading.js";
import { sortItems } from "./sort-items.js";

export const MAX_TABLE_BYTES = 16 * 2 ** 20;

/** Never throws for the content. The result keeps `bytes`, so do not change them afterwards. */
export function parseTables(bytes: Uint8Array, path: string, spec: TableSpec): ParsedLedger {
  try {
    return readTables(bytes, path, spec);
  } catch (error) {
    if (error instanceof InvalidInput) return { faults: [{ facts: ["syntax"], ...error.fault }] };
    throw error;
  }
}

function readTables(bytes: Uint8Array, path: string, spec: TableSpec): ParsedLedger {
  const reader = READERS[spec.format];

  const text = decodeText(bytes, path, MAX_TABLE_BYTES);
  const quickItems = reader.readQuickly?.(text, path, spec);
  const quick = quickItems && sortItems(quickItems, spec);
  const { rows, unread } = quick?.unread.length === 0 ? quick : sortItems(reader.read(text, path, spec), spec);
  if (rows.length === 0 && unread.length === 0) return { faults: [noRows(path, spec)] };

  const ledger: TableLedger = { path, schema: 1, intrinsicAbi: 1, rows, ...places(bytes, path, spec) };
  if (unread.length === 0) return { ledger, faults: [] };
  const conflict = conflictMarkers(text, path);
  if (conflict) throw conflict;
  const lineAt = lineIndex(text);
  const causes = unread.filter(({ repeats }, index) => !repeats || index === 0 || !isSameCause(unread, index));
  const faults = causes.slice(0, MAX_FAULTS).map((item) => unreadFault(item, path, lineAt(placeOf(item).span.start)));
  return { faults, partial: { ledger, unread: namesIn(unread), headerFaults: [] } };
}

/** Reads the file again when asked, so that a long history holds no version's text or tree. */
function places(bytes: Uint8Array, path: string, spec: TableSpec): Pick<TableLedger, "lineOf" | "layout"> {
  const located = once(() => {
    const text = decodeText(bytes, path);
    const { rowItems, counters } = sortItems(READERS[spec.format].read(text, path, spec), spec);
    const rows = rowItems.map(placeOf);
    const lineAt = lineIndex(text);
    return { rows, counters: counters.map(counterPlace), lines: rows.map(({ span }) => lineAt(span.start)) };
  });
  return {
    lineOf: (index) => located().lines[index] ?? 1,
    layout: once(() => asStored(located(), rawText(bytes))),
  };
}

function isSameCause(unread: readonly Item[], index: number): boolean {
  const [before, item] = [unread[index - 1], unread[index]] as [Item, Item];
  return before.flaw === item.flaw || (item.flaw?.includes(`\`${before.name}\``) ?? false);
}

function placeOf(item: Item): RowPlace {
  return item.place as RowPlace;
}

function counterPlace(item: Item): CounterPlace {
  return { ...placeOf(item), table: item.table, name: item.name, value: BigInt(item.id ?? 0) };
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
