import { existsSync } from "node:fs";
import { text } from "node:stream/consumers";
import { CannotCheck } from "../../core/errors.js";
import { combineReports, type Report, runGate } from "../../core/report.js";
import { checkRefUpdate, type RefUpdate } from "../history/ref-update.js";
import type { Project } from "../outputs/project.js";
import { POLICY_PATH } from "../policy/policy.js";
import { isInput } from "../policy/resolve.js";
import { withFolder } from "./absent-folder.js";
import type { HooksOptions } from "./location.js";

export interface PushOptions extends HooksOptions {
  /** What Git writes to the hook: a line for each ref. */
  input: NodeJS.ReadableStream;
  remote?: string;
}

interface Update {
  /** On the receiving side. */
  ref: string;
  before?: string;
  after?: string;
}

const OBJECT = "[\\da-f]{40}|[\\da-f]{64}";
const PUSH_LINE = new RegExp(`^.* (?<after>${OBJECT}) (?<ref>\\S+) (?<before>${OBJECT})$`);
const RECEIVE_LINE = new RegExp(`^(?<before>${OBJECT}) (?<after>${OBJECT}) (?<ref>\\S+)$`);

/** The `pre-push` hook. It judges the commits, and never the work tree, which may be on another branch. */
export function prePush(project: Project, options: PushOptions): Promise<Report> {
  return runGate("push", async () => {
    const listed = parseUpdates(await text(options.input), PUSH_LINE);
    const updates = listed.length > 0 ? listed : updatesFromPreCommit();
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
    const updates = parseUpdates(await text(options.input), RECEIVE_LINE);
    return judgeUpdates(project, updates, undefined);
  });
}

function parseUpdates(input: string, format: RegExp): Update[] {
  return input
    .split(/\r?\n/)
    .filter(Boolean)
    .map((line) => {
      const { ref, before, after } = format.exec(line)?.groups ?? {};
      if (ref) return { ref, before, after };
      throw new CannotCheck({
        message: "the hook's input is not Git's list of refs",
        excerpt: [line.slice(0, 200)],
        help: "pass the hook's standard input on unchanged",
      });
    });
}

/** The pre-commit framework reads Git's list itself, and passes on its first ref in the environment. */
function updatesFromPreCommit(): Update[] {
  const {
    PRE_COMMIT_REMOTE_BRANCH: ref,
    PRE_COMMIT_LOCAL_BRANCH,
    PRE_COMMIT_FROM_REF,
    PRE_COMMIT_TO_REF,
  } = process.env;
  return ref ? [{ ref, before: PRE_COMMIT_FROM_REF, after: PRE_COMMIT_TO_REF ?? PRE_COMMIT_LOCAL_BRANCH }] : [];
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
