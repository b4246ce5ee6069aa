import { defineRule } from "../../rule.js";

export const probeMismatch = defineRule({
  id: "probe/mismatch",
  severity: "error",
  summary: "The compiler gave other PTX than the shard states.",
  why: "A binding that compiles to another instruction is a miscompilation in every program that calls it.",
  fix: "Compare the two in the finding, and correct the shard. `intrinsic-ledger probe --candidate` tries one entry on one target.",
});
