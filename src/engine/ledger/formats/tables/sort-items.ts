import { type TableRow, type TableSpec, tableRow } from "../../table.js";
import type { Item } from "./reading.js";
import { anySelector, tableTest } from "./selectors.js";

export interface SortedItems {
  rows: TableRow[];
  /** One for each of `rows`. */
  rowItems: Item[];
  counters: Item[];
  /** Neither rows nor ignored. */
  unread: Item[];
}

/** Applies a policy to what a reader found. */
export function sortItems(items: readonly Item[], spec: TableSpec): SortedItems {
  const isGuarded = tableTest(spec.tables);
  const isCounter = anySelector(spec.counters);
  const isIgnored = anySelector(spec.ignore);
  const toRow = rowMaker(spec);
  const sorted: SortedItems = { rows: [], rowItems: [], counters: [], unread: [] };
  for (const item of items) {
    if (!isGuarded(item.table)) continue;
    if (isCounter(item)) {
      if (item.id !== undefined) sorted.counters.push(item);
    } else if (!item.beside && !isIgnored(item)) {
      if (item.id === undefined) sorted.unread.push(item);
      else {
        sorted.rows.push(toRow(item, item.id));
        sorted.rowItems.push(item);
      }
    }
  }
  return sorted;
}

function rowMaker(spec: TableSpec): (item: Item, id: number | bigint) => TableRow {
  const isPlaceholder = anySelector(spec.placeholder);
  const isProvisional = anySelector(spec.provisional);
  const standingOf = (item: Item): TableRow["standing"] => {
    if (isPlaceholder(item)) return "placeholder";
    return isProvisional(item) ? "provisional" : undefined;
  };
  return (item, id) => {
    const { table, name, aliases } = item;
    const pinned = spec.pinned && pinnedFields(item, spec.pinned);
    return tableRow({ table, id, name, aliases, pinned, standing: standingOf(item) });
  };
}

function pinnedFields(item: Item, paths: readonly string[]): string[] {
  const fields: string[] = [];
  for (const path of paths) {
    const values = item.field?.(path);
    if (values?.length) fields.push(`${path} = ${values.join(", ")}`);
  }
  return fields;
}
