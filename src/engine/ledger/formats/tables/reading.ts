import type { Row } from "../../model.js";
import type { TableSpec } from "../../table.js";
import type { RowPlace } from "./layout.js";
import type { Id } from "./numbers.js";

/** Something in a table, as a reader finds it. The policy then says whether it is a row, a counter or neither. */
export interface Item {
  table: string;
  /** Where it has no name, its text. */
  name: string;
  /** Absent if it has a `flaw`. */
  id?: Id;
  /** Why it cannot be a row, as the end of a sentence about it. */
  flaw?: string;
  /** The flaw is that of the item before it, and one finding tells of both. */
  repeats?: boolean;
  aliases?: readonly string[];
  /** An earlier item, of which it is only another name. */
  aliasOf?: Item;
  /** The values of one of its fields. */
  field?(path: string): readonly string[];
  /** It stands beside the table, so it counts only as a counter. */
  beside?: boolean;
  /** In the decoded text. A quick reading has none. */
  place?: RowPlace;
  /** Where its name stands, if that is not at its start. */
  nameAt?: number;
  /** The row that was made of it, for as long as later versions leave it alone. */
  row?: Row;
}

/** A version's decoded text, with all that was found in it. */
export interface Reading {
  text: string;
  items: readonly Item[];
}

/** Takes decoded text. Throws `InvalidInput` for a file of which nothing can be read. */
export interface TableReader {
  read(text: string, path: string, spec: TableSpec): Item[];
  /** Gives the same items with no places, or `undefined` where only `read` can be trusted. */
  readQuickly?(text: string, path: string, spec: TableSpec): Item[] | undefined;
  /** Gives what `read` would, sparing the rows of an earlier reading, which it uses up; or else `undefined`. */
  readChanges?(text: string, earlier: Reading, read: (text: string) => Item[]): Item[] | undefined;
}

/** What a message shows of some text that may be long. */
export function snippet(text: string): string {
  const line = text.trim().replace(/\s+/g, " ");
  return line.length > 60 ? `${line.slice(0, 57)}...` : line;
}
