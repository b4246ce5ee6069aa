import { defineRule } from "../../rule.js";

export const evidenceMissing = defineRule({
  id: "evidence/missing",
  severity: "error",
  summary: "An entry has no recorded proof.",
  why: "What a shard states is only a claim until a real compiler has been seen to agree.",
  fix: "Run `intrinsic-ledger sync`, and commit the evidence.",
});
