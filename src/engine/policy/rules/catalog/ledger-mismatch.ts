import { defineRule } from "../../rule.js";

export const ledgerMismatch = defineRule({
  id: "catalog/ledger-mismatch",
  severity: "error",
  summary: "A row and its entry disagree, or an active row has no entry.",
  why: "The row is the promise and the entry is what is built. Where they differ, callers get something other than what was promised.",
  fix: "Undo the edit to the shard. To replace a published entry, give the new one its own ID and key, and run `intrinsic-ledger retire ID` for the old.",
});
