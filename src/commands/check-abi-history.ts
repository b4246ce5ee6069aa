import { combineReports, type Report, runCheck } from "../core/report.js";
import { type Snapshot, withChanges } from "../core/snapshot.js";
import type { Repository } from "../engine/git/model.js";
import { shallowClone } from "../engine/git/range.js";
import { type BaseOptions, describeBase, findBase } from "../engine/history/base.js";
import { HISTORY_GATE, reportBranch } from "../engine/history/branch-report.js";
import { type HistoryOptions, openHistory, trustedContext } from "../engine/history/context.js";
import { ledgersOf, policyOf } from "../engine/history/judging-policy.js";
import { noLedger } from "../engine/history/ledger-reader.js";
import type { LedgerPolicy, Policy } from "../engine/policy/policy.js";

export interface CheckAbiHistoryOptions extends HistoryOptions, BaseOptions {}

/** The ledger rules, on each commit from the base to `HEAD`, and then on the work tree. */
export function checkAbiHistory(options: CheckAbiHistoryOptions = {}): Promise<Report> {
  return runCheck(HISTORY_GATE, async () => {
    const repository = await openHistory(options);
    const [head, mergeHeads, base] = await Promise.all([
      repository.resolve("HEAD"),
      repository.mergeHeads(),
      findBase(repository, options),
    ]);
    if (base.source === "head" && (await repository.shallowCuts()).size > 0) throw shallowClone("the published branch");
    const { workTree } = repository;
    const policy = await policyOf(repository, [base.push?.before ?? base.commit, workTree, head], base.commit, options);
    const context = await trustedContext(repository, policy, options);
    const ledgers = await ledgersOf(policy, workTree ?? (head ? repository.snapshot(head) : undefined), options);
    const pending = workTree && (await withSparseFiles(repository, workTree, head, ledgers));
    const heads = head ? [head, ...mergeHeads] : [];
    if (!pending && !head) throw noLedger(pathsOf(policy), "this empty repository");

    const commits = policy.history.endOnly ? "end" : "each";
    let report = await reportBranch(context, { base: base.commit, heads, pending, commits }, ledgers);
    if (base.push) {
      const pushed = await (await import("../engine/history/push.js")).reportPush(context, base.push.before, head);
      report = withWorkTree(pushed, report);
    }
    if (report.checked.ledgers === 0 && report.findings.length === 0) {
      throw noLedger(pathsOf(policy), `${base.name}, the commits after it or the work tree`);
    }
    return { ...report, notes: [describeBase(base), ...report.notes] };
  });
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
