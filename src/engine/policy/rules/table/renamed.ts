import { defineRule } from "../../rule.js";
import type { LedgerStep } from "../ledger/step.js";
import { changesOf, describeTableRow } from "./step.js";

export const renamed = defineRule<LedgerStep>({
  id: "ledger/renamed",
  severity: "warning",
  summary: "In another project's table, an ID has a new name and keeps no alias.",
  why: "A rename is harmless to compiled code, but an ID that is reused in place looks just the same.",
  fix: "Check that the row still means the same. If it does not, restore it and add a new one.",
  check: (step) =>
    changesOf(step).renamed.map(({ after, lost }) => {
      const values = { before: lost.join(", "), after: after.catalogId };
      return {
        ...step.at(after),
        facts: [after.table, after.abiId, values.before, values.after],
        values,
        message: `${describeTableRow(after)} is no longer called ${values.before}`,
        help: "check that it still means the same; if it does not, give the new name an ID of its own",
      };
    }),
});
