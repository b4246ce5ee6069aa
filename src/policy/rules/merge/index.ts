import { defineRule } from "../../rule.js";

export const mergeConflict = defineRule({
  id: "merge/conflict",
  severity: "error",
  summary: "The two sides of a merge disagree, or nothing says which of them is published.",
  why: "A guess could move a published ID or drop someone's change, and the result would look clean.",
  fix: "Resolve the file by hand and stage it, or name the published branch with `--base-ref`. Then run `reconcile` again.",
});

export const movedId = defineRule({
  id: "merge/moved-id",
  severity: "warning",
  summary: "A line mentions an ID that `reconcile` took from a draft, and was not rewritten.",
  why: "The old ID now belongs to another operation, and only a person can say which of the two the line means.",
  fix: "Edit the line if it means the draft. To have such files rewritten, list them in the policy's `catalog.references`.",
});

export const mergeRules = [mergeConflict, movedId];
