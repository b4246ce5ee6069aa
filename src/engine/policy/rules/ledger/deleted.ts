import { defineRule } from "../../rule.js";
import type { LedgerStep } from "./step.js";

export const deleted = defineRule<LedgerStep>({
  id: "ledger/deleted",
  severity: "error",
  summary: "A published ledger file is gone.",
  why: "Code that was compiled against an ABI version outlives it, so its ledger stays even when a newer one exists.",
  fix: "Restore the file from the published branch. A new ABI version is a new file beside the old one.",
  check: ({ path, exists, published }) =>
    published && !exists
      ? [{ path, line: 1, facts: [], message: "the ledger was deleted", help: "restore it from the published branch" }]
      : [],
});
