import type { Fault, Problem } from "../../../../core/finding.js";
import { byText, memoize, once } from "../../../../core/memo.js";
import { compareAbiIds } from "../../../ledger/abi-id.js";
import { Account, highestOf } from "../../../ledger/account.js";
import { type Conduct, conductOf } from "../../../ledger/conduct.js";
import { involvedRows, sharedPrefix } from "../../../ledger/diff.js";
import {
  areApart,
  describeRow,
  isHeld,
  isPromised,
  isSpeltAlike,
  type Ledger,
  namesOf,
  type Row,
} from "../../../ledger/model.js";
import { RowIndex, tablesOf } from "../../../ledger/row-index.js";
import { defineRule, runRules } from "../../rule.js";
import { type LedgerStep, locator } from "./step.js";

/** One version's rows. What was already wrong with the published ones is not its fault. */
export interface RowsStep extends Pick<LedgerStep, "at"> {
  rows: readonly Row[];
  account: Account;
  conduct: Conduct;
}

export const RECONCILE = "merge or rebase onto the published branch, then run: intrinsic-ledger reconcile";

export const duplicate = defineRule<RowsStep>({
  id: "ledger/duplicate",
  severity: "error",
  summary: "An ID, a name or an `operation_key` stands twice. Tombstones count.",
  why: "Each must lead to one row, or a name would mean different things to different tools.",
  fix: "Delete the newer row, or give it its own ID and name. After a merge, run `intrinsic-ledger reconcile`.",
  check({ rows, account, conduct, at }) {
    const [olds, news] = involvedRows(account.rows, rows);
    const was = new RowIndex(olds);
    // Of two rows that agree, the one that is new is at fault, wherever it stands.
    const isOld = (row: Row): boolean => olds.length > 0 && namesOf(row).every((name) => was.hasAt(row, name));
    const named = news.filter(({ status }) => status !== "placeholder");
    const index = new RowIndex([...named.filter(isOld), ...named.filter((row) => !isOld(row))]);
    const usesAliases = once(() => rows.some(({ aliases }) => aliases.length > 0));
    const areSynonyms = synonymTest(account);
    const mayShare = (row: Row, sharer: Row): boolean =>
      ({
        always: () => true,
        never: () => false,
        "until aliases": () => !usesAliases(),
        "as synonyms": () => areSynonyms(row, sharer),
      })[conduct.sharesIds]();
    const copiesIn = (within: RowIndex, row: Row): number =>
      within.at(row).filter((own) => own.catalogId === row.catalogId).length;

    const ranges = new RowIndex(rows.filter(({ reserves }) => reserves));
    const reserved = (ranges.rows.length > 0 ? rows : []).flatMap((row) => {
      const range = row.status === "active" && ranges.reserving(row);
      return range
        ? {
            ...at(row),
            ...repeats(row, range, "ID"),
            help: "give it an ID that is not reserved (after a merge: intrinsic-ledger reconcile)",
          }
        : [];
    });
    const crowded = index.crowded().flatMap((row) => {
      // An alias may also stand as a row of its own, under the same ID.
      const isRival = (other?: Row): boolean =>
        other !== row && (other?.abiId !== row.abiId || other.catalogId === row.catalogId);
      const namesake = namesOf(row)
        .map((name) => index.named(row, name)[0])
        .find(isRival);
      const isApart = (other: Row): boolean =>
        [other, ...was.named(other, other.catalogId)].every((one) => areApart(row, one));
      const sharers = index
        .at(row)
        .slice(0, index.at(row).indexOf(row))
        .filter((other) => !isApart(other));
      const owner = namesake ?? (sharers.some((sharer) => mayShare(row, sharer)) ? undefined : sharers[0]);
      if (!owner || (isOld(row) && copiesIn(index, row) <= copiesIn(was, row))) return [];
      return { ...at(row), ...repeats(row, owner, namesake ? "name" : "ID") };
    });
    return [...crowded, ...reserved];
  },
});

/**
 * Two names with one value are synonyms in a table's first version. Later they are so if they are spelt alike, or if
 * they come together to a table that has had synonyms.
 */
function synonymTest(account: Account): (row: Row, other: Row) => boolean {
  const idsIn = memoize((rows: readonly Row[]) => new Set(rows.map(({ abiId }) => abiId)));
  return (row, other) => {
    const published = tablesOf(account.rows).get(row.table);
    if (isSpeltAlike(row, other)) return true;
    // A table that comes back under the guard is not in its first version.
    if (!published)
      return !account.hasHadId(row) || [row, other].every((own) => account.hasHadName(own, own.catalogId));
    return !idsIn(published).has(row.abiId) && idsIn(published).size < published.length;
  };
}

