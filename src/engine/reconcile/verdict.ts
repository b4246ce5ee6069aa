import { type Report, runGate } from "../../core/report.js";
import type { BaseOptions } from "../history/base.js";
import { trustedContext } from "../history/context.js";
import { HISTORY_GATE, reportBranch } from "../history/gates.js";
import { checkoutBranch, findJudge } from "../history/pending.js";
import type { Project } from "../outputs/project.js";

/** The ledger rules, on the staged result. Unlike a commit's check, it answers for the faults that a side brought along. */
export function checkResult(project: Project, options: BaseOptions): Promise<Report> {
  return runGate(HISTORY_GATE, async () => {
    const { base, policy } = await findJudge(project, "index", options);
    const context = await trustedContext(project, policy);
    const { refs, ...branch } = await checkoutBranch(context, base, "index");
    return reportBranch(context, { ...branch, commits: "standing" }, refs);
  });
}
