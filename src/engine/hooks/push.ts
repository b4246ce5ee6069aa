import { existsSync } from "node:fs";
import { text } from "node:stream/consumers";
import { combineReports, type Report, runGate } from "../../core/report.js";
import { checkRefUpdate, type RefUpdate } from "../history/ref-update.js";
import type { Project } from "../outputs/project.js";
import { POLICY_PATH } from "../policy/policy.js";
import { isInput } from "../policy/resolve.js";
import { withFolder } from "./absent-folder.js";
import type { HooksOptions } from "./location.js";
import { pushedRefs, receivedRefs, type Update } from "./push-updates.js";

export interface PushOptions extends HooksOptions {
  /** What Git writes to the hook: a line for each ref. */
  input: NodeJS.ReadableStream;
  remote?: string;
}

/** The `pre-push` hook. It judges the commits, and never the work tree, which may be on another branch. */
export function prePush(project: Project, options: PushOptions): Promise<Report> {
  return runGate("push", async () => {
    const updates = pushedRefs(await text(options.input));
    const remote = options.remote ?? process.env.PRE_COMMIT_REMOTE_NAME ?? "origin";
    const check = (): Promise<Report> => judgeUpdates(project, updates, remote);
    return options.repoRoot === undefined || existsSync(options.repoRoot)
      ? check()
      : withFolder(options.repoRoot, check);
  });
}

/** The `pre-receive` hook. It runs no command and no module that a policy names. */
export function preReceive(project: Project, options: PushOptions): Promise<Report> {
  return runGate("push", async () => {
    const updates = receivedRefs(await text(options.input));
    return judgeUpdates(project, updates, undefined);
  });
}

async function judgeUpdates(project: Project, updates: readonly Update[], remote: string | undefined): Promise<Report> {
  const reports: Report[] = [];
  // Notes are commits too, but their trees are no version of the project.
  for (const update of updates.filter(({ ref }) => !ref.startsWith("refs/notes/"))) {
    const { report, judged } = await checkRefUpdate(project, { ...update, remote });
    const outputs = judged && (await runGate("check", () => judgeOutputs(project, judged, remote)));
    const both = combineReports(outputs ? [report, outputs] : [report]);
    reports.push({
      ...both,
      gates: both.gates.map((gate) => ({ ...gate, summary: `${update.ref}: ${gate.summary}` })),
    });
  }
  return combineReports(reports);
}

/** The catalog and outputs at the tip. What the branch only inherited, perhaps from an older generator, is not its fault. */
async function judgeOutputs(
  project: Project,
  { policy, tip, base }: NonNullable<RefUpdate["judged"]>,
  remote: string | undefined,
): Promise<Report> {
  const repository = await project.repository();
  const { mayBeOutput } = project.sourceFor(policy).files;
  const [fork] = tip && base ? await repository.mergeBases(tip, base) : [];
  const changed = tip ? await repository.changedPaths(fork, tip) : [];
  if (!tip || !changed.some((path) => path === POLICY_PATH || isInput(path, policy) || mayBeOutput(path))) {
    return combineReports([]);
  }
  const report = await (await import("../outputs/check-snapshot.js")).checkSnapshot(project, {
    policy,
    repository,
    snapshot: repository.snapshot(tip),
    before: fork === undefined ? undefined : repository.snapshot(fork),
    root: remote === undefined || !repository.workTree ? undefined : repository.root,
  });
  return { ...report, findings: report.findings.map((finding) => ({ commit: tip, ...finding })) };
}
