import { memoize } from "../../core/memo.js";
import { isPromised, namesOf, OTHER_IDS, type Row, sameFields, sameRow, sharesName } from "./model.js";
import { RowIndex, type Tables, tablesOf } from "./row-index.js";

export interface RowPair<Of extends Row = Row> {
  before: Of;
  after: Of;
}

/** One thing that happened to a row. A row can have several, as when it is renamed and retired at once. */
export type Change = { owed?: Row; isPayback?: boolean } & (
  | { kind: "added"; before?: undefined; after: Row }
  | { kind: "removed" | "vanished"; before: Row; after?: undefined }
  | PairChange
);

export interface PairChange extends RowPair {
  /** `Conduct` says what each means. The last four take an `Account` or a history to tell. */
  kind:
    | ("renumbered" | "varied" | "renamed" | "aliased" | "redefined" | "retired" | "revived" | "unguarded")
    | ("reused" | "returned" | "reverted" | "merged");
  /** The name that moved or came back, or those that were lost. */
  names?: readonly string[];
}

/** What says that two rows are one, where their IDs and their names point different ways. */
export type KnownBy = "id" | "name";

/**
 * How two versions differ. From `A = 1, B = 2` to `B = 1`:
 * - by name, A was removed and B was renumbered;
 * - by ID, 1 was renamed and 2 was removed.
 */
export function diffRows(before: readonly Row[], after: readonly Row[], knownBy: KnownBy): Change[] {
  const [olds, news] = involvedRows(before, after);
  if (olds.length === 0) return news.map((row) => ({ kind: "added", after: row }));
  const [was, now] = [new RowIndex(olds), new RowIndex(news)];
  const moves = new Map(olds.map((old) => [old, movesOf(old, was, now, knownBy)]));
  const claimed = new Set([...moves.values()].flat().map((move) => move.after));
  const isStranger = (row: Row): boolean => !claimed.has(row) && !was.at(row).some((old) => sharesName(old, row));

  const changes: Change[] = [];
  const heirs = new Set(claimed);
  for (const [old, moved] of moves) {
    const here = now.at(old);
    const namesake = here.find((row) => row.catalogId === old.catalogId) ?? here.find((row) => sharesName(row, old));
    const heir = namesake ?? moved[0]?.after ?? here.find(isStranger);
    const isKept = (name: string): boolean =>
      now.hasAt(old, name) || (moved.length > 0 && now.named(old, name).length > 0);
    if (heir) heirs.add(heir);
    changes.push(...moved, ...changesOf(old, heir, isKept));
  }
  const added = news.filter((row) => !heirs.has(row) && !namesOf(row).every((name) => was.hasAt(row, name)));
  return [...changes, ...added.map((row): Change => ({ kind: "added", after: row }))];
}

/** Where a row's names have gone, if not to its ID. A row that moved with its aliases is told of once. */
function movesOf(before: Row, was: RowIndex, now: RowIndex, knownBy: KnownBy): PairChange[] {
  const moves: PairChange[] = [];
  for (const name of namesOf(before).filter((own) => !now.hasAt(before, own))) {
    const after = now.named(before, name).find((row) => !was.hasAt(row, name));
    if (!after || moves.some((move) => move.after === after)) continue;
    const isUnopposed = now.at(before).length + was.at(after).length === 0;
    if (knownBy === "name" || isUnopposed) moves.push({ kind: "renumbered", before, after, names: [name] });
  }
  return moves;
}

function changesOf(before: Row, after: Row | undefined, isKept: (name: string) => boolean): Change[] {
  if (!after) return [{ kind: "removed", before }];
  const changes: Change[] = [];
  const note = (kind: PairChange["kind"], names?: string[]) => changes.push({ kind, before, after, names });
  const lost = namesOf(before).filter((name) => !isKept(name));
  if (lost.length > 0) note("renamed", lost);
  else if (gainedNames({ before, after }).length > 0 || before.catalogId !== after.catalogId) note("aliased");
  if (after.status === "placeholder" && lost.length > 0) return changes;
  if (!sameFields(before, after)) note(hasNewOtherId(before, after) ? "varied" : "redefined");
  if (isPromised(before) && before.status !== after.status)
    note(after.status === "tombstone" ? "retired" : after.status === "active" ? "revived" : "unguarded");
  return changes;
}

/** Whether a row that kept its ID has, in another build, one that it had in none. */
function hasNewOtherId(before: Row, after: Row): boolean {
  const [had, has] = [before, after].map(({ abiId, fields }) => [abiId, ...(fields[OTHER_IDS]?.split(", ") ?? [])]) as [
    string[],
    string[],
  ];
  return before.abiId === after.abiId && has.some((id) => !had.includes(id));
}

export function gainedNames({ before, after }: { before?: Row; after: Row }): string[] {
  const known = before ? namesOf(before) : [];
  return namesOf(after).filter((name) => !known.includes(name));
}

/**
 * Of two versions, the rows that differ, and those that share an ID or a name with one that does. Most versions only
 * add a few rows, and the others take no part in any verdict.
 */
