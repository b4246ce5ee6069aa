import { combineReports, type Report } from "../../core/report.js";
import { withChanges } from "../../core/snapshot.js";
import type { Repository } from "../git/model.js";
import { shallowClone } from "../git/range.js";
import type { LedgerPolicy, Policy } from "../policy/policy.js";
import type { LedgerRules } from "../policy/rules/ledger/step.js";
import { type Base, type BaseOptions, describeBase, tipBefore } from "./base.js";
import { reportBranch } from "./branch-report.js";
import { type Context, type HistoryProject, trustedContext } from "./context.js";
import { noLedger } from "./ledger-reader.js";
import { assumedBranch, findJudge } from "./pending.js";
import type { RefDemand } from "./policy-check.js";
import type { Release } from "./published-ref.js";
import { reportPush } from "./push.js";
import { isReleaseRef, reportReleasePush } from "./release-push.js";
import { releasesBeside } from "./releases.js";
import { pendingRevision, type Revision } from "./revision.js";

/** The ledger rules, on each commit from the base to `HEAD`, and then on the work tree. */
export async function checkBranch(
  project: HistoryProject,
  options: BaseOptions & { rules?: LedgerRules },
): Promise<Report> {
  const repository = await project.repository();
  const [head, mergeHeads, { base, policy }] = await Promise.all([
    repository.resolve("HEAD"),
    repository.mergeHeads(),
    findJudge(project, "work tree", options),
  ]);
  if (base.source === "head" && (await repository.shallowCuts()).size > 0) throw shallowClone("the published branch");
  const context = await trustedContext(project, policy, options.rules);
  const pending = repository.workTree && (await withSparseFiles(repository, head, policy.ledgers));
  if (!pending && !head) throw noLedger(pathsOf(policy), "this empty repository");

  const releases = await releasesBeside(context, base.others, base.refs.view);
  const commits = policy.history.endOnly ? "end" : "each";
  // Before a first commit, a repository with no policy file has said nothing of its branches.
  const missing = head || policy.path ? base.refs.missing : "if changed";
  const refs: RefDemand = { ...base.refs, missing, assumed: await assumedBranch(repository, head, base) };
  let report = await reportBranch(
    context,
    { base: base.commit, releases, heads: head ? [head, ...mergeHeads] : [], pending, commits },
    refs,
  );
  const pushed = head && (await reportCiPush(context, { ...base, refs }, head, releases));
  if (pushed) report = withWorkTree(pushed, report);
  if (report.checked.ledgers === 0 && report.findings.length === 0) {
    throw noLedger(pathsOf(policy), `${base.name}, the commits after it or the work tree`);
  }
  return { ...report, notes: [describeBase(base), ...report.notes] };
}

/** The verdict of the push hooks, where CI builds a push that publishes IDs. */
async function reportCiPush(
  context: Context,
  { commit, push, otherPush, others, refs }: Base,
  after: string,
  releases: readonly Release[],
): Promise<Report | undefined> {
  if (push) return reportPush(context, { before: push.before, after, releases }, refs);
  if (!otherPush || !(await isReleaseRef(otherPush.ref, context.policy, others))) return undefined;
  const before = await tipBefore(context.repository, otherPush);
  return reportReleasePush(context, { ref: otherPush.ref, before, after, base: commit, releases }, refs);
}

function withWorkTree(pushed: Report, workTree: Report): Report {
  // What the push itself broke stands on the published branch by now, and is not told a second time.
  const known = new Set(pushed.findings.map(({ key }) => key));
  const fresh = workTree.findings.filter(({ key }) => !known.has(key));
  const { outcome, findings, notes } = combineReports([pushed, { ...workTree, findings: fresh }]);
  const gates = pushed.gates.map((gate) => ({ ...gate, outcome }));
  return {
    ...pushed,
    outcome,
    findings,
    notes,
    gates,
    checked: { ...workTree.checked, commits: pushed.checked.commits ?? 0 },
  };
}

/** A ledger that a sparse checkout leaves out is not deleted. */
async function withSparseFiles(
  repository: Repository,
  head: string | undefined,
  ledgers: readonly LedgerPolicy[],
): Promise<Revision> {
  const onDisk = pendingRevision(repository, "work tree");
  const { snapshot } = onDisk;
  const hidden = new Map<string, Uint8Array>();
  for (const { path } of head ? ledgers : []) {
    if ((await snapshot.list(repository.prefix + path)).length > 0 || !(await repository.isSparse(path))) continue;
    const bytes = await repository.index().read(path);
    if (bytes) hidden.set(repository.prefix + path, bytes);
  }
  return hidden.size > 0 ? { ...onDisk, snapshot: withChanges(snapshot, hidden) } : onDisk;
}

function pathsOf({ ledgers }: Policy): string[] {
  return ledgers.map(({ path }) => path);
}
