/** The formats in which the policy says where the rows are. */
export const DATA_FORMATS: readonly string[] = ["json", "yaml", "toml"];
/** Those in which people declare their IDs in code. */
export const SOURCE_LANGUAGES: readonly string[] = ["c", "flatbuffers", "proto", "rust", "python", "go", "typescript"];

export const TABLE_FORMATS = [
  ...(["json", "yaml", "toml", "csv", "xml", "tablegen", "pattern"] as const),
  ...(["c", "flatbuffers", "proto", "rust", "python", "go", "typescript", "enum", "struct"] as const),
] as const;

/** A format that has a reader of its own. */
export type Language = Exclude<(typeof TABLE_FORMATS)[number], "enum" | "struct">;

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

/** A ledger's file, and how it is written. */
export interface LedgerFile {
  /** For tables, it may be a glob. */
  path: string;
  /** Present for another project's tables. */
  spec?: TableSpec;
}
