import { memoize } from "../../core/memo.js";
import type { TableSpec } from "./table.js";

export interface Signature {
  safe: boolean;
  arguments: readonly string[];
  result: string;
}

/** One ID in a ledger, with the names that it belongs to. */
export interface Row {
  /** Empty in our own format, which has one table. */
  table: string;
  /** `i0030` in our own format, and in decimal in any other. */
  abiId: string;
  catalogId: string;
  /** Its other names. */
  aliases: readonly string[];
  /** What may not change once it is published: our `signature`, or the fields that a policy lists as `pinned`. */
  fields: Readonly<Record<string, string>>;
  /** A placeholder keeps an ID for a later row, and a provisional row may still change or go. */
  status: "active" | "tombstone" | "placeholder" | "provisional";
  /** Its ID as its file writes it, if that is in hex. */
  written?: string;
  /** @internal For a member in C: how much it holds. What takes a placeholder's place must hold as much. */
  size?: string;
  /** For a range that is kept from use: its first and its last ID. */
  reserves?: readonly [number, number];
  /** For a row that only some builds have: what holds in all of those, as `defined X` or `!defined X`. */
  conditions?: readonly string[];
  /** In our own format: the name that joins it to its entry in the catalog. */
  operationKey?: string;
  /** In our own format: the parts of `fields.signature`. */
  signature?: Signature;
}

/** A row in our own format. */
export interface AbiRow extends Row {
  status: "active" | "tombstone";
  operationKey: string;
  signature: Signature;
}

/** Some things in a file that could hold IDs, and are not guarded by their numbers. */
export interface Unguarded {
  path: string;
  /** Of the first. */
  line: number;
  names: string[];
  why: string;
}

export interface Ledger<Of extends Row = Row> {
  path: string;
  schema: number;
  intrinsicAbi: number;
  rows: readonly Of[];
  /** The line on which `rows[index]` starts. */
  lineOf(index: number): number;
  /** The file that holds `rows[index]`, if `path` is a glob. */
  pathOf?(index: number): string;
  /** @internal */
  unguarded?(): Unguarded[];
  /** @internal How many rows have their IDs written out. Default: all. */
  writtenIds?: number;
  /** @internal The line of `schema` or `intrinsic_abi`. */
  headerLine?(key: string): number;
  /** @internal The description by which it was read. */
  spec?: TableSpec;
}

/** Dot-separated words of lowercase letters, digits and underscores. */
export const OPERATION_KEY = /^[a-z0-9_]+(?:\.[a-z0-9_]+)*$/;

/** The name of a table that its file does not name. A file's own name would not last through a rename. */
export const UNNAMED_TABLE = "ids";

/** The field that lists the IDs which a row has in other builds. */
export const OTHER_IDS = "ID in other builds";

export const NO_ALIASES: readonly string[] = [];

/** Thousands of rows have a few hundred signatures between them. */
const fieldsOf = memoize((signature: Signature) => ({ signature: describeSignature(signature) }));

export function abiRow(row: Omit<AbiRow, "table" | "aliases" | "fields">): AbiRow {
  const { abiId, status, catalogId, operationKey, signature } = row;
  return {
    table: "",
    abiId,
    status,
    catalogId,
    operationKey,
    signature,
    aliases: NO_ALIASES,
    fields: fieldsOf(signature),
  };
}

/** Every name that must lead to this row alone. A key is marked, since it may be spelt as another row's name is. */
export function namesOf({ catalogId, aliases, operationKey }: Row): string[] {
  return operationKey === undefined ? [catalogId, ...aliases] : [catalogId, `key ${operationKey}`];
}

export function sharesName(one: Row, other: Row): boolean {
  return one.catalogId === other.catalogId || namesOf(one).some((name) => namesOf(other).includes(name));
}

/** What Khronos and its like add to a name until it is promoted. */
const VENDOR_SUFFIX = /_?(KHR|KHX|EXT|EXP|ARB|OES|NVX?|AMDX?|INTEL|ARM|QCOM|IMG|MESA|APPLE|GOOGLE|VALVE)$/i;

/** Whether a row's name is one of another's, but for its case, its underscores or a vendor's suffix. */
export function isSpeltAlike(row: Row, other: Row): boolean {
  const stemOf = (name: string): string => name.replace(VENDOR_SUFFIX, "").replaceAll("_", "").toLowerCase();
  return namesOf(other).map(stemOf).includes(stemOf(row.catalogId));
}

/** Whether a row promises anything: it is neither a placeholder nor provisional. */
export function isPromised({ status }: Row): boolean {
  return status === "active" || status === "tombstone";
}

