import { changedFields, sameIdentity } from "../../../ledger/diff.js";
import { describeRow } from "../../../ledger/model.js";
import { defineRule } from "../../rule.js";
import type { LedgerStep } from "./step.js";

export const idCollision = defineRule<LedgerStep>({
  id: "ledger/id-collision",
  severity: "error",
  summary: "The published branch has given a draft's ID to another operation.",
  why: "Two branches took the same free ID, and the other one landed first. An ID can mean only one thing.",
  fix: "Merge or rebase onto the published branch, then run `intrinsic-ledger reconcile` to renumber the drafts.",
  check({ change, tip, at }) {
    const taken = new Map(tip?.rows.map((row) => [row.abiId, row]));
    return change.added.flatMap((draft) => {
      const owner = taken.get(draft.abiId);
      if (!owner || sameIdentity(owner, draft)) return [];
      const fields = changedFields({ before: owner, after: draft }).map(({ field }) => field);
      const clash =
        owner.operationKey === draft.operationKey
          ? `has it with another ${fields.join(" and ")}`
          : `has given ${draft.abiId} to ${owner.catalogId}`;
      return {
        ...at(draft),
        facts: [draft.abiId, draft.catalogId, owner.catalogId],
        message: `${describeRow(draft)} is a draft, and the published branch ${clash}`,
        help: "merge or rebase onto the published branch, then run: intrinsic-ledger reconcile",
      };
    });
  },
});
