import { combineReports, type Report, runCheck } from "../core/report.js";
import { findJudge } from "../engine/history/pending.js";
import { policyNotes } from "../engine/policy/base-policy.js";
import { withoutRepeats } from "../engine/policy/repeats.js";
import { judgedBy, type OpenProject, type ProjectOptions, type RuleOptions } from "../project/open.js";
import { checkCatalog } from "./check.js";
import { checkAbiHistory } from "./check-abi-history.js";
import { probe } from "./probe.js";

export interface CheckIntrinsicsOptions extends ProjectOptions, RuleOptions {
  /** The published branch. */
  baseRef?: string;
  /** Hold the probes against their evidence, in place of running llc. */
  recorded?: boolean;
  llc?: string;
  /** Called as the probes finish. */
  onProgress?(done: number, total?: number): void;
}

/** The main job: `check`, `probe --all --skip-terminal` and `check-abi-history`. All three run, whatever one finds. */
export function checkIntrinsics(project: OpenProject, options: CheckIntrinsicsOptions = {}): Promise<Report> {
  return runCheck("check-intrinsics", async () => {
    // If the base's policy cannot be had, the history gate says why, so the job cannot pass under the work tree's.
    const base = await findJudge(project, "work tree", options).catch(() => undefined);
    const judged = base ? judgedBy(project, base.policy) : project;
    const reports = [
      await checkCatalog(judged, options, { rebuild: true }),
      await probe(judged, { ...options, all: true, skipTerminal: true }),
      await checkAbiHistory(project, options),
    ];
    const report = combineReports(withoutRepeats(reports));
    // If the work tree's policy is broken, the first gate has said so.
    const own = await project.checkout().catch(() => undefined);
    return base && own ? { ...report, notes: [...report.notes, ...policyNotes(base.policy, own.policy)] } : report;
  });
}
