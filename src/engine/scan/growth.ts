// How a file's tables have changed, from a quick look at its newest versions. An audit is the judge of them; this only
// informs a guess.

import { unlessCannotCheck } from "../../core/errors.js";
import type { Problem } from "../../core/finding.js";
import { groupBy } from "../../core/group.js";
import { syntaxOf } from "../formats/index.js";
import type { Repository } from "../git/model.js";
import { findMoved } from "../history/moves.js";
import { revisionOf } from "../history/revision.js";
import { rowsIn } from "../judge/reading.js";
import { Account, highestOf } from "../ledger/account.js";
import { conductOf } from "../ledger/conduct.js";
import type { Change } from "../ledger/diff.js";
import type { ParsedLedger } from "../ledger/format.js";
import { isHeld, isPromised, type Ledger, mayCount, nameKey, type Row } from "../ledger/model.js";
import { tablesOf } from "../ledger/row-index.js";
import type { LedgerFile } from "../ledger/table.js";

export interface FileVersion {
  commit: string;
  path: string;
  blob: string;
}

/** What one commit did to one table, which is named as it is today. */
export interface TableStep {
  commit: string;
  table: string;
  /** The names that were given another ID. */
  moved: string[];
  /** Whether it gave an old ID to a new name. That is a break too, but says nothing against the rows that stay. */
  reuses: boolean;
  /** Whether it gained a row. A table that is new gains none. */
  adds: boolean;
  removes: boolean;
}

export interface Growth {
  /** Oldest first. */
  steps: TableStep[];
  /** As the policy's `counters` would list them. They are in no step. */
  counters: string[];
  versionsRead: number;
  /** Whether those are all that the file has had. */
  isWhole: boolean;
  /** Whether the clone lacks one of them. No gate could then read the file's past. */
  isLacking: boolean;
}

/** Each file's versions on the first-parent line, oldest first, since it last came to its path. */
export async function versionsOf(
  repository: Repository,
  tip: string,
  paths: readonly string[],
): Promise<Map<string, FileVersion[]>> {
  const found = new Map(paths.map((path) => [path, [] as FileVersion[]]));
  const commits = paths.length > 0 ? (await repository.firstParentChanges(tip, [], paths)).map(({ id }) => id) : [];
  for (const [n, files] of (await repository.filesAt(commits, paths)).entries()) {
    for (const [path, versions] of found) {
      const blob = files.get(path)?.id;
      if (!blob) versions.length = 0;
      else if (blob !== versions.at(-1)?.blob) versions.push({ commit: commits[n] as string, path, blob });
    }
  }
  return found;
}

/** The same versions, after those that the file had under earlier paths, until there are enough. */
export async function acrossMoves(
  repository: Repository,
  ledger: LedgerFile,
  versions: readonly FileVersion[],
  enough: number,
): Promise<readonly FileVersion[]> {
  const [first] = versions;
  const parent = first && versions.length < enough && (await repository.resolve(`${first.commit}^`));
  if (!parent) return versions;
  const { prefix: folder } = repository;
  const [holder, other] = [revisionOf(repository, first.commit), revisionOf(repository, parent)];
  const home = await findMoved(repository, { ledger, holder, other, home: { folder, path: first.path } });
  if (!home || !(home.folder + home.path).startsWith(folder)) return versions;
  const path = (home.folder + home.path).slice(folder.length);
  const earlier = (await versionsOf(repository, parent, [path])).get(path) ?? [];
  return [...(await acrossMoves(repository, ledger, earlier, enough - versions.length)), ...versions];
}

