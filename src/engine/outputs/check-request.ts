import type { Problem } from "../../core/finding.js";
import type { Snapshot } from "../../core/snapshot.js";
import type { OwnRule } from "../../intrinsics/catalog/own-rule.js";
import type { Repository } from "../git/model.js";
import type { Policy } from "../policy/policy.js";
import type { OutputDifference } from "../policy/rules/generated/difference.js";
import type { Trust } from "../policy/trust.js";

/** What a gate looks at. */
export interface Subject {
  policy: Policy;
  snapshot: Snapshot;
  kind: "work tree" | "index" | "commit";
  /** The user's work tree. Without it, as on a server, nothing that the policy names is run. */
  root?: string;
  /** What the snapshot was made from: `HEAD`, then the other parents of a merge. */
  parents?: readonly Snapshot[];
  /** How it differs from its one parent. If given, what these paths cannot affect is not looked at again. */
  changed?: readonly string[];
  /** Run another generator even where Git and the stamps find nothing wrong. */
  rebuild?: boolean;
  repository?: Repository;
  rules?: readonly OwnRule[];
}

/** What a gate saw, before the policy judges it. */
export interface Review {
  summary: string;
  checked: Record<string, number>;
  problems: Problem[];
  differences: OutputDifference[];
  notes: string[];
  /** Every rule of the gate ran on everything, so a waiver that it did not use is unused. */
  complete: boolean;
}

export function trustOf({ root, policy, snapshot, kind }: Subject): Trust | undefined {
  return root === undefined ? undefined : { root, policy, snapshot: kind === "work tree" ? undefined : snapshot };
}
