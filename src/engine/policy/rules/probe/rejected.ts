import { defineRule } from "../../rule.js";

export const probeRejected = defineRule({
  id: "probe/rejected",
  severity: "error",
  summary: "llc or ptxas refused a probe on a target that the shard claims.",
  why: "Users choose their target from these claims.",
  fix: "Read the tool's words in the finding, and correct the entry's targets, PTX version or operands.",
});
