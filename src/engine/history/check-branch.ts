import { combineReports, type Report } from "../../core/report.js";
import { shallowClone } from "../git/range.js";
import type { Refs } from "../judge/graph.js";
import type { Policy } from "../policy/policy.js";
import type { LedgerRules } from "../policy/rules/ledger/step.js";
import { type Base, type BaseOptions, describeBase, tipBefore } from "./base.js";
import { type Context, type HistoryProject, trustedContext } from "./context.js";
import { reportBranch, reportPush } from "./gates.js";
import type { RefDemand } from "./landing.js";
import { noLedger } from "./ledger-reader.js";
import { assumedBranch, findJudge, workTreeRevision } from "./pending.js";
import { isReleaseRef, publishedRefs, releaseAt } from "./releases.js";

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
  const pending = repository.workTree && (await workTreeRevision(repository, head, policy));
  if (!pending && !head) throw noLedger(pathsOf(policy), "this empty repository");

  const published = await publishedRefs(context, base);
  const commits = policy.history.endOnly ? "end" : "each";
  // Before a first commit, a repository with no policy file has said nothing of its branches.
  const missing = head || policy.path ? base.refs.missing : "if changed";
  const refs: RefDemand = { ...base.refs, missing, assumed: await assumedBranch(repository, head, base) };
  let report = await reportBranch(
    context,
    { published, heads: head ? [head, ...mergeHeads] : [], pending, commits },
    refs,
  );
  const pushed = head && (await reportCiPush(context, { ...base, refs }, head, published));
  if (pushed) report = withWorkTree(pushed, report);
  if (report.checked.ledgers === 0 && report.findings.length === 0) {
    throw noLedger(pathsOf(policy), `${base.name}, the commits after it or the work tree`);
  }
  return { ...report, notes: [describeBase(base), ...report.notes] };
}

/** The verdict of the push hooks, where CI builds a push that publishes IDs. */
async function reportCiPush(
  context: Context,
  { push, otherPush, others, refs }: Base,
  after: string,
  published: Refs,
): Promise<Report | undefined> {
  if (push) return reportPush(context, { published, before: push.before, after }, refs);
  if (!otherPush || !(await isReleaseRef(otherPush.ref, context.policy, others))) return undefined;
  const before = await tipBefore(context.repository, otherPush);
  return reportPush(context, { published, release: releaseAt(otherPush.ref), before, after }, refs);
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

function pathsOf({ ledgers }: Policy): string[] {
  return ledgers.map(({ path }) => path);
}
