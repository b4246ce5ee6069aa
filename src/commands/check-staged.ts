import { type Report, runCheck } from "../core/report.js";
import type { Snapshot } from "../core/snapshot.js";
import { passIfUnrelated } from "../engine/hooks/unrelated-commit.js";
import { loadPolicy } from "../engine/policy/load.js";
import type { Policy } from "../engine/policy/policy.js";
import type { OpenProject, ProjectOptions, RuleOptions } from "../project/open.js";
import { refuseSubfolder } from "../project/root.js";
import { touchesOutputs } from "../project/staged-outputs.js";

export interface CheckStagedOptions extends ProjectOptions, RuleOptions {
  /** The published branch. */
  baseRef?: string;
  /** @internal The other parents of the commit. Default: `MERGE_HEAD`, which `pre-merge-commit` does not have yet. */
  mergeHeads?: readonly string[];
  /** @internal First run `generate --staged`, if `INTRINSIC_LEDGER_REGENERATE` or the policy asks for it. */
  regenerate?: "if-asked";
}

/** Judges exactly what would be committed. */
export function checkStaged(project: OpenProject, options: CheckStagedOptions = {}): Promise<Report> {
  return runCheck("check", async () => {
    // A hook names its catalog's folder even on a branch that is older than the catalog.
    const byHook = options.regenerate !== undefined || options.mergeHeads !== undefined;
    if (!byHook && options.policy === undefined) refuseSubfolder(project.root);
    const repository = await project.repository();
    const head = await repository.resolve("HEAD");
    const mergeHeads = options.mergeHeads ?? (await repository.mergeHeads());
    // A broken policy in HEAD must not stop the commit that mends it.
    const policyOf = (snapshot: Snapshot): Promise<Policy | undefined> =>
      loadPolicy(snapshot, project.choice).catch(() => undefined);
    const passed =
      !project.isCommitRelated && (await passIfUnrelated(repository, mergeHeads, policyOf, touchesOutputs));
    if (passed) return passed;
    const { checkIndex } = await import("../engine/hooks/check-index.js");
    return checkIndex(project, { ...options, head, mergeHeads });
  });
}
