import { unlessInvalid } from "../../core/errors.js";
import type { Row } from "../ledger/model.js";
import type { TableSpec } from "../ledger/table.js";
import type { FindInclude } from "./includes.js";
import type { RowPlace, Span } from "./layout.js";
import { Derived, type Memory } from "./memory.js";
import type { Id } from "./numbers.js";

/** Something in a table, as a reader finds it. The policy and its own role then say whether it is a row. */
export interface Item {
  /** A group of constants, which its file does not name, has a `*` in its name, as in `CL_DEVICE_*`. */
  table: string;
  /** What its table is, in a language that has several sorts. In a `struct` and in `methods`, nothing is a counter. */
  kind?: "enum" | "struct" | "methods" | "constants";
  /** Where it has no name, its text. */
  name: string;
  /** Absent if it is `heldAs` something else, or has a `flaw`. */
  id?: Id;
  /** What settles a value that cannot be evaluated, whatever its layout: `WIDE`, or `WIDE + 1` for the one after it. */
  heldAs?: string;
  /** The IDs, or what they are held as, that it has in other builds and that differ from its own. */
  otherIds?: readonly string[];
  conditions?: Row["conditions"];
  /** Why it cannot be a row, as the end of a sentence about it. That is a finding. */
  flaw?: string;
  /** Why it is no row though it could hold an ID, such as "a constant in no group". That is only listed. */
  unguarded?: string;
  /** Of a member in C: its size, and whether it could be mere room, as whole numbers and pointers could. */
  size?: string;
  mayBeRoom?: boolean;
  /** The language marks it as no longer in use. */
  isRetired?: boolean;
  /** The first and the last of the IDs that it keeps from use. A published row among them is retired, and not removed. */
  reserves?: readonly [number, number];
  aliases?: readonly string[];
  /** An earlier item, of which it is only another name. */
  aliasOf?: Item;
  /** What the language makes part of the format, such as a member's `type`. It is pinned, whatever the policy lists. */
  fields?: Readonly<Record<string, string>>;
  /** The values of one of its fields, for selectors and `pinned`. In a language, `value` is the text after its `=`. */
  field?(path: string): readonly string[];
  /** Its ID's own text, if `place` does not lead to that. */
  written?: string;
  /** Its table is declared in another file, as that of a Protobuf `extend` may be. */
  isGuest?: boolean;
  /** It stands beside the table, so it counts only as a counter. */
  beside?: boolean;
  /** In the decoded text. */
  place: RowPlace;
  /** Where its name stands, if that is not at its start. */
  nameSpan?: Span;
  /** The row that was made of it, for as long as later versions leave it alone. */
  row?: Row;
  /** Kept for as long: whether its name has a word that could give it a role. */
  mayHaveRole?: boolean;
  /** As `giveRoles` last found it. A counter moves as its table grows, as `NumOps` does. A sentinel names no operation. */
  role?: "counter" | "sentinel";
}

/**
 * Takes decoded text. Throws `InvalidInput` for a file of which nothing can be read. It calls `include` only for a file
 * that could bear on an item, since that must then be read for every version. `memory`
 * serves the versions of one file under one `spec`.
 */
export interface TableReader {
  read(text: string, path: string, spec: TableSpec, include: FindInclude, memory?: Memory): Item[];
  /** What else could hold an ID, besides some items. That is only listed, so no version of a history is asked. */
  overlooked?(text: string, path: string, spec: TableSpec, items: readonly Item[]): Item[];
}

/** As a row has it: the number in decimal, or else in brackets what it is held as. */
export function idText({ id, heldAs }: Pick<Item, "id" | "heldAs">): string {
  return id === undefined ? `(${heldAs})` : String(id);
}

export const byPlace = (a: Item, b: Item): number => a.place.span.start - b.place.span.start;

const aliased = new Derived<Item>();

/** The same item with more names. The item itself stays as it is, since a later version may lack them. */
export function withAliases(item: Item, names: readonly string[]): Item {
  const make = (): Item => ({ ...item, row: undefined, aliases: [...(item.aliases ?? []), ...names] });
  return aliased.of(item, [item.table, ...names], make);
}

/** `undefined` for a text that is refused. */
export function ifValid<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    return unlessInvalid(error);
  }
}

/** What a message shows of some text that may be long. */
export function snippet(text: string): string {
  const line = text.trim().replace(/\s+/g, " ");
  return line.length > 60 ? `${line.slice(0, 57)}...` : line;
}
