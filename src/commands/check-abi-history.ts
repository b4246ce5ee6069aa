import { type Report, runCheck } from "../core/report.js";
import type { BaseOptions } from "../engine/history/base.js";
import { checkBranch } from "../engine/history/check-branch.js";
import { HISTORY_GATE } from "../engine/history/gates.js";
import type { OpenProject, RevisionOptions, RuleOptions } from "../project/open.js";
import { type TableOptions, withTableFile } from "../project/table-file.js";

export interface CheckAbiHistoryOptions extends RevisionOptions, RuleOptions, BaseOptions, TableOptions {}

export function checkAbiHistory(project: OpenProject, options: CheckAbiHistoryOptions = {}): Promise<Report> {
  return runCheck(HISTORY_GATE, async () => checkBranch((await withTableFile(project, options)).project, options));
}
