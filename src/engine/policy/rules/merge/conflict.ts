import { defineRule } from "../../rule.js";

export const mergeConflict = defineRule({
  id: "merge/conflict",
  severity: "error",
  summary: "The two sides of a merge disagree, or nothing says which of them is published.",
  why: "A guess could move a published ID or drop someone's change, and the result would look clean.",
  fix: "Resolve the file by hand and stage it, or name the published branch with `--base-ref`. Then run `reconcile` again.",
});
