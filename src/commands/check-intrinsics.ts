import { combineReports, type Report, runCheck, runGate } from "../core/report.js";
import { workTree } from "../core/work-tree.js";
import { openRepository } from "../engine/git/repository.js";
import { findJudge } from "../engine/history/pending.js";
import { policyNotes } from "../engine/policy/base-policy.js";
import { loadPolicy } from "../engine/policy/load.js";
import type { Policy } from "../engine/policy/policy.js";
import { withoutEchoes } from "../engine/policy/repeats.js";
import { type NestedOptions, openProject, type ProjectOptions, type RuleOptions } from "../project/open.js";
import { findRoot } from "../project/root.js";
import { checkWorkTree } from "./check.js";
import { checkAbiHistory } from "./check-abi-history.js";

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
export function checkIntrinsics(options: CheckIntrinsicsOptions = {}): Promise<Report> {
  return runCheck("check-intrinsics", async () => {
    const repoRoot = findRoot(options.repoRoot);
    const nested = { ...options, repoRoot, judgedBy: await basePolicy(repoRoot, options) };
    const reports = [
      await checkWorkTree(nested, { rebuild: true }),
      await runGate("probe", () => probeAll(nested)),
      await checkAbiHistory({ ...options, repoRoot }),
    ];
    const report = combineReports(withoutEchoes(reports));
    // If the work tree's policy is broken, the first gate has said so.
    const own = await loadPolicy(workTree(repoRoot), options).catch(() => undefined);
    return nested.judgedBy && own
      ? { ...report, notes: [...report.notes, ...policyNotes(nested.judgedBy, own)] }
      : report;
  });
}

/** If it cannot be had, the history gate says why, so the job cannot pass under the work tree's policy. */
async function basePolicy(repoRoot: string, options: CheckIntrinsicsOptions): Promise<Policy | undefined> {
  try {
    const repository = await openRepository({ repoRoot, backend: options.backend });
    return (await findJudge(repository, workTree(repoRoot), options)).policy;
  } catch {
    return undefined;
  }
}

async function probeAll(options: CheckIntrinsicsOptions & NestedOptions): Promise<Report> {
  const project = await openProject(options);
  if (project.policy.generator)
    return (await import("../engine/outputs/generator/work-tree.js")).probeGuarded(project, options.recorded);
  return (await import("./probe.js")).probe({ ...options, all: true, skipTerminal: true });
}
