import { type Report, runGate } from "../../core/report.js";
import type { Repository } from "../git/model.js";
import type { Policy } from "../policy/policy.js";
import type { LedgerRules } from "../policy/rules/ledger/step.js";
import { type Base, type BaseOptions, describeBase, findBase } from "./base.js";
import type { Branch } from "./branch-graph.js";
import { HISTORY_GATE, reportBranch } from "./branch-report.js";
import { type HistoryProject, trustedContext } from "./context.js";
import { policyOf } from "./judging-policy.js";
import { branchName } from "./published-ref.js";
import { releasesBeside } from "./releases.js";
import { currentRevision, pendingRevision } from "./revision.js";

export interface PendingOptions extends BaseOptions {
  rules?: LedgerRules;
  /** The other parents of the commit that the index would become. Default: `MERGE_HEAD`. */
  mergeHeads?: readonly string[];
  /** What `findJudge` gave, if the caller has already asked. */
  judge?: Judge;
}

/** The published branch, and the policy by which content that leaves it is judged. */
export interface Judge {
  base: Base;
  policy: Policy;
}

export async function findJudge(
  project: HistoryProject,
  kind: "work tree" | "index",
  options: BaseOptions,
): Promise<Judge> {
  const repository = await project.repository();
  const base = await findBase(project, options);
  const end = kind === "index" ? pendingRevision(repository, kind) : await currentRevision(repository);
  return { base, policy: await policyOf(project, base.push?.before ?? base.commit, end) };
}

/** The ledger rules, on the index. Faults that earlier commits made are not its own. */
export function checkPendingLedgers(project: HistoryProject, options: PendingOptions = {}): Promise<Report> {
  return runGate(HISTORY_GATE, async () => {
    const { base, policy } = options.judge ?? (await findJudge(project, "index", options));
    const context = await trustedContext(project, policy, options.rules);
    const { repository } = context;
    const head = await repository.resolve("HEAD");
    const heads = [...(head ? [head] : []), ...(options.mergeHeads ?? (await repository.mergeHeads()))];
    const releases = await releasesBeside(context, base.others, base.refs.view);
    const assumed = await assumedBranch(repository, head, base);
    const branch: Branch = {
      base: base.commit,
      releases,
      heads,
      pending: pendingRevision(repository, "index"),
      commits: "none",
    };
    const report = await reportBranch(context, branch, { ...base.refs, assumed });
    return report.findings.length > 0 ? { ...report, notes: [describeBase(base), ...report.notes] } : report;
  });
}

/** The branch that counts as existing though it may not yet. A first commit creates the one that it is made on. */
export async function assumedBranch(
  repository: Repository,
  head: string | undefined,
  base: Base,
): Promise<string | undefined> {
  return head ? base.refs.assumed : branchName((await repository.headBranch()) ?? "");
}
