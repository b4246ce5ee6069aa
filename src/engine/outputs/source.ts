import type { Problem } from "../../core/finding.js";
import type { Sides } from "../../core/merge/sides.js";
import type { Report } from "../../core/report.js";
import type { Snapshot } from "../../core/snapshot.js";
import type { Repository } from "../git/model.js";
import type { BaseOptions } from "../history/base.js";
import type { HistoryProject, HistorySource } from "../history/context.js";
import type { JudgeOptions } from "../policy/judge.js";
import type { Policy } from "../policy/policy.js";
import type { OutputDifference } from "../policy/rules/generated.js";
import type { LedgerRules } from "../policy/rules/ledger/step.js";
import type { Trust } from "../policy/trust.js";
import type { OutputFiles } from "./files.js";
import type { IsPristine } from "./hand-edits.js";
import type { Outputs } from "./place.js";

/**
 * Whatever builds a repository's outputs and gives its IDs their meaning. One is chosen from the policy, and after that
 * no code asks which.
 */
export interface CatalogSource extends HistorySource {
  files: OutputFiles;
  /** False on a branch that is older than the catalog, and where only a ledger is kept. */
  hasCatalog(request: CheckRequest): Promise<boolean>;
  /** Holds a snapshot's outputs against its inputs. */
  review(request: CheckRequest): Promise<Review>;
  /** The `check` gate on the work tree, for which a source may look at history too. */
  checkWorkTree(project: HistoryProject, request: CheckRequest, options: BaseOptions): Promise<Report>;
  /** What the outputs of a snapshot should be. */
  build(project: HistoryProject, request: CheckRequest & { root: string }): Promise<Build>;
  /** How to merge one of its inputs, if it knows better than a merge of lines. */
  mergerOf(path: string): InputMerger | undefined;
}

/** What a gate looks at. */
export interface CheckRequest {
  policy: Policy;
  source: CatalogSource;
  snapshot: Snapshot;
  kind: "work tree" | "index" | "commit";
  /** The user's work tree. Without it, as on a server, nothing that the policy names is run. */
  root?: string;
  /** What the snapshot was made from: `HEAD`, then the other parents of a merge. */
  parents?: readonly Snapshot[];
  /** Run a slow generator even where Git and the stamps find nothing wrong. */
  rebuild?: boolean;
  repository?: Repository;
  rules?: LedgerRules;
}

/** What a gate saw, before the policy judges it. */
export interface Review extends JudgeOptions {
  summary: string;
  checked: Record<string, number>;
  problems: Problem[];
  differences: OutputDifference[];
  notes: string[];
}

export type Build = Partial<Pick<Report, "findings" | "checked">> &
  (
    | { outputs?: undefined /** Why there is nothing to write. */; summary: string }
    | {
        outputs: Outputs;
        /** Why some generators did not run. Their outputs are given as they are. */
        skipped?: string[];
        isPristine: IsPristine;
        onWritten?(): void;
      }
  );

export interface InputMerger {
  /** Whether people write the file, and so may have resolved its conflict themselves. */
  handWritten: boolean;
  /** Throws `Disagreement` or `InvalidInput` where the sides cannot be merged. */
  merge(texts: Sides<string>, means: MergeMeans): Promise<string>;
}

export interface MergeMeans {
  /** Merges by lines, or else by TOML's statements. The keys in `derived` are worked out afterwards, and cannot conflict. */
  asText(derived: readonly string[]): Promise<string>;
  /** The texts, with the published side as `ours`, so that its additions come first whichever way the merge goes. */
  publishedFirst(): Promise<Sides<string>>;
  staged: Pick<Snapshot, "read">;
}

export function trustOf({ root, policy, snapshot, kind }: CheckRequest): Trust | undefined {
  return root === undefined ? undefined : { root, policy, snapshot: kind === "work tree" ? undefined : snapshot };
}
