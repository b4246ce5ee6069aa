import { text } from "node:stream/consumers";
import { combineReports, gateReport, type Report, runGate } from "../../core/report.js";

import { branchName, findPublished, pushView } from "../history/published-ref.js";
import { checkRefUpdate, type RefUpdate } from "../history/ref-update.js";
import { currentRevision, revisionOf } from "../history/revision.js";
import { projectFilesAt, projectIn } from "../history/whereabouts.js";
import type { Project } from "../outputs/project.js";
import { POLICY_PATH } from "../policy/policy.js";
import { isInput } from "../policy/resolve.js";
import { withFolder } from "./absent-folder.js";
import { type HooksOptions, locateHooks } from "./location.js";
import { parseUpdates, type Update, updatesFromPreCommit } from "./push-updates.js";
import { withSubfolderNote } from "./subfolder-note.js";

export interface PushOptions extends HooksOptions {
  /** What Git writes to the hook: a line for each ref. */
  input: NodeJS.ReadableStream;
  remote?: string;
}

/** The `pre-push` hook. It judges the commits, and never the work tree, which may be on another branch. */
export function prePush(project: Project, options: PushOptions): Promise<Report> {
  return runGate("push", async () => {
    const remote = options.remote ?? process.env.PRE_COMMIT_REMOTE_NAME ?? "origin";
    const listed = parseUpdates(await text(options.input), "pre-push");
    return withFolder(options.repoRoot ?? ".", async () => {
      const ref = process.env.PRE_COMMIT_REMOTE_BRANCH;
      if (listed.length > 0 || !ref) return judgeUpdates(project, listed, remote);
      const { managerRanPushGate } = await import("./routes.js");
      if (managerRanPushGate(await locateHooks(project, options)))
        return gateReport("push", "judged by Git's own list of refs");
      return judgeUpdates(project, await updatesFromPreCommit(remote, ref), remote);
    });
  });
}

/** The `pre-receive` hook. It runs no command and no module that a policy names. */
export function preReceive(project: Project, options: PushOptions): Promise<Report> {
  return runGate("push", async () => {
    const updates = parseUpdates(await text(options.input), "pre-receive");
    return judgeUpdates(project, updates, undefined);
  });
}

async function judgeUpdates(
  installed: Project,
  updates: readonly Update[],
  remote: string | undefined,
): Promise<Report> {
  const reports: Report[] = [];
  const landed = remote === undefined ? new Map() : await tagsOnRemote(installed, updates);
  for (const update of await inTurn(installed, updates, remote)) {
    const project = await whereItIs(installed, update, remote);
    const { report, judged } = await checkRefUpdate(project, { ...update, remote, landed });
    const known = remote === undefined ? update.ref : update.ref.replace(/^refs\/heads\//, `refs/remotes/${remote}/`);
    if (judged && report.outcome === "pass") landed.set(known, judged.tip);
    const outputs = judged && (await runGate("check", () => judgeOutputs(project, judged, remote)));
    const { prefix } = await project.repository();
    const both = withSubfolderNote(combineReports(outputs ? [report, outputs] : [report]), prefix);
    reports.push({
      ...both,
      gates: both.gates.map((gate) => ({ ...gate, summary: `${update.ref}: ${gate.summary}` })),
    });
  }
  return combineReports(reports);
}

/** A clone has the tags that it pushes already. Until its turn comes, each counts as the remote has it. */
async function tagsOnRemote(project: Project, updates: readonly Update[]): Promise<Map<string, string | undefined>> {
  const tags = new Map<string, string | undefined>();
  for (const { ref, before } of updates.filter((update) => update.ref.startsWith("refs/tags/"))) {
    tags.set(ref, before && (await (await project.repository()).resolve(before)));
  }
  return tags;
}

/** A hook names the folder that it was installed for, and the project may lie in another in the pushed commit. */
async function whereItIs(project: Project, { before, after }: Update, remote: string | undefined): Promise<Project> {
  const known = await project.repository();
  const named = [after, before].find((id) => id && /[^0]/.test(id));
  const commit = named && (await known.resolve(named));
  if (!commit) return project;
  const end = revisionOf(known, commit);
  const published = async (): Promise<string | undefined> =>
    (await findPublished(project, pushView(known, remote), end)).found?.commit;
  const found = await projectIn(project, end, published);
  return found.prefix === known.prefix ? project : { ...project, root: found.root, repository: async () => found };
}

/** The published branch goes first and tags last, so that each ref is judged as if it were pushed after those that it builds on. */
async function inTurn(project: Project, updates: readonly Update[], remote: string | undefined): Promise<Update[]> {
  // Notes are commits too, but their trees are no version of the project.
  const judged = updates.filter(({ ref }) => !ref.startsWith("refs/notes/"));
  if (judged.length < 2) return judged;
  const repository = await project.repository();
  const view = pushView(repository, remote);
  const { found, names } = await findPublished(project, view, await currentRevision(repository));
  const published = (found ? [found.ref] : names).map((name) => `refs/heads/${branchName(name)}`);
  const turnOf = ({ ref, after }: Update): number => {
    if (published.includes(ref)) return 0;
    // What a deleted release alone had may be kept by a tag in the same push.
    return /^0*$/.test(after ?? "") ? 3 : ref.startsWith("refs/heads/") ? 1 : 2;
  };
  return judged.sort((a, b) => turnOf(a) - turnOf(b));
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
  // A branch that has landed as a squash has the inputs of the published tip, and not those of its merge base.
  const published = fork && base ? [...new Set([fork, base])] : [];
  const report = await (await import("../outputs/check-snapshot.js")).checkSnapshot(project, {
    policy,
    repository,
    snapshot: repository.snapshot(tip),
    parents: await Promise.all(published.map((id) => projectFilesAt(project, id, revisionOf(repository, tip)))),
    root: remote === undefined || !repository.workTree ? undefined : repository.root,
  });
  return { ...report, findings: report.findings.map((finding) => ({ commit: tip, ...finding })) };
}
