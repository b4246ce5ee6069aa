import type { Row } from "./model.js";

/** How another project's file holds its tables of IDs, and what its owners allow. The keys are the policy's. */
export interface TableSpec {
  /** How IDs are given out. `next`: above the highest so far. `any`: wherever one is free. Default: `next`. */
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

/** What names a row's ID among all those of its file. */
export function placeKey(row: Row): string {
  return isTableRow(row) ? `${row.table}/${row.abiId}` : row.abiId;
}
