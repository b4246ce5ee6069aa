import { type Report, runGate } from "../../core/report.js";
import type { Snapshot } from "../../core/snapshot.js";
import type { Repository } from "../git/model.js";
import type { Policy } from "../policy/policy.js";
import { type Base, type BaseOptions, describeBase, findBase } from "./base.js";
import { HISTORY_GATE, reportBranch } from "./branch-report.js";
import { type HistoryOptions, trustedContext } from "./context.js";
import { ledgersOf, policyOf } from "./judging-policy.js";

export interface PendingOptions extends HistoryOptions, BaseOptions {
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
export async function findJudge(repository: Repository, snapshot: Snapshot, options: BaseOptions): Promise<Judge> {
  const [base, head] = await Promise.all([findBase(repository, options), repository.resolve("HEAD")]);
  return {
    base,
    policy: await policyOf(repository, [base.push?.before ?? base.commit, snapshot, head], undefined, options),
  };
}

/** The ledger rules, on content that is about to be committed. Faults that earlier commits made are not its own. */
export function checkPendingLedgers(repository: Repository, options: PendingOptions): Promise<Report> {
  return runGate(HISTORY_GATE, async () => {
    const { snapshot } = options;
    const { base, policy } = options.judge ?? (await findJudge(repository, snapshot, options));
    const head = await repository.resolve("HEAD");
    const heads = [...(head ? [head] : []), ...(options.mergeHeads ?? (await repository.mergeHeads()))];
    const report = await reportBranch(
      await trustedContext(repository, policy, options),
      { base: base.commit, heads, pending: snapshot, commits: "none" },
      await ledgersOf(policy, snapshot, options),
    );
    return report.findings.length > 0 ? { ...report, notes: [describeBase(base), ...report.notes] } : report;
  });
}
