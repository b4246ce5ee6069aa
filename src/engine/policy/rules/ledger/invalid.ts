import { defineRule } from "../../rule.js";
import type { LedgerStep } from "./step.js";

export const invalid = defineRule<LedgerStep>({
  id: "ledger/invalid",
  severity: "error",
  summary: "The ledger has bad syntax, a bad shape, ID or key, conflict markers, or no rows.",
  why: "A ledger that cannot be read promises nothing, and no tool can build from it.",
  fix: "Correct the line that the finding names. After a merge, run `intrinsic-ledger reconcile`.",
  check: ({ faults }) => faults,
});
