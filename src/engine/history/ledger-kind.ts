import { once } from "../../core/memo.js";
import { sameIdentity } from "../ledger/diff.js";
import type { LedgerFile } from "../ledger/formats/index.js";
import { describeRow, describeSignature, type Ledger, type Row } from "../ledger/model.js";
import { namesOf, placeKey, type TableRow } from "../ledger/table.js";
import { compareTables } from "../ledger/table-changes.js";
import { historyOf, type PublishedTables, TableHistory } from "../ledger/table-history.js";
import { asPublished } from "../ledger/table-names.js";
import { ledgerRules } from "../policy/rules/ledger/index.js";
import { type JudgedLedger, publishedAfter } from "../policy/rules/ledger/judge.js";
import type { LedgerRules } from "../policy/rules/ledger/step.js";
import { tableRules } from "../policy/rules/table/index.js";

/** What publishing means for one kind of ledger. The walk is the same for all. */
export interface LedgerKind {
  rules: LedgerRules;
  /** What is published once a version has landed. A change that `isAgreed` had its waiver beforehand. */
  publishedAfter(judged: JudgedLedger, isAgreed: (row: Row) => boolean): Ledger | undefined;
  /** The rows that a branch must keep, of all that were `given`, where its merge bases have these. */
  met(given: Ledger, bases: readonly Ledger[], hasStrayed: (row: Row) => boolean): Ledger | undefined;
  /** Whether a release's row is at odds with one that was given out under the same ID or the same name. */
  disagrees(row: Row, given: Row, published: Ledger | undefined): boolean;
  /** A row in full, for a waiver. */
  spell(row: Row): string;
}

export function kindOf({ spec }: LedgerFile): LedgerKind {
  return spec ? tables : abiLedger;
}

/** Our own ledgers only grow: each row stays as it was first published. */
const abiLedger: LedgerKind = {
  rules: ledgerRules,
  publishedAfter,
  disagrees: (row, given) => given.abiId !== row.abiId || !sameIdentity(given, row),
  spell: (row) => `${describeRow(row)} ${row.operationKey} ${describeSignature(row.signature)}`,
  // A base may hold a draft that was renumbered when it landed, or a row that was broken at the time.
  met(given, bases, hasStrayed) {
    const byId = new Map(given.rows.map((row) => [row.abiId, row]));
    const byKey = once(() => new Map(given.rows.map((row) => [row.operationKey, row])));
    const statuses = new Map<Row | undefined, Row["status"]>();
    for (const row of bases.flatMap(({ rows }) => rows)) {
      const holder = byId.get(row.abiId);
      const strayedFrom = (): (Row | undefined)[] => (hasStrayed(row) ? [holder, byKey().get(row.operationKey)] : []);
      for (const met of holder?.operationKey === row.operationKey ? [holder] : strayedFrom()) {
        if (statuses.get(met) !== "tombstone") statuses.set(met, row.status);
      }
    }
    const rows = given.rows.flatMap((row) => {
      const status = statuses.get(row);
      return status === undefined ? [] : status === row.status ? row : { ...row, status };
    });
    return rows.length > 0 ? { ...given, rows } : undefined;
  },
};

/** Other projects rename and remove rows, so each version is held against the one before, and against a history of IDs. */
const tables: LedgerKind = {
  rules: tableRules,
  spell: ({ catalogId, abiId }) => `${catalogId} = ${abiId}`,
  publishedAfter({ published, ledger, parsed }, isAgreed): PublishedTables | Ledger | undefined {
    if (!ledger) return published;
    const history = historyOf(published) ?? new TableHistory();
    // A row that could not be read is still published.
    const unread = published?.rows.filter(({ catalogId }) => parsed?.partial?.unread.has(catalogId)) ?? [];
    const rows = unread.length > 0 ? [...ledger.rows, ...unread] : ledger.rows;
    history.record(
      compareTables(published?.rows ?? [], rows, (table, name) => history.formerIds(table, name)),
      isAgreed,
    );
    return { ...ledger, rows, history };
  },
  met(given, bases) {
    const current = once(() => new Set(given.rows.map(identityOf)));
    const isPublished = (row: Row): boolean =>
      historyOf(given)?.hasHeld(row as TableRow) || current().has(identityOf(row));
    const [first = [], ...others] = bases.map(({ rows }) => rows.map(asPublished(given, rows)).filter(isPublished));
    // Where several bases differ, the first has the say.
    const known = new Set(others.length > 0 ? first.flatMap((row) => [placeKey(row), row.operationKey]) : []);
    const rows = [
      ...first,
      ...others.flat().filter((row) => !known.has(placeKey(row)) && !known.has(row.operationKey)),
    ];
    return rows.length > 0 ? { ...given, rows } : undefined;
  },
  disagrees(row, given, published) {
    const [own, other] = [row, given] as [TableRow, TableRow];
    if (own.standing || other.standing) return false;
    const history = historyOf(published);
    const wasPublished = history?.hasHeld(own) ?? false;
    // An old release rightly has a row's old name, and an ID that a name had before it was removed and came back.
    if (own.abiId === other.abiId) return !wasPublished && !namesOf(own).some((name) => namesOf(other).includes(name));
    return !wasPublished || (history?.formerIds(own.table, own.catalogId).includes(own.abiId) ?? false);
  },
};

function identityOf(row: Row): string {
  return `${row.abiId} ${row.operationKey}`;
}
