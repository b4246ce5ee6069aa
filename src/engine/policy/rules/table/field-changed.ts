import { pinnedFields } from "../../../ledger/table-changes.js";
import { defineRule } from "../../rule.js";
import type { LedgerStep } from "../ledger/step.js";
import { changesOf, describeTableRow } from "./step.js";

export const fieldChanged = defineRule<LedgerStep>({
  id: "ledger/field-changed",
  severity: "warning",
  summary: "In another project's table, a pinned field of a published row changed.",
  why: "Such fields are often corrected or extended on purpose, and sometimes that breaks the row's users.",
  fix: "Check that the change is compatible. To forbid such changes, make this rule an error in the policy.",
  check: (step) =>
    changesOf(step).fieldsChanged.map(({ before, after }) => {
      const [olds, news] = [pinnedFields(before), pinnedFields(after)];
      const only = (these: readonly string[], those: readonly string[]): string[] =>
        these.filter((field) => !those.includes(field));
      const [gone, come] = [only(olds, news), only(news, olds)];
      const values = { before: gone.join("; "), after: come.join("; ") };
      return {
        ...step.at(after),
        facts: [after.table, after.abiId, values.before, values.after],
        values,
        message: `${describeTableRow(after)} is published, and a pinned field changed`,
        excerpt: [...gone.map((field) => `- ${field}`), ...come.map((field) => `+ ${field}`)],
        help: "check that the change is compatible",
      };
    }),
});
