import type { RuleInfo } from "../../../../core/finding.js";

/** The rules about a ledger that the judge reports in its own words. */
export const describedLedgerRules: readonly RuleInfo[] = [
  {
    id: "ledger/invalid",
    severity: "error",
    summary: "The ledger has bad syntax, a bad shape, ID or key, conflict markers, or no rows.",
    why: "A ledger that cannot be read promises nothing, and no tool can build from it.",
    fix: "Correct the line that the finding names. After a merge, run `intrinsic-ledger reconcile`.",
  },
  {
    id: "ledger/deleted",
    severity: "error",
    summary: "A published ledger file is gone, or a ref is deleted that alone had some IDs.",
    why: "Code that was compiled against an ABI version outlives it, so its ledger stays even when a newer one exists.",
    fix: "Restore the file from the published branch. A new ABI version is a new file beside the old one.",
  },
  {
    id: "ledger/header-changed",
    severity: "error",
    summary: "The `schema` or `intrinsic_abi` of a published ledger changed.",
    why: "The ABI version is part of every intrinsic's symbol, so changing it renames them all.",
    fix: "Restore the header. Start a new ABI version in a new file, such as `abi-v2.toml`, beside the old one.",
  },
  {
    id: "ledger/born-retired",
    severity: "error",
    summary: "A row arrives as a tombstone.",
    why: "It would use up an ID, a name and a key for ever, for an intrinsic that nobody could call.",
    fix: "Delete the row: a draft needs no tombstone. If the intrinsic is wanted, set its status to `active`.",
  },
  {
    id: "ledger/draft-changed",
    severity: "warning",
    summary: "A draft was changed or dropped between two commits of a branch.",
    why: "If the commits land one by one, by a rebase or a fast-forward, the first publishes the row and the second breaks it. That landing is refused.",
    fix: "Squash the commits, or land the branch with a merge commit. A team that always squashes can judge a branch by its end alone.",
  },
  {
    id: "ledger/id-collision",
    severity: "error",
    summary: "The published branch, or a release, has given a draft's ID to another operation.",
    why: "Two branches took the same free ID, and the other one landed first. An ID can mean only one thing.",
    fix: "Merge or rebase onto the published branch, then run `intrinsic-ledger reconcile` to renumber the drafts.",
  },
  {
    id: "ledger/diverged",
    severity: "error",
    summary: "A release and the published branch, or two releases, have given one ID or name to different things.",
    why: "Code that was compiled against one of them would call something else in the other.",
    fix: "Give the newer of the two another ID before it ships. If both have shipped, add the finding's waiver to the policy.",
  },
];
