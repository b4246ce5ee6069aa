import { describeRow } from "../../../ledger/model.js";
import { defineRule } from "../../rule.js";
import type { LedgerStep } from "./step.js";

export const bornRetired = defineRule<LedgerStep>({
  id: "ledger/born-retired",
  severity: "error",
  summary: "A row arrives as a tombstone.",
  why: "It would use up an ID, a name and a key for ever, for an intrinsic that nobody could call.",
  fix: "Delete the row: a draft needs no tombstone. If the intrinsic is wanted, set its status to `active`.",
  check: ({ change, at }) =>
    change.added
      .filter((row) => row.status === "tombstone")
      .map((row) => ({
        ...at(row),
        facts: [row.abiId, row.catalogId],
        message: `${describeRow(row)} is a tombstone, and was never published`,
        help: 'delete the row, or set status = "active"',
      })),
});
