import { defineRule } from "../../rule.js";

export const narrowClaim = defineRule({
  id: "probe/narrow-claim",
  severity: "note",
  summary: "llc and ptxas accept an entry on a target, or in a PTX version, that its shard does not claim.",
  why: "Users of that target are turned away for nothing, unless the PTX ISA promises less than the tools accept.",
  fix: "If the PTX ISA agrees, write the measured claim into the shard and run `intrinsic-ledger sync`.",
});
