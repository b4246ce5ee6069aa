import type { Fault } from "../../../../core/finding.js";
import { changedFields, changeFacts, type RowPair } from "../../../ledger/diff.js";
import { describeRow } from "../../../ledger/model.js";
import { defineRule } from "../../rule.js";
import type { LedgerStep } from "./step.js";

export const entryChanged = defineRule<LedgerStep>({
  id: "ledger/entry-changed",
  severity: "error",
  summary: "The `catalog_id`, `operation_key` or signature of a published row changed.",
  why: "Code that was compiled against the old row would call something else, or pass it other types.",
  fix:
    "Restore the row. Write the new form as a new entry with its own name and key, run `intrinsic-ledger assign`, " +
    "and retire the old one if it must go.",
  check: ({ change, at }) => change.changed.map((pair) => ({ ...at(pair.after), ...changedRowFault(pair) })),
});

export function changedRowFault(pair: RowPair): Fault {
  const fields = changedFields(pair);
  const names = fields
    .map(({ field }) => field)
    .join(", ")
    .replace(/, (?=\w+$)/, " and ");
  return {
    catalog_id: pair.before.catalogId,
    facts: changeFacts(pair),
    values: {
      before: fields.map(({ before }) => before).join("; "),
      after: fields.map(({ after }) => after).join("; "),
    },
    message: `${describeRow(pair.before)} is published, and its ${names} changed`,
    excerpt: fields.flatMap(({ before, after }) => [`- ${before}`, `+ ${after}`]),
    help: "restore the row; add the new form as a new entry, then run: intrinsic-ledger assign",
  };
}