export function involvedRows(before: readonly Row[], after: readonly Row[]): readonly [readonly Row[], readonly Row[]] {
  return before.length === 0 ? [before, after] : involvement(after)(before);
}

const involvement = memoize((after: readonly Row[]) =>
  memoize((before: readonly Row[]): [Row[], Row[]] => {
    const [olds, news] = [tablesOf(before), tablesOf(after)];
    const tests = new Map<string, (row: Row) => boolean>();
    for (const table of olds.keys()) if (!news.has(table)) tests.set(table, () => true);
    for (const [table, rows] of news) {
      const changed = differing(olds.get(table) ?? [], rows);
      if (changed.length > 0) tests.set(table, touching(changed));
    }
    const among = (tables: Tables): Row[] => {
      const found: Row[] = [];
      for (const [table, rows] of tables) {
        const isInvolved = tests.get(table);
        if (isInvolved) for (const row of rows) if (isInvolved(row)) found.push(row);
      }
      return found;
    };
    return [among(olds), among(news)];
  }),
);

/** Tells the rows that share an ID or a name with one of these. It is asked of every row of a table, and builds nothing. */
function touching(rows: readonly Row[]): (row: Row) => boolean {
  const ids = new Set(rows.map(({ abiId }) => abiId));
  const names = new Set(
    rows.flatMap(({ catalogId, aliases, operationKey }) => [catalogId, ...aliases, operationKey ?? catalogId]),
  );
  const isNamed = (name: string): boolean => names.has(name);
  return ({ abiId, catalogId, aliases, operationKey }) =>
    ids.has(abiId) || isNamed(operationKey ?? catalogId) || isNamed(catalogId) || aliases.some(isNamed);
}

/** The rows that only one of two versions of a table has. */
function differing(olds: readonly Row[], news: readonly Row[]): readonly Row[] {
  const shared = leadingEqual(olds, news);
  if (shared === olds.length) return news.slice(shared);
  let end = 0;
  while (
    shared + end < Math.min(olds.length, news.length) &&
    sameRow(olds.at(-1 - end) as Row, news.at(-1 - end) as Row)
  )
    end++;
  // A reader gives an earlier version's own object for a row that has not changed.
  const onlyIn = (these: Row[], those: Set<Row>): Row[] => these.filter((row) => !those.has(row));
  const [lost, gained] = [olds.slice(shared, olds.length - end), news.slice(shared, news.length - end)];
  return onlyIn(lost, new Set(gained)).concat(onlyIn(gained, new Set(lost)));
}

function leadingEqual(a: readonly Row[], b: readonly Row[]): number {
  const most = Math.min(a.length, b.length);
  let count = 0;
  while (count < most && (a[count] === b[count] || sameRow(a[count] as Row, b[count] as Row))) count++;
  return count;
}

/** How many leading rows two versions share. Several rules ask it of the same two. */
export function sharedPrefix(a: readonly Row[], b: readonly Row[]): number {
  return prefixes(a)(b);
}

const prefixes = memoize((a: readonly Row[]) => memoize((b: readonly Row[]) => leadingEqual(a, b)));

/** The parts of a row that differ, by their names in its file. */
export function changedFields({ before, after }: RowPair): { field: string; before: string; after: string }[] {
  const partsOf = (row: Row): Record<string, string | undefined> => ({
    [row.table ? "name" : "catalog_id"]: row.catalogId,
    operation_key: row.operationKey,
    aliases: row.aliases.join(", "),
    ...row.fields,
  });
  const [olds, news] = [partsOf(before), partsOf(after)];
  return Object.keys({ ...olds, ...news })
    .map((field) => ({ field, before: olds[field] ?? "", after: news[field] ?? "" }))
    .filter((change) => change.before !== change.after);
}

/** How rows differ. A row can be both changed and retired, or both changed and revived. */
export interface RowChanges {
  added: Row[];
  removed: Row[];
  /** A name, a field or the ID differs. Our own format knows a row by its ID, so there a new ID is a new row. */
  changed: RowPair[];
  /** A name stands under another ID. */
  renumbered: RowPair[];
  retired: RowPair[];
  revived: RowPair[];
}

/** Sorts changes into the lists that a caller sees. */
export function listChanges(changes: readonly Change[], knownBy: KnownBy): RowChanges {
  const pairs = (...kinds: Change["kind"][]): RowPair[] => {
    const own = changes.filter((change): change is PairChange => kinds.includes(change.kind));
    return [...new Map(own.map(({ before, after }) => [before, { before, after }])).values()];
  };
  const renumbered = pairs("renumbered");
  const moved = knownBy === "id" ? renumbered : [];
  const movedRows = new Set(moved.map(({ before }) => before));
  return {
    added: [...changes.flatMap(({ before, after }) => (before ? [] : after)), ...moved.map(({ after }) => after)],
    removed: [...changes.flatMap(({ before, after }) => (after ? [] : before)), ...movedRows],
    changed: pairs("renumbered", "varied", "renamed", "aliased", "redefined", "unguarded").filter(
      ({ before }) => !movedRows.has(before),
    ),
    renumbered,
    retired: pairs("retired"),
    revived: pairs("revived"),
  };
}
