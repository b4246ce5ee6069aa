import { groupBy } from "../../../core/group.js";
import { NO_ALIASES, OTHER_IDS, type Row } from "../../ledger/model.js";
import type { TableSpec } from "../../ledger/table.js";
import { type Item, idText, withAliases } from "../../readers/reading.js";
import { giveRoles, isPlaceholder } from "../../readers/roles.js";
import { anyGlob, anySelector } from "./selectors.js";

export interface ClassifiedItems {
  rows: Item[];
  counters: Item[];
  /** Neither rows nor ignored. */
  unread: Item[];
  /** What could hold an ID and is no row, with the reason. */
  unguarded: Map<Item, string>;
  /** Those of them that no policy has spoken of, each with the status that it has if it was published as a row. */
  guessed: Map<Item, Row["status"]>;
}

/** Applies a policy to what a reader found. Where it says nothing of an item, the item's role in its table decides. */
export function classifyItems(items: readonly Item[], spec: TableSpec): ClassifiedItems {
  const isGuarded = guardTest(spec);
  const [isCounter, isIgnored] = [anySelector(spec.counters), anySelector(spec.ignore)];
  const isRow = anySelector(
    [spec.counters ?? [], spec.ignore ?? []].flat().flatMap((one) => (one[0] === "!" ? one.slice(1) : [])),
  );
  // A policy that asks for enums lists their doubtful counters itself, and relies on every other row being guarded.
  const values = items.filter((item) => item.kind !== "struct" && item.kind !== "methods" && isGuarded(item));
  giveRoles(groupBy(values, ({ table }) => table).values(), spec.format !== "enum");
  const found: ClassifiedItems = { rows: [], counters: [], unread: [], unguarded: new Map(), guessed: new Map() };
  const leave = (item: Item, why: string): unknown => found.unguarded.set(item, why);
  for (const item of items) {
    const { role } = item;
    const hasId = (item.id ?? item.heldAs) !== undefined;
    if (!isGuarded(item)) leave(item, "not among the tables that the policy guards");
    else if (isRow(item) && !item.beside && !item.flaw && hasId) found.rows.push(item);
    else if (isCounter(item) || role === "counter") {
      leave(item, "a counter");
      if (item.id !== undefined) found.counters.push(item);
      if (!isCounter(item) && !isIgnored(item) && !item.beside) found.guessed.set(item, "placeholder");
    } else if (item.beside) continue;
    else if (isIgnored(item)) leave(item, "ignored by the policy");
    else if (role || item.unguarded) {
      leave(item, item.unguarded ?? "a sentinel");
      if (hasId) found.guessed.set(item, "active");
    } else (hasId ? found.rows : found.unread).push(item);
  }
  return { ...found, rows: foldAliases(found.rows) };
}

/** The formats `enum` and `struct` take the tables of that kind, and any that `tables` names in full. */
function guardTest({ format, tables }: TableSpec): (item: Item) => boolean {
  const isListed = anyGlob(tables ?? ["*"]);
  const only = format === "enum" || format === "struct" ? format : undefined;
  return ({ table, kind = only }) => isListed(table) && (!only || kind === only || Boolean(tables?.includes(table)));
}

/** Of the items that name one another, the first is the row. In `First = 1, Add = First`, `First` may be ignored. */
function foldAliases(items: Item[]): Item[] {
  const aliases = groupBy(
    items.filter(({ aliasOf }) => aliasOf),
    ({ aliasOf }) => aliasOf,
  );
  if (aliases.size === 0) return items;
  const folded = new Set<Item>();
  const rows: Item[] = [];
  for (const item of items) {
    const original = item.aliasOf ?? item;
    const others = aliases.get(original);
    if (!others) rows.push(item);
    else if (!folded.has(original)) {
      const names = others.filter((other) => other !== item).map(({ name }) => name);
      rows.push(names.length > 0 ? withAliases(item, names) : item);
      folded.add(original);
    }
  }
  return rows;
}

/** Gives the row that the policy makes of an item in a text. */
export function rowFinder(spec: TableSpec, text: string): (item: Item) => Row {
  const isReserved = anySelector(spec.placeholder);
  const isProvisional = anySelector(spec.provisional);
  const statusOf = (item: Item): Row["status"] => {
    if (item.isRetired) return "tombstone";
    if (isReserved(item) || (!spec.placeholder && isPlaceholder(item))) return "placeholder";
    return isProvisional(item) ? "provisional" : "active";
  };
  return (item) => {
    const row: Row = {
      table: item.table,
      abiId: idText(item),
      catalogId: item.name,
      aliases: item.aliases ?? NO_ALIASES,
      fields: fieldsOf(item, spec.pinned),
      status: statusOf(item),
    };
    const written = hexOf(item, text);
    if (written) row.written = written;
    if (item.size) row.size = item.size;
    if (item.reserves) row.reserves = item.reserves;
    if (item.conditions?.length) row.conditions = item.conditions;
    return row;
  };
}

const NO_FIELDS = {};

function fieldsOf(item: Item, pinned: readonly string[] = []): Row["fields"] {
  if (pinned.length === 0 && !item.otherIds?.length) return item.fields ?? NO_FIELDS;
  const fields = { ...item.fields };
  for (const path of pinned) {
    const values = item.field?.(path);
    if (values?.length) fields[path] = values.join(", ");
  }
  if (item.otherIds?.length) fields[OTHER_IDS] = item.otherIds.toSorted().join(", ");
  return fields;
}

/** Its ID as the file writes it, if that is one number in hex. */
function hexOf({ written, place, id }: Item, text: string): string | undefined {
  const own = written ?? (place.id.kind === "written" ? text.slice(place.id.span.start, place.id.span.end) : "");
  return id === undefined || !/0x/i.test(own)
    ? undefined
    : /^\(?(-?0x[\da-f_]+?)_?(?:[ul]*|[ui]\d+)\)?$/i.exec(own)?.[1];
}
