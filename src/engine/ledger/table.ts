import type { Fault } from "../../core/finding.js";
import { groupBy } from "../../core/group.js";
import { memoize } from "../../core/memo.js";
import type { Ledger, Row } from "./model.js";

export const TABLE_FORMATS = ["json", "yaml", "toml", "enum", "struct", "pattern"] as const;

/**
 * How another project's file holds its tables of IDs, and what its owners allow. The keys are the policy's, and
 * docs/reference/tables.md describes them.
 */
export interface TableSpec {
  format: (typeof TABLE_FORMATS)[number];
  /** In a data file: the paths to the rows. */
  rows?: readonly string[];
  /** The field that holds a row's ID: the first of these that the row has. */
  id?: readonly string[];
  /** The same for its name. */
  name?: readonly string[];
  /** The fields that hold its other names. */
  aliases?: readonly string[];
  /** The fields that should not change once it is published. */
  pinned?: readonly string[];
  /** In any other text: the pattern of a row. */
  row?: string;
  /** The tables that are guarded. Default: all. */
  tables?: readonly string[];
  /** What stands in a table, and is no row. */
  ignore?: readonly string[];
  placeholder?: readonly string[];
  provisional?: readonly string[];
  /** Numbers in or beside a table that follow its highest ID. */
  counters?: readonly string[];
  /** The command that rebuilds what the project derives from the file. */
  regenerate?: readonly string[];
  /** How IDs are given out. With `next`, a new one must lie above all others. With `any`, or by default, it may fill a gap. */
  allocate?: "next" | "any";
  /** Whether a row may be removed. Its ID stays taken. Default: false. */
  removal?: boolean;
  /** Whether several rows may have one ID, as names for one thing. Default: false. */
  shared_ids?: boolean;
  /** The commit from which the file's rows count as published. */
  start?: string;
}

/**
 * A row of such a table. `abiId` is its ID in decimal, `catalogId` its name, and `operationKey` its table and name
 * together. Each pinned field is one of the signature's arguments, as `FIELD = VALUE`.
 */
export interface TableRow extends Row {
  table: string;
  /** Its other names. */
  aliases: readonly string[];
  /** A placeholder keeps an ID for a later row. A provisional row may still change or go. */
  standing?: "placeholder" | "provisional";
}

export interface FoundRow extends Pick<TableRow, "table" | "standing"> {
  id: number | bigint;
  name: string;
  aliases?: readonly string[];
  /** Each as `FIELD = VALUE`. */
  pinned?: readonly string[];
}

const NONE: readonly string[] = [];

export function tableRow({ table, id, name, aliases = NONE, pinned = NONE, standing }: FoundRow): TableRow {
  const signature = { safe: true, arguments: pinned, result: "" };
  return {
    abiId: String(id),
    status: "active",
    catalogId: name,
    operationKey: `${table}/${name}`,
    signature,
    table,
    aliases,
    standing,
  };
}

export function isTableRow(row: Row): row is TableRow {
  return "table" in row;
}

/** The rows of a ledger that a table's format read; none, if it is absent. */
export function tableRowsOf(ledger: Ledger | undefined): readonly TableRow[] {
  return (ledger?.rows ?? []) as readonly TableRow[];
}

/** The rows of a file of tables that are neither placeholders nor provisional. */
export function promisedRows(rows: readonly Row[]): TableRow[] {
  return rows.filter(isTableRow).filter(({ standing }) => standing === undefined);
}

/** What names a row's ID among all those of its file. */
export function placeKey(row: Row): string {
  return isTableRow(row) ? `${row.table}/${row.abiId}` : row.abiId;
}

export function namesOf({ catalogId, aliases }: TableRow): string[] {
  return [catalogId, ...aliases];
}

/** For a finding or an event: the row's table, if it is in one. */
export function tableOf(row: Row): { table?: string } {
  return isTableRow(row) ? { table: row.table } : {};
}

/** The `placeKey` of the row that a fault is about. */
export function placeKeyOf({ table, abi_id }: Pick<Fault, "table" | "abi_id">): string | undefined {
  return table === undefined ? abi_id : `${table}/${abi_id}`;
}

export const tablesOf = memoize(
  (rows: readonly Row[]): ReadonlyMap<string, TableRow[]> => groupBy(rows as readonly TableRow[], ({ table }) => table),
);

/** The rows of two versions, table by table. Our own ledger is one table with no name. */
export function pairTables(
  before: readonly Row[],
  after: readonly Row[],
): { table?: string; olds: readonly Row[]; news: readonly Row[] }[] {
  const first = after[0] ?? before[0];
  if (!first || !isTableRow(first)) return [{ olds: before, news: after }];
  const [olds, news] = [tablesOf(before), tablesOf(after)];
  return [...new Set([...news.keys(), ...olds.keys()])].map((table) => ({
    table,
    olds: olds.get(table) ?? [],
    news: news.get(table) ?? [],
  }));
}
