import { groupBy } from "../../../../core/group.js";
import { NO_ALIASES, type Row } from "../../model.js";
import type { TableSpec } from "../../table.js";
import type { Item } from "./reading.js";
import { anyGlob, anySelector } from "./selectors.js";

export interface ClassifiedItems {
  rows: Item[];
  counters: Item[];
  /** Neither rows nor ignored. */
  unread: Item[];
}

/** Applies a policy to what a reader found. */
export function classifyItems(items: readonly Item[], spec: TableSpec): ClassifiedItems {
  const isGuarded = anyGlob(spec.tables ?? ["*"]);
  const isCounter = anySelector(spec.counters);
  const isIgnored = anySelector(spec.ignore);
  const rows: Item[] = [];
  const counters: Item[] = [];
  const unread: Item[] = [];
  for (const item of items) {
    if (!isGuarded(item.table)) continue;
    if (isCounter(item)) {
      if (item.id !== undefined) counters.push(item);
      continue;
    }
    if (item.beside || isIgnored(item)) continue;
    if (item.id === undefined) unread.push(item);
    else rows.push(item);
  }
  return { rows: rows.some(({ aliasOf }) => aliasOf) ? foldAliases(rows) : rows, counters, unread };
}

/** Of the items that name one another, the first is the row. In `First = 1, Add = First`, `First` may be ignored. */
function foldAliases(items: readonly Item[]): Item[] {
  return [...groupBy(items, (item) => item.aliasOf ?? item).values()].map(([row, ...others]) =>
    others.length > 0 ? { ...row, aliases: others.map(({ name }) => name) } : row,
  );
}

/** Gives the row that the policy makes of an item. */
export function rowFinder(spec: TableSpec): (item: Item) => Row {
  const isPlaceholder = anySelector(spec.placeholder);
  const isProvisional = anySelector(spec.provisional);
  return (item) => ({
    table: item.table,
    abiId: String(item.id),
    catalogId: item.name,
    aliases: item.aliases ?? NO_ALIASES,
    fields: spec.pinned ? pinnedValues(item, spec.pinned) : NO_FIELDS,
    status: isPlaceholder(item) ? "placeholder" : isProvisional(item) ? "provisional" : "active",
  });
}

const NO_FIELDS = {};

function pinnedValues(item: Item, paths: readonly string[]): Row["fields"] {
  const fields: Record<string, string> = {};
  for (const path of paths) {
    const values = item.field?.(path);
    if (values?.length) fields[path] = values.join(", ");
  }
  return fields;
}
