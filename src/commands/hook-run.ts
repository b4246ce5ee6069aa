import { combineReports, type Report, runCheck } from "../core/report.js";
import { requireCheckedOut } from "../engine/history/base.js";
import { checkBranch } from "../engine/history/check-branch.js";
import { HISTORY_GATE } from "../engine/history/gates.js";
import { withoutRepeats } from "../engine/policy/repeats.js";
import type { OpenProject } from "../project/open.js";
import { checkCatalog } from "./check.js";
import type { CheckStagedOptions } from "./check-staged.js";

/** `pre-commit run --all-files` and `--from-ref` stage nothing, so they also answer for what has been committed. */
export async function withCommitted(
  staged: Report,
  project: OpenProject,
  options: CheckStagedOptions,
): Promise<Report> {
  const { PRE_COMMIT_FROM_REF: from, PRE_COMMIT_TO_REF: to } = process.env;
  const history = await runCheck(HISTORY_GATE, async () => {
    if (to) await requireCheckedOut(await project.repository(), to, "check it out, or give --to-ref HEAD");
    const job = { kind: "other", name: "pre-commit run" } as const;
    return checkBranch(project, { ...options, baseRef: options.baseRef ?? from, job });
  });
  const { root, policy, source, tree } = await project.checkout();
  const hasCatalog = await source.hasCatalog({ root, policy, source, snapshot: tree, kind: "work tree" });
  const outputs = hasCatalog ? [await checkCatalog(project, options)] : [];
  return combineReports(withoutRepeats([staged, ...outputs, history]));
}
