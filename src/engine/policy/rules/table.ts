import type { RuleInfo } from "../../../core/finding.js";

/** The rules that have no check of their own: a reader, a merge or a compiler finds their faults. */
export const describedRules: readonly RuleInfo[] = [
  {
    id: "catalog/invalid",
    severity: "error",
    summary: "A shard, `overlay.toml` or `imported.json` is missing, or has a mistake in it.",
    why: "Every output is built from these files, so nothing can be generated or compared until they are right.",
    fix: "Correct the line that the finding names.",
  },
  {
    id: "catalog/unassigned",
    severity: "error",
    summary: "An entry has no row in the ledger.",
    why: "An entry gets its ABI ID from the ledger alone, and no binding can be written without one.",
    fix: "Run `intrinsic-ledger sync`, which also records its evidence and generates. `assign` gives the row alone.",
  },
  {
    id: "catalog/ledger-mismatch",
    severity: "error",
    summary: "A row and its entry disagree, or an active row has no entry.",
    why: "The row is the promise and the entry is what is built. Where they differ, callers get something other than what was promised.",
    fix: "Undo the edit to the shard. To replace a published entry, give the new one its own ID and key, and run `intrinsic-ledger retire ID` for the old.",
  },
  {
    id: "evidence/missing",
    severity: "error",
    summary: "An entry has no recorded proof.",
    why: "What a shard states is only a claim until a real compiler has been seen to agree.",
    fix: "Run `intrinsic-ledger sync`, and commit the evidence.",
  },
  {
    id: "evidence/stale",
    severity: "error",
    summary: "The recorded proof is of another probe than the entry now gives.",
    why: "A proof says nothing about an entry that has changed since.",
    fix: "Run `intrinsic-ledger sync`, and commit the evidence.",
  },
  {
    id: "probe/mismatch",
    severity: "error",
    summary: "The compiler gave other PTX than the shard states.",
    why: "A binding that compiles to another instruction is a miscompilation in every program that calls it.",
    fix: "Compare the two in the finding, and correct the shard. `intrinsic-ledger probe --candidate` tries one entry on one target.",
  },
  {
    id: "probe/rejected",
    severity: "error",
    summary: "llc or ptxas refused a probe on a target that the shard claims.",
    why: "Users choose their target from these claims.",
    fix: "Read the tool's words in the finding, and correct the entry's targets, PTX version or operands.",
  },
  {
    id: "probe/narrow-claim",
    severity: "note",
    summary: "llc and ptxas accept an entry on a target, or in a PTX version, that its shard does not claim.",
    why: "Users of that target are turned away for nothing, unless the PTX ISA promises less than the tools accept.",
    fix: "If the PTX ISA agrees, write the measured claim into the shard and run `intrinsic-ledger sync`.",
  },
  {
    id: "merge/conflict",
    severity: "error",
    summary: "The two sides of a merge disagree, or nothing says which of them is published.",
    why: "A guess could move a published ID or drop someone's change, and the result would look clean.",
    fix: "Resolve the file by hand and stage it, or name the published branch with `--base-ref`. Then run `reconcile` again.",
  },
  {
    id: "merge/moved-id",
    severity: "warning",
    summary: "A line mentions an ID that `reconcile` took from a draft, and was not rewritten.",
    why: "The old ID now belongs to another operation, and only a person can say which of the two the line means.",
    fix: "Edit the line if it means the draft. To have such files rewritten, list them in the policy's `catalog.references`.",
  },
  {
    id: "policy/unused-waiver",
    severity: "warning",
    summary: "A waiver excused nothing, in a run that could have used it.",
    why: "A waiver that outlives its fault would excuse the next one unseen. It is only a warning, because a waiver lands before the change that it excuses.",
    fix: "Remove the waiver from the policy.",
  },
];
