import { compareAbiIds } from "../ledger/abi-id.js";
import type { Account } from "../ledger/account.js";
import type { Conduct } from "../ledger/conduct.js";
import { involvedRows } from "../ledger/diff.js";
import { type ParsedLedger, readablePart } from "../ledger/format.js";
import { isPromised, namesOf, type Row, sharesName } from "../ledger/model.js";
import { asIn, inTables, renamedTables } from "../ledger/pairing.js";
import { RowIndex, tablesOf } from "../ledger/row-index.js";
import { ownListing, type Version } from "./model.js";
import type { Past } from "./past.js";

/** One version of a ledger, ready to be held against its past. */
export interface Reading {
  /** `undefined` if there is no such file. */
  parsed: ParsedLedger | undefined;
  /** The past's, with its tables named as here. */
  account: Account;
  /** The rows that it would publish; `undefined` if it cannot be read. */
  rows: readonly Row[] | undefined;
  /** The same, as the published policy sees them. */
  judged: readonly Row[] | undefined;
}

/** A commit's own policy says how its file is read. One that changes that is also read by the policy before it. */
export async function readVersion(
  past: Past,
  version: Pick<Version, "listing" | "read">,
  conduct: Conduct,
): Promise<Reading> {
  if (version.listing === "unlisted" && past.listing && conduct.rules.unguarded) {
    const parsed = past.account.rows.length > 0 ? await version.read(past.listing) : undefined;
    const olds = rowsIn(parsed) ?? [];
    const account = past.account.facing(olds);
    const judged = leavingRows(account, olds, []);
    return { parsed: { ledger: readablePart(parsed), faults: [] }, account, rows: [], judged };
  }
  const listing = ownListing(version) ?? past.listing;
  const own = readingOf(await version.read(listing), past.account, conduct);
  if (!own.rows || own.account.rows.length === 0 || listing?.spec === past.listing?.spec) return own;

  const parsed = await version.read(past.listing);
  const olds = asIn(own.rows, readingOf(parsed, past.account, conduct).rows ?? []);
  const leaving = leavingRows(own.account, olds, own.rows, own.parsed?.counters);
  // What no policy had listed was never under the guard, and cannot leave it.
  const left = past.listing ? leaving : olds.filter((row) => leaving.some((other) => sharesName(other, row)));
  return { ...own, judged: [...withFieldsOf(olds, own.rows, past.listing && own.account), ...left] };
}

/** What counts of a file, whichever policy read it. */
export function readingOf(parsed: ParsedLedger | undefined, past: Account, { knownBy }: Conduct): Reading {
  let rows = withPublished(rowsIn(parsed), parsed?.guessed, past);
  const account = rows ? past.facing(rows) : past;
  if (rows?.some(({ reserves }) => reserves)) rows = [...rows, ...retiredBy(rows, account)];
  const unread = parsed?.partial?.unread;
  if (rows && unread) {
    // A row that could not be read is not taken for removed.
    const read = new RowIndex(rows);
    const isUnread = (row: Row): boolean =>
      [row.catalogId, row.operationKey, knownBy === "id" && row.abiId].some((name) => name && unread.has(name));
    rows = [...rows, ...account.rows.filter((row) => isUnread(row) && read.named(row, row.catalogId).length === 0)];
  }
  if (rows && knownBy === "id") rows = withoutCopies(account.rows, rows);
  return { parsed, account, rows, judged: rows };
}

/** No guess takes a published row out of the guard unseen. */
function withPublished(
  rows: readonly Row[] | undefined,
  guessed: readonly Row[] = [],
  past: Account,
): readonly Row[] | undefined {
  if (!rows || guessed.length === 0) return rows;
  const names = new Set(guessed.map(({ catalogId }) => catalogId));
  const isGuessed = (name: string): boolean => names.has(name);
  const [olds] = involvedRows(past.rows, rows);
  const published = olds.filter((row) => isGuessed(row.catalogId) || row.aliases.some(isGuessed)).filter(isPromised);
  if (published.length === 0) return rows;
  const now = new RowIndex(guessed);
  const staysInItsTable = (row: Row): boolean => namesOf(row).some((name) => now.named(row, name).length > 0);
  const renamed = published.every(staysInItsTable) ? new Map() : renamedTables(past.rows, [...rows, ...guessed]);
  const asPublished = new RowIndex(inTables(published, renamed));
  return [...rows, ...guessed.filter((row) => asPublished.named(row, row.catalogId).length > 0)];
}

