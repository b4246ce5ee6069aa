import { combineReports, type Report } from "../../core/report.js";
import { shallowClone } from "../git/range.js";
import type { Refs } from "../judge/graph.js";
import { listsOnlyGenerators } from "../policy/policy.js";
import { withoutRepeats } from "../policy/repeats.js";
import type { LedgerRules } from "../policy/rules/ledger/step.js";
import { type Base, describeBase, type JobOptions, tipBefore } from "./base.js";
import { type Context, type HistoryProject, trustedContext } from "./context.js";
import { reportBranch, reportPush } from "./gates.js";
import { noLedger } from "./ledger-reader.js";
import { checkoutBranch, findJudge } from "./pending.js";
import { isReleaseRef, releaseAt } from "./releases.js";

/** The ledger rules, on each commit from the base to `HEAD`, and then on the work tree. */
export async function checkBranch(
  project: HistoryProject,
  options: JobOptions & { rules?: LedgerRules },
): Promise<Report> {
  const { base, policy } = await findJudge(project, "work tree", options);
  const context = await trustedContext(project, policy, options.rules);
  if (base.source === "head" && (await context.repository.shallowCuts()).size > 0)
    throw shallowClone("the published branch");
  const { refs, ...branch } = await checkoutBranch(context, base, "work tree");
  const [head] = branch.heads;
  const paths = policy.ledgers.map(({ path }) => path);
  if (!branch.pending && !head) throw noLedger(paths, "this empty repository");
  // Before a first commit, a repository with no policy file has said nothing of its branches.
  if (!head && !policy.path) refs.missing = "if changed";

  let report = await reportBranch(context, { ...branch, commits: policy.history.endOnly ? "end" : "each" }, refs);
  const pushed = head && (await reportCiPush(context, { ...base, refs }, head, branch.published));
  if (pushed) {
    const both = combineReports(withoutRepeats([report, pushed]));
    report = { ...both, gates: pushed.gates.map((gate) => ({ ...gate, outcome: both.outcome })) };
  }
  if (!listsOnlyGenerators(policy) && report.checked.ledgers === 0 && report.findings.length === 0) {
    throw noLedger(paths, `${base.name}, the commits after it or the work tree`);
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
