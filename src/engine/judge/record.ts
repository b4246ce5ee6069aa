import type { TableNames } from "../ledger/account.js";
import { involvedRows } from "../ledger/diff.js";
import { bindingOf, isHeld, type Row } from "../ledger/model.js";
import { tablesOf } from "../ledger/row-index.js";
import type { Judged } from "./commit.js";
import type { Claim, History } from "./model.js";

/** What a commit of the published branch does to a ledger's rows. Tables are named as they are after it. */
export interface RowStep {
  /** The rows that differ, and those that share an ID or a name with one that does. */
  before: readonly Row[];
  after: readonly Row[];
  /** By table of those rows: how many it has afterwards. */
  sizes: ReadonlyMap<string, number>;
}

/** All that a verdict takes from one commit. It is plain data, so a commit that was judged once need not be read again. */
export interface CommitRecord {
  /** The faults that it makes. */
  claims: readonly Claim[];
  /** What its past calls the tables, if a claim turns on the other lines. */
  names?: TableNames;
  notes: readonly string[];
  givesOutIds: boolean;
  /** Off the published branch: each row that it gives an ID or a name, by `bindingOf`. */
  arrivals: readonly string[];
  /** On the published branch. */
  rows?: RowStep;
}

/** That of a commit which turns out to change nothing. */
export const NO_RECORD: CommitRecord = { claims: [], notes: [], givesOutIds: false, arrivals: [] };

export function recordOf(judged: Judged, claims: readonly Claim[], history: History, isOnMain: boolean): CommitRecord {
  const { changes, account, meanings } = judged;
  return {
    claims,
    names: claims.some(({ unlessGiven, ifShipped }) => unlessGiven ?? ifShipped) ? account.tableNames() : undefined,
    notes: meanings.notes,
    givesOutIds: changes.some(({ kind }) => kind === "added"),
    arrivals: isOnMain ? [] : changes.flatMap(({ after }) => (after ? bindingOf(after) : [])),
    rows: isOnMain ? rowStep(judged, history) : undefined,
  };
}

/** A ledger's timeline starts at its release. One that is still unreleased is shown as it has been designed. */
function rowStep({ past, account, rows, parsed, version }: Judged, { ledger }: History): RowStep | undefined {
  const isReleased = past.isReleased || version.isReleased;
  if ((parsed && !rows) || (ledger.released && !isReleased)) return undefined;
  const shown = past.isReleased || ledger.released ? account.rows : (past.latest ?? []);
  const wasDeleted = past.obstacles.some(({ rule }) => rule === "ledger/deleted");
  const [olds, news] = involvedRows(wasDeleted ? [] : shown, rows ?? []);
  const [before, after, tables] = [numbered(olds), numbered(news), tablesOf(rows ?? [])];
  const changed = [...tablesOf(before).keys(), ...tablesOf(after).keys()];
  return { before, after, sizes: new Map(changed.map((table) => [table, numbered(tables.get(table)).length])) };
}

/** The rows whose IDs are numbers. */
export function numbered(rows: readonly Row[] = []): readonly Row[] {
  return rows.some(isHeld) ? rows.filter((row) => !isHeld(row)) : rows;
}