/** The published rows and ranges that a version has dropped, and whose IDs it reserves. They stay, as tombstones. */
function retiredBy(rows: readonly Row[], account: Account): Row[] {
  const [present, ranges] = [
    new RowIndex(rows),
    tablesOf(rows.filter((row) => row.reserves && row.status === "tombstone")),
  ];
  const isReserved = ({ table, abiId, reserves: [first, last] = [Number(abiId), Number(abiId)] }: Row): boolean => {
    let next = first;
    const own = (ranges.get(table) ?? []).map(({ reserves = [0, 0] }) => reserves).sort(([a], [b]) => a - b);
    for (const [from, to] of own) if (from <= next && next <= to) next = to + 1;
    return next > last;
  };
  return account.rows
    .filter(
      (row) =>
        ranges.has(row.table) &&
        isReserved(row) &&
        present.at(row).length + present.named(row, row.catalogId).length === 0,
    )
    .map((row) => (row.status === "tombstone" ? row : { ...row, status: "tombstone" }));
}

/** The rows that could be read, and those that are held by their text. */
export function rowsIn(parsed: ParsedLedger | undefined): readonly Row[] | undefined {
  const { ledger, held } = parsed?.partial ?? {};
  return ledger && held ? [...ledger.rows, ...held] : readablePart(parsed)?.rows;
}

/** Where a row is known by its ID, a second one with that ID is no row. The one that has the published name is. */
function withoutCopies(published: readonly Row[], rows: readonly Row[]): readonly Row[] {
  const [olds, news] = involvedRows(published, rows);
  if (news.every((row, n) => n === 0 || compareAbiIds((news[n - 1] as Row).abiId, row.abiId) < 0)) return rows;
  const [was, now] = [new RowIndex(olds), new RowIndex(news)];
  const isOriginal = (row: Row): boolean =>
    row === (now.at(row).find((own) => was.hasAt(own, own.catalogId)) ?? now.at(row)[0] ?? row);
  return rows.filter(isOriginal);
}

/**
 * The published rows that the old description still finds and the new one does not, as rows that promise nothing. A
 * counter that is last in its table only holds a place, so its ID is free again.
 */
function leavingRows(
  account: Account,
  olds: readonly Row[],
  rows: readonly Row[],
  counters?: ReadonlySet<string>,
): Row[] {
  const [published, kept, tables] = [new RowIndex(account.rows.filter(isPromised)), new RowIndex(rows), tablesOf(olds)];
  const isIn = (index: RowIndex, row: Row): boolean => namesOf(row).some((name) => index.named(row, name).length > 0);
  return olds
    .filter((row) => !isIn(kept, row) && (isIn(published, row) || published.at(row).length > 0))
    .map((row) => {
      const isLastCounter = counters?.has(`${row.table}/${row.catalogId}`) && tables.get(row.table)?.at(-1) === row;
      return { ...row, status: isLastCounter ? "placeholder" : "provisional" };
    });
}

/**
 * A field that is newly pinned has not changed. One that is no longer pinned has, if it was `guarded`: to nothing, or to
 * the value that it takes in the same step.
 */
function withFieldsOf(olds: readonly Row[], rows: readonly Row[], guarded: Account | undefined): Row[] {
  const [was, published] = [new RowIndex(olds), new RowIndex(guarded?.rows ?? [])];
  return rows.map((row) => {
    const [old, given] = [was, published].map((index) => index.at(row).find((other) => sharesName(other, row)));
    if (!old || !guarded) return old ?? row;
    const kept = Object.entries(old.fields).filter(
      ([name, value]) => name in row.fields || (given && value !== given.fields[name]),
    );
    return { ...row, fields: Object.fromEntries(kept) };
  });
}
