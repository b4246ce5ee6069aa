import { defineRule } from "../../rule.js";

export const unusedWaiver = defineRule({
  id: "policy/unused-waiver",
  severity: "warning",
  summary: "A waiver excused nothing, in a run that could have used it.",
  why: "A waiver that outlives its fault would excuse the next one unseen. It is only a warning, because a waiver lands before the change that it excuses.",
  fix: "Remove the waiver from the policy.",
});
