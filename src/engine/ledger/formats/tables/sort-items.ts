import { groupBy } from "../../../../core/group.js";
import type { FoundRow, TableRow, TableSpec } from "../../table.js";
import type { Item } from "./reading.js";
import { anyGlob, anySelector } from "./selectors.js";

export interface SortedItems {
  rows: Item[];
  counters: Item[];
  /** Neither rows nor ignored. */
  unread: Item[];
}

/** Applies a policy to what a reader found. */
export function sortItems(items: readonly Item[], spec: TableSpec): SortedItems {
  const isGuarded = anyGlob(spec.tables ?? ["*"]);
  const isCounter = anySelector(spec.counters);
  const isIgnored = anySelector(spec.ignore);
  const [candidates, counters, unread]: [Item[], Item[], Item[]] = [[], [], []];
  for (const item of items) {
    if (!isGuarded(item.table)) continue;
    if (isCounter(item)) {
      if (item.id !== undefined) counters.push(item);
    } else if (!item.beside && !isIgnored(item)) (item.id === undefined ? unread : candidates).push(item);
  }
  return { rows: candidates.some(({ aliasOf }) => aliasOf) ? foldAliases(candidates) : candidates, counters, unread };
}

/** Of the items that name one another, the first is the row. In `First = 1, Add = First`, `First` may be ignored. */
function foldAliases(items: readonly Item[]): Item[] {
  return [...groupBy(items, (item) => item.aliasOf ?? item).values()].map(([row, ...others]) =>
    others.length > 0 ? { ...row, aliases: others.map(({ name }) => name) } : row,
  );
}

/** For the items that are rows. */
export function rowFinder(spec: TableSpec): (item: Item) => FoundRow {
  const isPlaceholder = anySelector(spec.placeholder);
  const isProvisional = anySelector(spec.provisional);
  const standingOf = (item: Item): TableRow["standing"] => {
    if (isPlaceholder(item)) return "placeholder";
    return isProvisional(item) ? "provisional" : undefined;
  };
  return (item) => {
    const { table, id = 0, name, aliases } = item;
    const pinned = spec.pinned && pinnedFields(item, spec.pinned);
    return { table, id, name, aliases, pinned, standing: standingOf(item) };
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
