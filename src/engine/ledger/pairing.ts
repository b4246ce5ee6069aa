import { groupBy } from "../../core/group.js";
import { involvedRows } from "./diff.js";
import { isGroup, namesOf, type Row } from "./model.js";
import { RowIndex, type Tables, tablesOf } from "./row-index.js";

/**
 * Pairs what vanished with what appeared, be they tables or files. Two are the same if they share more than half of the
 * smaller one's names, and the likest are paired first. Otherwise a new name would free all the IDs.
 */
export function pairByRows<Old, New>(
  vanished: ReadonlyMap<Old, readonly Row[]>,
  appeared: ReadonlyMap<New, readonly Row[]>,
  measure = Math.min,
): Map<Old, New> {
  const candidates: { old: Old; successor: New; share: number; shared: number }[] = [];
  const holders = groupBy(
    [...appeared].flatMap(([successor, news], order) =>
      news.flatMap((row) => namesOf(row).map((name) => ({ name, row, successor, order, size: news.length }))),
    ),
    ({ name }) => name,
  );
  for (const [old, olds] of vanished) {
    const met = [...new Set(olds.flatMap(namesOf))].flatMap((name) => holders.get(name) ?? []);
    for (const [successor, own] of groupBy(
      met.sort((a, b) => a.order - b.order),
      (one) => one.successor,
    )) {
      const shared = new Set(own.map(({ row }) => row)).size;
      const share = shared / measure(olds.length, own[0].size);
      if (share > 1 / 2) candidates.push({ old, successor, share, shared });
    }
  }
  const [pairs, taken] = [new Map<Old, New>(), new Set<New>()];
  for (const { old, successor } of candidates.sort((a, b) => b.share - a.share || b.shared - a.shared)) {
    if (pairs.has(old) || taken.has(successor)) continue;
    pairs.set(old, successor);
    taken.add(successor);
  }
  return pairs;
}

/** From each table's name in one version to its other name in a later one. A row that changed its group is listed by itself. */
export function renamedTables(before: readonly Row[], after: readonly Row[]): Map<string, string> {
  const [olds, news] = [tablesOf(before), tablesOf(after)];
  const vanished = onlyIn(olds, news);
  const [lost, gained] = involvedRows(before, after);
  return new Map([
    ...absorbed(vanished, olds, new RowIndex(lost), new RowIndex(gained)),
    ...pairTables(vanished, onlyIn(news, olds), before),
    ...regrouped([...tablesOf(lost).keys()].filter(isGroup), olds, news),
  ]);
}

/** The tables whose names another has all gained, with their IDs, as when `ScopeNV` is promoted to `ScopeKHR`. */
function absorbed(vanished: Tables, olds: Tables, was: RowIndex, now: RowIndex): [string, string][] {
  const hasGained = (table: string, row: Row): boolean =>
    now.hasAt({ ...row, table }, row.catalogId) && was.named({ ...row, table }, row.catalogId).length === 0;
  const heirs = vanished.size > 0 ? [...olds.keys()].filter((table) => now.inTable(table).length > 0) : [];
  return [...vanished].flatMap(([table, rows]) => {
    const heir = heirs.find((other) => rows.every((row) => hasGained(other, row)));
    return heir === undefined ? [] : [[table, heir]];
  });
}

/** A new comment or blank line can split a group of constants. Each row goes by its name, and a removed one with the most. */
function regrouped(groups: readonly string[], olds: Tables, news: Tables): [string, string][] {
  if (groups.length === 0) return [];
  const homes = groupBy(
    [...news].flatMap(([table, rows]) => (isGroup(table) ? rows : [])),
    ({ catalogId }) => catalogId,
  );
  return groups.flatMap((table) => {
    const rows = olds.get(table) ?? [];
    const homeOf = ({ catalogId }: Row): string | undefined => {
      const namesakes = homes.get(catalogId);
      if (namesakes?.some((row) => row.table === table)) return table;
      // Two modules may each have a constant of one name.
      return namesakes?.find((row) => !olds.get(row.table)?.some((old) => old.catalogId === catalogId))?.table;
    };
    const parts = [...groupBy(rows, homeOf)].filter((part): part is [string, [Row]] => part[0] !== undefined);
    const [[most] = [table], ...others] = parts.sort(([, a], [, b]) => b.length - a.length);
    const strays = others.flatMap(([home, own]) => own.map((row): [string, string] => [strayKey(row), home]));
    return most === table ? strays : [[table, most], ...strays];
  });
}

function strayKey({ table, catalogId }: Row): string {
  return `${table}\n${catalogId}`;
}

/**
 * The same by their `former` rows, for the tables that those of `before` do not pair, or that were gone already. Any later
 * table might share a name such as `None` with one of those, so here it takes more than half of the larger one's names.
 */
export function returnedTables(
  former: readonly Row[],
  before: readonly Row[],
  after: readonly Row[],
): Map<string, string> {
  const [earlier, olds, news] = [tablesOf(former), tablesOf(before), tablesOf(after)];
  return pairTables(onlyIn(earlier, news), onlyIn(news, olds, earlier), before, Math.max);
}

/** A name that many of the `known` tables have, such as `sType` or `pNext`, does not tell one from another. */
function pairTables(gone: Tables, appeared: Tables, known: readonly Row[], measure = Math.min): Map<string, string> {
  if (gone.size === 0 || appeared.size === 0) return new Map();
  const uses = new Map([...gone.values(), ...appeared.values()].flat().map(({ catalogId }) => [catalogId, 0]));
  for (const { catalogId } of known) if (uses.has(catalogId)) uses.set(catalogId, (uses.get(catalogId) ?? 0) + 1);
  const isTelling = ({ catalogId }: Row): boolean => (uses.get(catalogId) ?? 0) < 3;
  const telling = (tables: Tables): Tables =>
    new Map([...tables].map(([table, own]) => [table, own.some(isTelling) ? own.filter(isTelling) : own]));
  return pairByRows(telling(gone), telling(appeared), measure);
}

function onlyIn(these: Tables, ...others: Tables[]): Tables {
  const found = new Map<string, readonly Row[]>();
  for (const [table, rows] of these) if (!others.some((those) => those.has(table))) found.set(table, rows);
  return found;
}

/** The rows, with some of their tables under other names. */
export function inTables(rows: readonly Row[], names: ReadonlyMap<string, string>): readonly Row[] {
  if (names.size === 0) return rows;
  return rows.map((row) => {
    const table = (isGroup(row.table) && names.get(strayKey(row))) || names.get(row.table);
    return table === undefined ? row : { ...row, table };
  });
}

/** The rows of one version, each in its table as another version names it. */
export function asIn(other: readonly Row[], rows: readonly Row[]): readonly Row[] {
  return inTables(rows, renamedTables(rows, other));
}
