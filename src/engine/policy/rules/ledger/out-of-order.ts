import type { Fault } from "../../../../core/finding.js";
import { compareAbiIds } from "../../../ledger/abi-id.js";
import { highestId } from "../../../ledger/diff.js";
import { describeRow, type Row } from "../../../ledger/model.js";
import { defineRule } from "../../rule.js";
import type { LedgerStep } from "./step.js";

export const outOfOrder = defineRule<LedgerStep>({
  id: "ledger/out-of-order",
  severity: "error",
  summary: "IDs do not ascend, or a new ID is not above every published one.",
  why: "A ledger that only grows at its end shows every clash as a conflict, and never reuses an ID from a gap.",
  fix: "Move a published row back to its place. Delete a draft, and let `intrinsic-ledger assign` append it.",
  check(step) {
    const misplaced = new Map([...lowDrafts(step), ...descents(step)]);
    return [...misplaced].map(([row, words]) => ({ ...step.at(row), ...words }));
  },
});

type Misplaced = [Row, Pick<Fault, "message" | "help" | "facts">];

function descents({ ledger, change, settled }: LedgerStep): Misplaced[] {
  // Other rules report these rows.
  const ignored = new Set([...change.copies, ...change.renumbered.map(({ after }) => after)]);
  const rows = (ledger?.rows ?? []).slice(Math.max(0, settled - 2)).filter((row) => !ignored.has(row));
  const below = (a?: Row, b?: Row): boolean => Boolean(a && b && compareAbiIds(a.abiId, b.abiId) < 0);
  return rows.flatMap((row, index): Misplaced[] => {
    const last = rows[index - 1];
    if (!last || !below(row, last)) return [];
    const lastIsStray = !below(row, rows[index - 2]) && (below(rows[index + 1], last) || change.added.includes(last));
    const stray = lastIsStray ? last : row;
    // The facts name both rows, so the fault is still known for the same one after the stray is published.
    const message = `${describeRow(row)} stands after ${describeRow(last)}`;
    const help = change.added.includes(stray)
      ? `delete ${stray.abiId}, then run: intrinsic-ledger assign`
      : `IDs must ascend: move ${stray.abiId} back to its place`;
    return [[stray, { message, help, facts: [row.abiId, "after", last.abiId] }]];
  });
}

function lowDrafts({ change, published, tip }: LedgerStep): Misplaced[] {
  const rows = (tip ?? published)?.rows ?? [];
  const highest = change.added.length > 0 && highestId(rows);
  if (!highest) return [];
  const landed = new Set(tip?.rows.flatMap((row) => [row.abiId, `key ${row.operationKey}`]));
  const help = tip
    ? "merge or rebase onto the published branch, then run: intrinsic-ledger reconcile"
    : "delete the row, then run: intrinsic-ledger assign";
  return change.added
    .filter((row) => compareAbiIds(row.abiId, highest) < 0)
    .filter((row) => !landed.has(row.abiId) && !landed.has(`key ${row.operationKey}`))
    .map((row) => [
      row,
      {
        message: `${describeRow(row)} is new, and not above the published ${highest}`,
        help,
        facts: [row.abiId, row.catalogId, highest],
      },
    ]);
}
