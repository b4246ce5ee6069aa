import { type Report, runGate } from "../../core/report.js";
import type { Snapshot } from "../../core/snapshot.js";
import type { Policy } from "../policy/policy.js";
import { type Base, type BaseOptions, describeBase, findBase } from "./base.js";
import { HISTORY_GATE, reportBranch } from "./branch-report.js";
import { type HistoryProject, type LedgerRules, trustedContext } from "./context.js";
import { ledgersOf, policyOf } from "./judging-policy.js";

export interface PendingOptions extends BaseOptions {
  rules?: LedgerRules;
  /** The index or the work tree. */
  snapshot: Snapshot;
  /** The other parents of the commit that it would become. Default: `MERGE_HEAD`. */
  mergeHeads?: readonly string[];
  /** What `findJudge` gave, if the caller has already asked. */
  judge?: Judge;
}

/** The published branch, and the policy by which content that leaves it is judged. */
export interface Judge {
  base: Base;
  policy: Policy;
}

/** The base's policy, so that a change cannot excuse itself; the snapshot's own only where the base has none. */
export async function findJudge(project: HistoryProject, snapshot: Snapshot, options: BaseOptions): Promise<Judge> {
  const repository = await project.repository();
  const [base, head] = await Promise.all([findBase(project, options), repository.resolve("HEAD")]);
  return {
    base,
    policy: await policyOf(repository, [base.push?.before ?? base.commit, snapshot, head], undefined, project.choice),
  };
}

/** The ledger rules, on content that is about to be committed. Faults that earlier commits made are not its own. */
export function checkPendingLedgers(project: HistoryProject, options: PendingOptions): Promise<Report> {
  return runGate(HISTORY_GATE, async () => {
    const { snapshot } = options;
    const { base, policy } = options.judge ?? (await findJudge(project, snapshot, options));
    const repository = await project.repository();
    const head = await repository.resolve("HEAD");
    const heads = [...(head ? [head] : []), ...(options.mergeHeads ?? (await repository.mergeHeads()))];
    const report = await reportBranch(
      await trustedContext(project, policy, options.rules),
      { base: base.commit, heads, pending: snapshot, commits: "none" },
      await ledgersOf(policy, snapshot, project.choice),
    );
    return report.findings.length > 0 ? { ...report, notes: [describeBase(base), ...report.notes] } : report;
  });
}
