import { groupBy } from "../../core/group.js";
import { sameRow } from "./diff.js";
import type { Row } from "./model.js";
import { namesOf, type TableRow, tablesOf } from "./table.js";

/** A name that stands under another ID. It is the row's own, or one of its aliases. */
export interface Renumbering {
  name: string;
  before: TableRow;
  after: TableRow;
}

/** How two versions of a file's tables differ. Placeholders have no name to keep, and provisional rows promise nothing. */
export interface TableChanges {
  renumbered: Renumbering[];
  /** Names that went back to an ID from which they had been moved. */
  repaired: Renumbering[];
  /** Rows whose ID and names are all gone. */
  removed: TableRow[];
  /** IDs that lost a name, or became placeholders. */
  renamed: { before: TableRow; after: TableRow; lost: string[] }[];
  fieldsChanged: { before: TableRow; after: TableRow }[];
  /** Rows with an ID that no row had before, and with no name that moved there. */
  added: TableRow[];
  /** Every row that has a name which its ID lacked before. */
  arrived: TableRow[];
  /** The IDs that no longer name anything. */
  vacated: { table: string; id: string; names: string[] }[];
  /** From the old name of a table to its new one. */
  renamedTables: Map<string, string>;
}

/** One table's rows, but for its placeholders. */
export class TableIndex {
  readonly byId: ReadonlyMap<string, readonly TableRow[]>;
  readonly byName = new Map<string, TableRow[]>();

  constructor(readonly all: readonly TableRow[]) {
    const rows = all.filter(({ standing }) => standing !== "placeholder");
    this.byId = groupBy(rows, ({ abiId }) => abiId);
    for (const row of rows) {
      for (const name of namesOf(row)) this.byName.set(name, [...(this.byName.get(name) ?? []), row]);
    }
  }

  namesAt(id: string): string[] {
    return this.byId.get(id)?.flatMap(namesOf) ?? [];
  }
}

/** `formerIds` tells a repair from a new renumbering. */
export function compareTables(
  before: readonly Row[],
  after: readonly Row[],
  formerIds: (table: string, name: string) => readonly string[] = () => [],
): TableChanges {
  const [olds, news] = [tablesOf(before), new Map(tablesOf(after))];
  const renamedTables = findRenamedTables(olds, news);
  const changes: TableChanges = {
    renumbered: [],
    repaired: [],
    removed: [],
    renamed: [],
    fieldsChanged: [],
    added: [],
    arrived: [],
    vacated: [],
    renamedTables,
  };
  for (const [table, rows] of olds) {
    const name = renamedTables.get(table) ?? table;
    const now = news.get(name) ?? [];
    news.delete(name);
    if (isUnchanged(rows, now)) continue;
    const isInvolved = involvement(rows, now);
    const old = new TableIndex(rows.filter(isInvolved));
    const current = new TableIndex(now.filter(isInvolved));
    compareTable(old, current, name, (row) => formerIds(table, row), changes);
  }
  for (const [table, rows] of news) compareTable(new TableIndex([]), new TableIndex(rows), table, () => [], changes);
  return changes;
}

function isUnchanged(before: readonly TableRow[], after: readonly TableRow[]): boolean {
  const same = (old: TableRow, now: TableRow): boolean =>
    old === now || (sameRow(old, now) && old.standing === now.standing && old.aliases.join() === now.aliases.join());
  return before.length === after.length && before.every((old, n) => same(old, after[n] as TableRow));
}

/** Versions share the objects of their unchanged rows. One of those matters only if it has a changed row's ID or name. */
function involvement(before: readonly TableRow[], after: readonly TableRow[]): (row: TableRow) => boolean {
  let start = 0;
  while (start < before.length && before[start] === after[start]) start++;
  const [olds, news] = [new Set(before.slice(start)), new Set(after.slice(start))];
  const changed = [...[...olds].filter((row) => !news.has(row)), ...[...news].filter((row) => !olds.has(row))];
  const [ids, names] = [new Set(changed.map(({ abiId }) => abiId)), new Set(changed.flatMap(namesOf))];
  return ({ abiId, catalogId, aliases }) =>
    ids.has(abiId) || names.has(catalogId) || aliases.some((alias) => names.has(alias));
}