/** Reads the newest `most` versions. One that cannot be read is passed over. */
export async function growthOf(
  repository: Repository,
  file: LedgerFile,
  all: readonly FileVersion[],
  most: number,
): Promise<Growth> {
  const { read, isLacking } = await readVersions(repository, file, all.slice(-most));
  const counters = countersIn([...read.values()]);
  const isRow = (row: Row): boolean => !counters.includes(row.catalogId) && !counters.includes(nameKey(row));
  const steps: TableStep[] = [];
  let account: Account | undefined;
  for (const [commit, own] of read) {
    const rows = counters.length > 0 ? own.filter(isRow) : own;
    const facing = account?.facing(rows);
    const changes = facing?.changes(rows, conductOf(file)) ?? [];
    // With each change owed, putting it back is no move.
    account = facing?.after(rows, changes, new Map(changes.map((change) => [change, OWED]))) ?? Account.of(rows);
    for (const [table, inTable] of groupBy(changes, (change) => (change.after ?? change.before).table))
      steps.push({ commit, table, ...summary(inTable, facing?.hasTable(table) ?? false) });
  }
  const today = (step: TableStep): TableStep => ({ ...step, table: account?.nameOf(step.table) ?? step.table });
  return {
    steps: steps.map(today),
    counters,
    versionsRead: Math.min(most, all.length),
    isWhole: all.length <= most,
    isLacking,
  };
}

const OWED: Problem = { rule: "", message: "", help: "" };

function summary(changes: readonly Change[], isOld: boolean): Omit<TableStep, "commit" | "table"> {
  const moves = changes.filter(({ kind, isPayback }) => ["renumbered", "varied"].includes(kind) && !isPayback);
  return {
    moved: moves.flatMap(({ before }) => before?.catalogId ?? []),
    reuses: changes.some(({ kind }) => kind === "reused"),
    adds: isOld && changes.some(({ kind }) => kind === "added"),
    removes: changes.some(({ kind }) => kind === "removed"),
  };
}

/** By commit. What a version includes is not read, so a value from another file is held by its text in all of them. */
async function readVersions(
  repository: Repository,
  file: LedgerFile,
  versions: readonly FileVersion[],
): Promise<{ read: Map<string, readonly Row[]>; isLacking: boolean }> {
  const fetch = (version?: FileVersion) => version && repository.readBlob(version.blob).catch(unlessCannotCheck);
  const read = new Map<string, readonly Row[]>();
  let isLacking = false;
  let [known, next]: [Ledger | undefined, ReturnType<typeof fetch>] = [undefined, fetch(versions[0])];
  for (const [n, { commit }] of versions.entries()) {
    const bytes = await next;
    next = fetch(versions[n + 1]);
    isLacking ||= !bytes;
    const parsed: ParsedLedger | undefined = bytes && syntaxOf(file).parse(bytes, file.path, known);
    known = parsed?.ledger ?? known;
    const rows = rowsIn(parsed);
    if (rows) read.set(commit, rows);
  }
  return { read, isLacking };
}

/** The rows that are named like counters, have moved twice or more, and have each time stayed above all others in their tables. */
export function countersIn(versions: readonly (readonly Row[])[]): string[] {
  const sightings: { row: Row; isTop: boolean }[] = [];
  for (const rows of spread(versions)) {
    for (const own of tablesOf(rows.filter((row) => isPromised(row) && !isHeld(row))).values()) {
      const top = highestOf(own)?.abiId;
      for (const row of own) if (mayCount(row.catalogId)) sightings.push({ row, isTop: row.abiId === top });
    }
  }
  const lives = [...groupBy(sightings, ({ row }) => nameKey(row)).values()];
  const isCounter = (life: typeof sightings): boolean =>
    life.every(({ isTop }) => isTop) && new Set(life.map(({ row }) => row.abiId)).size > 2;
  const others = new Set(lives.filter((life) => !isCounter(life)).map(([{ row }]) => row.catalogId));
  return lives.filter(isCounter).map(([{ row }]) => (others.has(row.catalogId) ? nameKey(row) : row.catalogId));
}

const SAMPLES = 8;

/** A few that are far apart. A counter has another value in most versions, so these show it. */
export function spread<Version>(versions: readonly Version[]): Version[] {
  const picks = new Set(
    Array.from({ length: SAMPLES }, (_, n) => Math.round((n * (versions.length - 1)) / (SAMPLES - 1))),
  );
  return versions.filter((_, n) => picks.has(n));
}

/** How many versions of a file can be read for about as much work as `bytes` of C take. JSON is read ten times as fast. */
export function versionsWithin(bytes: number, size: number, { spec }: LedgerFile): number {
  return Math.max(1, Math.floor(bytes / (size * (spec?.format === "json" ? 0.1 : 1))));
}
