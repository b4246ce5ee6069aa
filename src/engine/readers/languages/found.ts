import { InvalidInput } from "../../../core/errors.js";
import { groupBy } from "../../../core/group.js";
import { groupConstants } from "../groups.js";
import { type Item, idText, snippet, type TableReader } from "../reading.js";
import type { Piece } from "./outline.js";
import type { Value } from "./values.js";

export interface Found extends Item {
  /** For a constant that has yet to find its group: the module or the class that it stands in, as in `ops::`. */
  scope?: string;
  /** Something that is the same for all that only the same builds have. */
  condition?: string;
}

export const NOT_READ = "numbers that are not read as IDs";
const NUMBER = /(?<![\w.])\d\w*(?![\w.])/;

/** A number, or the text by which it is held. */
export type Held = bigint | string;

/** The ID that comes some steps after another. */
export function after(base: Held, steps: number): Held {
  if (typeof base === "bigint") return base + BigInt(steps);
  return steps === 0 ? base : `${base} + ${steps}`;
}

/** As `otherIds` has it. */
export const shown = (id: Held): string => (typeof id === "string" ? `(${id})` : String(id));

/** A row of an enum. `value` is the text after its `=`, if it has any. */
export function member(table: string, name: string, own: Piece, value: Piece | undefined, id: Held | undefined): Found {
  const spanOf = ({ start, end }: Piece) => ({ start, end });
  return {
    table,
    kind: "enum",
    name,
    ...(typeof id === "string" ? { heldAs: id } : { id }),
    field: (path) => (path === "value" && value ? [value.spelt] : []),
    place: { span: spanOf(own), id: value ? { kind: "written", span: spanOf(value) } : { kind: "follows" } },
  };
}

export function unread(table: string, own: Piece, why: Pick<Item, "flaw" | "unguarded">, name = own.text): Found {
  return { ...member(table, snippet(name), own, undefined, undefined), ...why };
}

/**
 * A constant whose type does not say whether it is a number. `BASE + 1` is one, wherever `BASE` is from, and `make(1)`
 * or `next(ids)` may be.
 */
export function constant(scope: string, name: string, own: Piece, value: Piece, { n, isOther }: Value): Found[] {
  if (isOther || (n === undefined && !NUMBER.test(value.code) && !/^next\(/.test(value.code))) return [];
  if (n !== undefined || /^(?!.*\w\s*\()[\w\s.:()+*<>|&^~-]*$/s.test(value.code))
    return [{ ...member("", name, own, value, n ?? value.spelt), scope }];
  const isCall = /^[\w.:]+\( *\)$/.test(value.flat) && !/[a-z]/.test(name);
  return isCall ? [unread(`${scope}*`, own, { unguarded: "a constant that a call gives" }, name)] : [];
}

/**
 * For a statement that gave no row: whatever its shape, it is listed if it has a whole number, or a list of strings whose
 * places may be their IDs.
 */
export function overlooked(name: string, own: Piece): Found[] {
  if (NUMBER.test(own.code)) return [unread("*", own, { unguarded: NOT_READ }, name)];
  const isList = /[[(,]\s*"_*"\s*,[^"]{0,200}[[(,]\s*"_*"|[[(]\s*"_*"\s*,\s*"/.test(own.code);
  return isList ? [unread("*", own, { unguarded: "a list, whose order is not guarded" }, name)] : [];
}

/** For a row that shares its text with others, so that a merge cannot move it or give it another ID. */
export function implied(item: Found): Found {
  return Object.assign(item, { place: { ...item.place, id: { kind: "implied" } } });
}

/** A string with millions of escapes, say, is more than a regular expression can match. */
export function languageReader(read: (text: string, path: string) => Item[]): TableReader {
  return {
    read(text, path) {
      try {
        return read(text, path);
      } catch (error) {
        if (!(error instanceof RangeError)) throw error;
        const message = "a string or a statement in this file is too long to read";
        throw new InvalidInput({ path, line: 1, message, help: "keep the tables in a file of their own" });
      }
    },
  };
}

/** Joins the definitions of one name in several builds, finds aliases, and puts constants into groups. */
export function settle(found: readonly Found[], text: string): Item[] {
  const joined = new Set<Found>();
  const rows = found.filter((item) => (item.id ?? item.heldAs) !== undefined);
  for (const own of groupBy(rows, ({ scope = "", table }) => `${scope} ${table}`).values()) {
    for (const [first, ...others] of groupBy(own, ({ name }) => name).values()) {
      const elsewhere = others.filter(({ condition }) => condition !== first.condition);
      if (elsewhere.length > 0) join(first, elsewhere);
      for (const other of elsewhere) joined.add(other);
    }
    findAliases(own.filter((item) => !joined.has(item)));
  }
  const items = found.filter((item) => !joined.has(item));
  for (const [scope, constants] of groupBy(items, (item) => item.scope)) {
    if (scope === undefined) continue;
    groupConstants(constants, text);
    for (const item of constants) item.table = scope + item.table;
  }
  return items;
}

function join(first: Found, others: readonly Found[]): void {
  const all = [first, ...others];
  first.otherIds = [...new Set(all.flatMap((one) => [idText(one), ...(one.otherIds ?? [])]))].slice(1);
  const fields = groupBy(
    all.flatMap((one) => Object.entries(one.fields ?? {})),
    ([name]) => name,
  );
  first.fields = Object.fromEntries(
    [...fields].map(([name, own]) => [name, [...new Set(own.map(([, value]) => value))].join(" or ")]),
  );
}

function findAliases(rows: readonly Found[]): void {
  const [byName, byId] = [new Map<string, Found>(), new Map<string, Found>()];
  for (const row of rows) {
    const sharer = byId.get(idText(row));
    const original = row.aliasOf ?? namedBy(row, byName) ?? (sharer && areApart(sharer, row) ? sharer : undefined);
    if (original) Object.assign(row, { aliasOf: original.aliasOf ?? original, heldAs: original.heldAs });
    byName.set(row.name, row);
    if (!byId.has(idText(row))) byId.set(idText(row), row);
  }
}

/** The row that a value only names, as `Add`, `Op.Add` and `Self::ADD.bits()` do. */
function namedBy(item: Found, earlier: ReadonlyMap<string, Found>): Found | undefined {
  const [value = ""] = item.field?.("value") ?? [];
  const [, owner, name = ""] = /^\(?(?:(\w+)(?:\.|::))??(\w+)(?:\.value|\.bits(?:\(\))?|\.0)?\)?$/.exec(value) ?? [];
  const named = earlier.get(name);
  const isOwn = !owner || owner === "Self" || item.table.split(/\W/).at(-1) === owner;
  return isOwn && named?.id === item.id ? named : undefined;
}

/** Whether two rows have one ID only because no build has both at that ID. */
function areApart(...pair: [Found, Found]): boolean {
  const isCounted = pair.some(({ place }) => place.id.kind === "follows");
  return pair[0].condition !== pair[1].condition && (isCounted || pair.every(({ condition }) => condition));
}
