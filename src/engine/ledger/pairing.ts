import { groupBy } from "../../core/group.js";
import { namesOf, type Row } from "./model.js";

/**
 * Pairs what vanished with what appeared, be they tables or files. Two are the same if they share more than half of the
 * smaller one's names, and the likest are paired first. Otherwise a new name would free all the IDs.
 */
export function pairByRows<Old, New>(
  vanished: ReadonlyMap<Old, readonly Row[]>,
  appeared: ReadonlyMap<New, readonly Row[]>,
): Map<Old, New> {
  const candidates: { old: Old; successor: New; share: number; shared: number }[] = [];
  for (const [old, olds] of vanished) {
    const names = new Set(olds.flatMap(namesOf));
    for (const [successor, news] of appeared) {
      const shared = news.filter((row) => namesOf(row).some((name) => names.has(name))).length;
      const share = shared / Math.min(olds.length, news.length);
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

/** From each table's name in one version to its other name in a later one. */
export function renamedTables(before: readonly Row[], after: readonly Row[]): Map<string, string> {
  const [olds, news] = [tablesOf(before), tablesOf(after)];
  const onlyIn = (these: typeof olds, those: typeof olds) => new Map([...these].filter(([table]) => !those.has(table)));
  return pairByRows(onlyIn(olds, news), onlyIn(news, olds));
}

/** The rows, with some of their tables under other names. */
export function inTables(rows: readonly Row[], names: ReadonlyMap<string, string>): readonly Row[] {
  return names.size === 0 ? rows : rows.map((row) => ({ ...row, table: names.get(row.table) ?? row.table }));
}

/** The rows of one version, each in its table as another version names it. */
export function asIn(other: readonly Row[], rows: readonly Row[]): readonly Row[] {
  return inTables(rows, renamedTables(rows, other));
}
