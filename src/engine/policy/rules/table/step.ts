import type { Fault } from "../../../../core/finding.js";
import { groupBy } from "../../../../core/group.js";
import { digest } from "../../../../core/hash.js";
import { memoize } from "../../../../core/memo.js";
import type { TableRow } from "../../../ledger/table.js";
import { compareTables, type TableChanges } from "../../../ledger/table-changes.js";
import { historyOf } from "../../../ledger/table-history.js";
import { describeTableId } from "../../../ledger/table-words.js";
import type { LedgerStep } from "../ledger/step.js";

/** How a version's tables differ from the published ones. A row that could not be read is not taken for removed. */
export const changesOf = memoize(({ ledger, published, unread }: LedgerStep): TableChanges => {
  const history = historyOf(published);
  const before = ledger ? (published?.rows ?? []) : [];
  const changes = compareTables(before, ledger?.rows ?? [], (table, name) => history?.formerIds(table, name) ?? []);
  return { ...changes, removed: changes.removed.filter(({ catalogId }) => !unread?.has(catalogId)) };
});

/** `Op 61 (OpLoad)`. */
export function describeTableRow({ table, abiId, catalogId }: TableRow): string {
  return `${describeTableId(table, abiId)} (${catalogId})`;
}

/** Gives each of several faults of one table the fault that stands for them all. */
export function withCause(
  faults: readonly Fault[],
  rule: string,
  cause: (faults: readonly [Fault, ...Fault[]]) => Partial<Fault>,
): Fault[] {
  return [...groupBy(faults, ({ table }) => table).values()].flatMap((own) => {
    if (own.length === 1) return own;
    const summary = (side: "before" | "after"): string => summaryOf(own.map(({ values }) => values?.[side] ?? ""));
    const values = { before: summary("before"), after: summary("after") };
    const root = { ...own[0], rule, values, facts: [own[0].table ?? "", values.before, values.after], ...cause(own) };
    return own.map((fault) => ({ ...fault, cause: root }));
  });
}

/** The values of many changes, short enough to paste in a waiver and yet another for any other set. */
export function summaryOf(values: readonly string[]): string {
  const all = values.toSorted();
  return all.length <= 3 ? all.join(", ") : `${all[0]} and ${all.length - 1} more (${digest(all.join("\n"))})`;
}
