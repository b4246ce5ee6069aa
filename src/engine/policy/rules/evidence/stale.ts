import { defineRule } from "../../rule.js";

export const evidenceStale = defineRule({
  id: "evidence/stale",
  severity: "error",
  summary: "The recorded proof is of another probe than the entry now gives.",
  why: "A proof says nothing about an entry that has changed since.",
  fix: "Run `intrinsic-ledger sync`, and commit the evidence.",
});
