import { changedFields, changeFacts, diffRows } from "../../../ledger/diff.js";
import { describeRow } from "../../../ledger/model.js";
import { defineRule } from "../../rule.js";
import type { LedgerStep } from "./step.js";

const help = "squash these commits, or land them with a merge commit";

export const draftChanged = defineRule<LedgerStep>({
  id: "ledger/draft-changed",
  severity: "warning",
  summary: "A draft was changed or dropped between two commits of a branch.",
  why:
    "If the commits land one by one, by a rebase or a fast-forward, the first publishes the row and the second " +
    "breaks it.",
  fix: "Squash the commits, or land the branch with a merge commit. A team that always squashes can judge a branch by its end alone.",
  check({ ledger, previous, published, change, faults, at }) {
    if (!ledger || !previous || faults.length > 0) return [];
    const { removed, changed } = diffRows(previous.rows, ledger.rows);
    if (removed.length + changed.length === 0) return [];
    // Putting a published row back as it was changes no draft.
    const fixed = new Set(published?.rows.flatMap((row) => [row.abiId, `key ${row.operationKey}`]));
    const isDraft = (row: { abiId: string; operationKey: string }): boolean =>
      !fixed.has(row.abiId) && !fixed.has(`key ${row.operationKey}`);
    const drafts = new Map(change.added.map((row) => [row.operationKey, row]));
    return [
      ...removed.filter(isDraft).map((row) => {
        const moved = drafts.get(row.operationKey);
        const fate = moved ? `renumbered to ${moved.abiId}` : "dropped";
        return {
          ...at(moved ?? row),
          abi_id: row.abiId,
          facts: [row.abiId, row.catalogId, moved?.abiId ?? ""],
          message: `the draft ${describeRow(row)} was ${fate}`,
          help,
        };
      }),
      ...changed
        .filter(({ before }) => isDraft(before))
        .map((pair) => ({
          ...at(pair.after),
          facts: changeFacts(pair),
          message: `the draft ${describeRow(pair.before)} changed`,
          excerpt: changedFields(pair).flatMap(({ before, after }) => [`- ${before}`, `+ ${after}`]),
          help,
        })),
    ];
  },
});