/** Users have stored the keys of these findings, so the spelling of their facts is fixed. */
export function repeats(row: Row, owner: Row, what: "name" | "ID"): Fault {
  const keys = { abi_id: "abiId", catalog_id: "catalogId", operation_key: "operationKey" } as const;
  const fields = Object.entries(keys).flatMap(([key, member]) => (row[member] === owner[member] ? key : []));
  const facts = row.table
    ? [row.table, what, ...[row, owner].map(({ abiId, catalogId }) => `${abiId} ${catalogId}`).sort()]
    : [row.abiId, row.catalogId, owner.abiId, owner.catalogId, ...fields];
  return {
    facts,
    message: `${describeRow(row)} repeats the ${row.table ? what : fields.join(" and ")} of ${describeRow(owner)}`,
    help:
      what === "name"
        ? "delete one of the two, or give it a name of its own"
        : "give it a free ID (after a merge: intrinsic-ledger reconcile); if both name one thing, make one an alias, or first land `shared_ids = true` in the policy",
  };
}

export const outOfOrder = defineRule<RowsStep>({
  id: "ledger/out-of-order",
  severity: "error",
  summary:
    'IDs do not ascend, or a new ID is not above every published one. A table is held to the second with `allocate = "next"`.',
  why: "A ledger that only grows at its end shows every clash as a conflict, and never reuses an ID from a gap.",
  fix: "Move a published row back to its place. Give a draft the next free ID, as `intrinsic-ledger assign` does.",
  check({ rows, account, conduct, at }) {
    if (!conduct.ascends) return [];
    const from = Math.max(0, sharedPrefix(account.rows, rows) - 2);
    const [was, now] = [new RowIndex(account.rows), new RowIndex(rows)];
    const isNew = (row: Row): boolean => was.at(row).length === 0;
    // A row that is renumbered, or that repeats an ID, is at fault for that.
    const isAccounted = (row: Row): boolean =>
      isNew(row) ? was.named(row, row.catalogId).length > 0 : now.at(row)[0] !== row;
    const old = once(() => new Set(descents(account.rows.slice(from), () => false).map(({ facts }) => `${facts}`)));
    return descents(rows.slice(from), isNew)
      .filter(({ pair, facts }) => !pair.some(isAccounted) && !old().has(`${facts}`))
      .map(({ pair: [last, row], stray, facts }) => ({
        ...at(stray),
        facts,
        message: `${describeRow(row)} stands after ${describeRow(last)}`,
        help: isNew(stray)
          ? `delete ${stray.abiId}, then run: intrinsic-ledger assign`
          : `IDs must ascend: move ${stray.abiId} back to its place`,
      }));
  },
});

/** Each pair of neighbours whose IDs go down, and the one that is out of place: in `1, 6, 2, 3` that is 6. */
function descents(
  rows: readonly Row[],
  isNew: (row: Row) => boolean,
): { pair: [Row, Row]; stray: Row; facts: string[] }[] {
  const below = (a?: Row, b?: Row): boolean => Boolean(a && b && compareAbiIds(a.abiId, b.abiId) < 0);
  return rows.flatMap((row, index) => {
    const last = rows[index - 1];
    if (!last || !below(row, last)) return [];
    const lastIsStray = !below(row, rows[index - 2]) && (below(rows[index + 1], last) || isNew(last));
    return { pair: [last, row], stray: lastIsStray ? last : row, facts: [row.abiId, "after", last.abiId] };
  });
}

/** What is wrong with a ledger's rows, taken by themselves. */
export function faultsInRows(ledger: Ledger): Problem[] {
  const { path, rows } = ledger;
  return runRules([outOfOrder, duplicate], {
    rows,
    account: Account.EMPTY,
    conduct: conductOf(ledger),
    at: locator(path, ledger),
  });
}

/** Gives the fault of a new row whose ID lies in a gap below the published ones. It may take a placeholder's. */
export function gapTest(accounts: readonly Account[]): (row: Row) => Fault | undefined {
  const highestIn = byText((table) => highestOf(accounts.flatMap((account) => account.highest(table) ?? [])) ?? null);
  const placeholders = once(() => new RowIndex(accounts.flatMap(({ rows }) => rows.filter((row) => !isPromised(row)))));
  return (row) => {
    const highest = highestIn(row.table);
    if (!highest || isHeld(row) || compareAbiIds(row.abiId, highest.abiId) >= 0) return undefined;
    if (accounts.some((account) => account.hasHadId(row)) || placeholders().at(row).length > 0) return undefined;
    return {
      facts: row.table ? [row.table, row.abiId, row.catalogId] : [row.abiId, row.catalogId, highest.abiId],
      message: `${describeRow(row)} is new, and not above the published ${highest.abiId}`,
      help: `give it the next ID after the highest${row.table ? "" : " (in a catalog, delete the row and run: intrinsic-ledger assign)"}`,
    };
  };
}