/** Whether its ID is not a number but the text that gives it, as in `(sizeof(long) * 100)`. */
export function isHeld({ abiId }: Pick<Row, "abiId">): boolean {
  return abiId[0] === "(";
}

/** Whether a table is only a run of constants, to which the next version may give other bounds. */
export function isGroup(table: string): boolean {
  return table.includes("*");
}

/** Whether a row's name would suit a counter. Only its value, its place or its history can make it one. */
export function mayCount(name: string): boolean {
  return /count|cnt|num|max|last|end|total|bound|size|limit|next|version|current|latest|sentinel|^_*nr?_/i.test(name);
}

export function sameFields({ fields: one }: Row, { fields: other }: Row): boolean {
  if (one === other) return true;
  const keys = Object.keys(one);
  return keys.length === Object.keys(other).length && keys.every((key) => one[key] === other[key]);
}

/** Whether two rows have the same names and fields: all that an ID pins. */
export function sameIdentity(one: Row, other: Row): boolean {
  const sameNames = one.catalogId === other.catalogId && one.operationKey === other.operationKey;
  return (
    sameNames && sameFields(one, other) && (one.aliases === other.aliases || `${one.aliases}` === `${other.aliases}`)
  );
}

export function sameRow(one: Row, other: Row): boolean {
  if (one === other) return true;
  const isInPlace = one.abiId === other.abiId && one.table === other.table && one.status === other.status;
  return isInPlace && sameIdentity(one, other) && one.conditions?.join() === other.conditions?.join();
}

/** Whether one row can stand for another, also in what no verdict compares. */
export function isCopy(one: Row | undefined, other: Row): boolean {
  if (one === other || !one) return one === other;
  const isWrittenAlike = one.written === other.written && one.size === other.size;
  return isWrittenAlike && sameRow(one, other) && one.reserves?.join() === other.reserves?.join();
}

export function negated(condition: string): string {
  return condition.startsWith("!") ? condition.slice(1) : `!${condition}`;
}

/** Whether no build has both rows at one ID: they exclude each other, or the one, where it is there, pushes the other on. */
export function areApart(one: Row, other: Row): boolean {
  const excludes = one.conditions?.some((condition) => other.conditions?.includes(negated(condition)));
  const pushes = ({ conditions = [], abiId }: Row, later: Row): boolean =>
    conditions.some((condition) => !later.conditions?.includes(condition)) &&
    `, ${later.fields[OTHER_IDS]}, `.includes(`, ${Number(abiId) + 1}, `);
  return excludes || pushes(one, other) || pushes(other, one);
}

/** What names a row's ID among all those of its file. */
export function placeKey({ table, abiId }: Row): string {
  return `${table}/${abiId}`;
}

/** What names the row itself, whatever its ID. */
export function nameKey({ table, catalogId, operationKey }: Row): string {
  return operationKey ?? `${table}/${catalogId}`;
}

/** Equal for two rows that give one ID to one operation. */
export function idAndKey(row: Row): string {
  return `${row.abiId} ${nameKey(row)}`;
}

/** Equal for two rows that give one ID one name, whatever their table is called. It is no slice of their file's text. */
export function bindingOf({ abiId, catalogId }: Row): string {
  return JSON.stringify([abiId, catalogId]);
}

/** For a finding or an event: the row's table, if its ledger has tables. */
export function tableOf({ table }: Pick<Row, "table">): { table?: string } {
  return table ? { table } : {};
}

/** As Rust would write it: `unsafe fn(*mut u32, u32) -> u32`. */
export function describeSignature({ safe, arguments: args, result }: Signature): string {
  return `${safe ? "" : "unsafe "}fn(${args.join(", ")}) -> ${result}`;
}

/** `i0030 (dp4a_s32)`, or `Op 61 (OpLoad)`. */
export function describeRow(row: Pick<Row, "abiId" | "catalogId"> & Partial<Row>): string {
  return `${describeId(row.table, shownId(row))} (${row.catalogId})`;
}

/** For messages. Waivers and JSON have the ID in decimal. */
export function shownId({ written, abiId }: Pick<Row, "abiId" | "written">): string {
  return written ?? abiId;
}

/** `i0030`, `Op 61`, or `ID 61` where the file gives its table no name. */
export function describeId(table: string | undefined, id: string): string {
  return table ? `${table === UNNAMED_TABLE ? "ID" : table} ${id}` : id;
}

/** Each field as `NAME = VALUE`. */
export function describeFields({ fields }: Row): string[] {
  return Object.entries(fields).map(([name, value]) => `${name} = ${value}`);
}

/** The rows of a ledger; none, if it is absent. */
export function rowsOf(ledger: Ledger | undefined): readonly Row[] {
  return ledger?.rows ?? [];
}
