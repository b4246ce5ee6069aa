import { groupBy } from "../../../../../core/group.js";
import { groupConstants } from "../groups.js";
import { type Item, snippet } from "../reading.js";
import type { Piece } from "./outline.js";
import type { Value } from "./values.js";

export interface Found extends Item {
  /** For a constant that has yet to find its group: the module or the class that it stands in, as in `ops::`. */
  scope?: string;
  /** Something that is the same for all that only the same builds have. */
  condition?: string;
}

/** A number, or the text by which it is held. */
export type Held = bigint | string;

/** The ID that comes some steps after another. */
export function after(base: Held, steps: number): Held {
  if (typeof base === "bigint") return base + BigInt(steps);
  return steps === 0 ? base : `${base} + ${steps}`;
}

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
 * may be.
 */
export function constant(scope: string, name: string, own: Piece, value: Piece, { n, isOther }: Value): Found[] {
  if (isOther || (n === undefined && !/(?<![\w.])\d\w*(?![\w.])/.test(value.code))) return [];
  if (n !== undefined || /^(?!.*\w\s*\()[\w\s.:()+*<>|&^~-]*$/s.test(value.code))
    return [{ ...member("", name, own, value, n ?? value.spelt), scope }];
  const isCall = /^[\w.:]+\( *\)$/.test(value.flat);
  return isCall ? [unread(`${scope}*`, own, { unguarded: "a constant that a call gives" }, name)] : [];
}

/** Joins the definitions of one name in several builds, finds aliases, and puts constants into groups. */
export function settle(found: readonly Found[], text: string): Item[] {
  const joined = new Set<Found>();
  for (const own of groupBy(found, ({ scope = "", table }) => `${scope} ${table}`).values()) {
    const [byName, byId] = [new Map<string, Found>(), new Map<string, Found>()];
    for (const item of own.filter((one) => idOf(one))) {
      const namesake = byName.get(item.name);
      if (namesake && namesake.condition !== item.condition) {
        join(namesake, item);
        joined.add(item);
        continue;
      }
      const sharer = byId.get(idOf(item));
      const original = item.aliasOf ?? namedBy(item, byName) ?? (sharer && areApart(sharer, item) ? sharer : undefined);
      if (original) Object.assign(item, { aliasOf: original.aliasOf ?? original, heldAs: original.heldAs });
      byName.set(item.name, item);
      byId.set(idOf(item), sharer ?? item);
    }
  }
  const items = found.filter((item) => !joined.has(item));
  for (const [scope, constants] of groupBy(items, (item) => item.scope)) {
    if (scope === undefined) continue;
    groupConstants(constants, text);
    for (const item of constants) item.table = scope + item.table;
  }
  return items;
}

const idOf = ({ id, heldAs }: Item): string => String(id ?? (heldAs === undefined ? "" : `(${heldAs})`));

function join(first: Found, other: Found): void {
  const ids = new Set([...(first.otherIds ?? []), idOf(other), ...(other.otherIds ?? [])]);
  ids.delete(idOf(first));
  first.otherIds = [...ids];
  for (const [name, value] of Object.entries(other.fields ?? {})) {
    const known = first.fields?.[name]?.split(" or ") ?? [];
    first.fields = { ...first.fields, [name]: [...new Set([...known, value])].join(" or ") };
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
  const isCounted = pair.some(({ place }) => place?.id.kind === "follows");
  return pair[0].condition !== pair[1].condition && (isCounted || pair.every(({ condition }) => condition));
}