/** A table that went while another came with most of its names is that table, or a new name would free all its IDs. */
export function findRenamedTables(
  olds: ReadonlyMap<string, TableRow[]>,
  news: ReadonlyMap<string, TableRow[]>,
): Map<string, string> {
  const renamed = new Map<string, string>();
  const fresh = new Map([...news].filter(([table]) => !olds.has(table)));
  for (const [table, rows] of olds) {
    if (news.has(table)) continue;
    const names = new Set(rows.map(({ catalogId }) => catalogId));
    const hasMostNames = (now: readonly TableRow[]): boolean =>
      now.filter(({ catalogId }) => names.has(catalogId)).length > names.size / 2;
    const [successor] = [...fresh].find(([, now]) => hasMostNames(now)) ?? [];
    if (successor === undefined) continue;
    renamed.set(table, successor);
    fresh.delete(successor);
  }
  return renamed;
}

function compareTable(
  old: TableIndex,
  now: TableIndex,
  table: string,
  formerIds: (name: string) => readonly string[],
  changes: TableChanges,
): void {
  const moved = followNames(old, now, formerIds, changes);
  followIds(old, now, table, moved, changes);
  findArrivals(old, now, moved, changes);
}

/** Records each old name that now has another ID, and gives the rows to which those names went. */
function followNames(
  old: TableIndex,
  now: TableIndex,
  formerIds: (name: string) => readonly string[],
  changes: TableChanges,
): Set<TableRow> {
  const moved = new Set<TableRow>();
  for (const [name, rows] of old.byName) {
    const current = now.byName.get(name) ?? [];
    const before = rows.find(({ abiId }) => !current.some((row) => row.abiId === abiId));
    const after = current.find(({ abiId }) => !rows.some((row) => row.abiId === abiId));
    // A row that moved with its aliases is recorded once.
    if (!before || !after || before.standing === "provisional" || moved.has(after)) continue;
    const isRepair = formerIds(name).includes(after.abiId);
    changes[isRepair ? "repaired" : "renumbered"].push({ name, before, after });
    moved.add(after);
  }
  return moved;
}

/** Records what became of each old ID. */
function followIds(
  old: TableIndex,
  now: TableIndex,
  table: string,
  moved: ReadonlySet<TableRow>,
  changes: TableChanges,
): void {
  for (const [id, rows] of old.byId) {
    const promised = rows.filter(({ standing }) => standing !== "provisional");
    const [before] = promised;
    if (!before) continue;
    const names = promised.flatMap(namesOf);
    const staying = now.byId.get(id)?.filter((row) => !moved.has(row)) ?? [];
    const lost = names.filter((name) => !now.byName.has(name));
    const successor = staying[0] ?? now.all.find((row) => row.abiId === id && row.standing === "placeholder");
    if (!now.byId.has(id)) changes.vacated.push({ table, id, names });
    if (lost.length > 0 && successor) changes.renamed.push({ before, after: successor, lost });
    else if (lost.length === names.length) changes.removed.push({ ...before, table });
    for (const row of promised) {
      const after = staying.find((candidate) => namesOf(candidate).includes(row.catalogId));
      if (after && pinnedFields(row).join("\n") !== pinnedFields(after).join("\n"))
        changes.fieldsChanged.push({ before: row, after });
    }
  }
}

function findArrivals(old: TableIndex, now: TableIndex, moved: ReadonlySet<TableRow>, changes: TableChanges): void {
  for (const row of now.all) {
    const earlier = old.namesAt(row.abiId);
    if (namesOf(row).every((name) => earlier.includes(name))) continue;
    changes.arrived.push(row);
    if (earlier.length === 0 && !moved.has(row) && row.standing !== "placeholder") changes.added.push(row);
  }
}

/** Becoming provisional takes a promise back, so it counts as a change. */
export function pinnedFields({ signature, standing }: TableRow): readonly string[] {
  return standing === "provisional" ? [...signature.arguments, "provisional"] : signature.arguments;
}
