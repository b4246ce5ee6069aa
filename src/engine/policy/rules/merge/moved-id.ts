import { defineRule } from "../../rule.js";

export const movedId = defineRule({
  id: "merge/moved-id",
  severity: "warning",
  summary: "A line mentions an ID that `reconcile` took from a draft, and was not rewritten.",
  why: "The old ID now belongs to another operation, and only a person can say which of the two the line means.",
  fix: "Edit the line if it means the draft. To have such files rewritten, list them in the policy's `catalog.references`.",
});
