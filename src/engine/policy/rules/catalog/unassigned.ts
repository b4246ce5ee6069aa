import { defineRule } from "../../rule.js";

export const unassigned = defineRule({
  id: "catalog/unassigned",
  severity: "error",
  summary: "An entry has no row in the ledger.",
  why: "An entry gets its ABI ID from the ledger alone, and no binding can be written without one.",
  fix: "Run `intrinsic-ledger sync`, which also records its evidence and generates. `assign` gives the row alone.",
});
