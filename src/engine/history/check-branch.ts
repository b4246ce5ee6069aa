import { combineReports, type Report } from "../../core/report.js";
import { type Snapshot, withChanges } from "../../core/snapshot.js";
import type { Repository } from "../git/model.js";
import { shallowClone } from "../git/range.js";
import type { LedgerPolicy, Policy } from "../policy/policy.js";
import { type BaseOptions, describeBase, findBase } from "./base.js";
import { reportBranch } from "./branch-report.js";
import { type HistoryProject, type LedgerRules, trustedContext } from "./context.js";
import { ledgersOf, policyOf } from "./judging-policy.js";
import { noLedger } from "./ledger-reader.js";
import { reportPush } from "./push.js";

/** The ledger rules, on each commit from the base to `HEAD`, and then on the work tree. */
export async function checkBranch(
  project: HistoryProject,
  options: BaseOptions & { rules?: LedgerRules },
): Promise<Report> {
  const repository = await project.repository();
  const [head, mergeHeads, base] = await Promise.all([
    repository.resolve("HEAD"),
    repository.mergeHeads(),
    findBase(project, options),
  ]);
  if (base.source === "head" && (await repository.shallowCuts()).size > 0) throw shallowClone("the published branch");
  const { workTree } = repository;
  const policy = await policyOf(
    repository,
    [base.push?.before ?? base.commit, workTree, head],
    base.commit,
    project.choice,
  );
  const context = await trustedContext(project, policy, options.rules);
  const ledgers = await ledgersOf(policy, workTree ?? (head ? repository.snapshot(head) : undefined), project.choice);
  const pending = workTree && (await withSparseFiles(repository, workTree, head, ledgers));
  const heads = head ? [head, ...mergeHeads] : [];
  if (!pending && !head) throw noLedger(pathsOf(policy), "this empty repository");

  const commits = policy.history.endOnly ? "end" : "each";
  let report = await reportBranch(context, { base: base.commit, heads, pending, commits }, ledgers);
  if (base.push) report = withWorkTree(await reportPush(context, base.push.before, head), report);
  if (report.checked.ledgers === 0 && report.findings.length === 0) {
    throw noLedger(pathsOf(policy), `${base.name}, the commits after it or the work tree`);
  }
  return { ...report, notes: [describeBase(base), ...report.notes] };
}

function withWorkTree(pushed: Report, workTree: Report): Report {
  const { outcome, findings, notes } = combineReports([pushed, workTree]);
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
  workTree: Snapshot,
  head: string | undefined,
  ledgers: readonly LedgerPolicy[],
): Promise<Snapshot> {
  const hidden = new Map<string, Uint8Array>();
  for (const { path } of head ? ledgers : []) {
    if ((await workTree.list(path)).length > 0 || !(await repository.isSparse(path))) continue;
    const bytes = await repository.index().read(path);
    if (bytes) hidden.set(path, bytes);
  }
  return hidden.size > 0 ? withChanges(workTree, hidden) : workTree;
}

function pathsOf({ ledgers }: Policy): string[] {
  return ledgers.map(({ path }) => path);
}
