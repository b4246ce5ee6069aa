import type { TableSpec } from "../ledger/table.js";
import type { DataNode } from "./data/node.js";

/** How a file's rows might be read. */
export interface Guess
  extends Pick<TableSpec, "format" | "rows" | "id" | "name" | "aliases" | "row" | "pinned" | "provisional"> {
  /** A data file, as it was parsed. */
  documents?: readonly DataNode[];
}

/** What was made of a file: a reading to use, or else those between which a person must choose. */
export interface Guesses {
  sure?: Guess;
  candidates: Guess[];
}

/** Whether a test holds for at least two in three, so that a few bad rows do not hide a table. */
export function mostly<T>(items: readonly T[], holds: (item: T) => boolean): boolean {
  return items.length > 0 && items.filter(holds).length * 3 >= items.length * 2;
}

/** IDs and names differ within their table, save for mistakes and aliases. */
export function mostlyDistinct(tables: readonly (readonly unknown[])[]): boolean {
  const distinct = tables.reduce((sum, values) => sum + new Set(values).size, 0);
  return distinct * 2 > tables.flat().length || distinct === tables.flat().length;
}
