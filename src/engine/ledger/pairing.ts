import { groupBy } from "../../core/group.js";
import { isGroup, namesOf, type Row } from "./model.js";
import { RowIndex } from "./row-index.js";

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
  for (const [old, olds] of vanished) {
    const names = new Set(olds.flatMap(namesOf));
    for (const [successor, news] of appeared) {
      const shared = news.filter((row) => namesOf(row).some((name) => names.has(name))).length;
      const share = shared / measure(olds.length, news.length);
      if (share > 1 / 2) candidates.push({ old, successor, share, shared });
    }
  }
  const pairs = new Map<Old, New>();
  for (const { old, successor } of candidates.sort((a, b) => b.share - a.share || b.shared - a.shared)) {
    if (!pairs.has(old) && ![...pairs.values()].includes(successor)) pairs.set(old, successor);
  }
  return pairs;
}

export function tablesOf(rows: readonly Row[]): Map<string, Row[]> {
  return groupBy(rows, ({ table }) => table);
}

/** From each table's name in one version to its other name in a later one. A row that changed its group is listed by itself. */
export function renamedTables(before: readonly Row[], after: readonly Row[]): Map<string, string> {
  const [olds, news] = [tablesOf(before), tablesOf(after)];
  const vanished = onlyIn(olds, news);
  const telling = withoutCommonNames(vanished.size > 0 ? before : []);
  return new Map([
    ...absorbed(vanished, olds, after),
    ...pairByRows(telling(vanished), telling(onlyIn(news, olds))),
    ...regrouped(olds, news),
  ]);
}

/** The tables whose names another has all gained, with their IDs, as when `ScopeNV` is promoted to `ScopeKHR`. */
function absorbed(vanished: Map<string, Row[]>, olds: Map<string, Row[]>, after: readonly Row[]): [string, string][] {
  const now = new RowIndex(after);
  return [...vanished].flatMap(([table, rows]) => {
    const hasGained = (heir: string, { abiId, catalogId }: Row): boolean =>
      now.inTable(heir).some((row) => row.abiId === abiId && namesOf(row).includes(catalogId)) &&
      !olds.get(heir)?.some((row) => namesOf(row).includes(catalogId));
    const heir = [...olds.keys()].find((other) => rows.every((row) => hasGained(other, row)));
    return heir === undefined ? [] : [[table, heir]];
  });
}

/** A new comment or blank line can split a group of constants. Each row goes by its name, and a removed one with the most. */
function regrouped(olds: Map<string, Row[]>, news: Map<string, Row[]>): [string, string][] {
  const groups = (tables: Map<string, Row[]>): [string, Row[]][] => [...tables].filter(([table]) => isGroup(table));
  const homes = groupBy(
    groups(news).flatMap(([, rows]) => rows),
    ({ catalogId }) => catalogId,
  );
  return groups(olds).flatMap(([table, rows]) => {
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
 * The same for tables that were gone `before` already, of which only `former` rows are left. Any later table might share
 * a name such as `None` with one of those, so here it takes more than half of the larger one's names.
 */
export function returnedTables(
  former: readonly Row[],
  before: readonly Row[],
  after: readonly Row[],
): Map<string, string> {
  const gone = onlyIn(tablesOf(former), tablesOf(before));
  if (gone.size === 0) return new Map();
  const [news, known] = [tablesOf(after), tablesOf([...former, ...before])];
  const appeared = onlyIn(news, known);
  if (appeared.size === 0) return new Map();
  const telling = withoutCommonNames(before);
  return pairByRows(telling(onlyIn(gone, news)), telling(appeared), Math.max);
}

/** A name that many tables have, such as `sType` or `pNext`, does not tell one from another. */
function withoutCommonNames(rows: readonly Row[]): (tables: Map<string, Row[]>) => Map<string, Row[]> {
  const namesakes = groupBy(rows, ({ catalogId }) => catalogId);
  const isTelling = ({ catalogId }: Row): boolean => (namesakes.get(catalogId)?.length ?? 0) < 3;
  return (tables) =>
    new Map([...tables].map(([table, own]) => [table, own.some(isTelling) ? own.filter(isTelling) : own]));
}

function onlyIn(these: Map<string, Row[]>, those: Map<string, Row[]>): Map<string, Row[]> {
  return new Map([...these].filter(([table]) => !those.has(table)));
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
