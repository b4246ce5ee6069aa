import { type Report, runGate } from "../../core/report.js";
import { withChanges } from "../../core/snapshot.js";
import type { Repository } from "../git/model.js";
import { filesAt } from "../ledger/paths.js";
import type { Policy } from "../policy/policy.js";
import type { LedgerRules } from "../policy/rules/ledger/step.js";
import { type Base, type BaseOptions, describeBase, findBase, type JobOptions } from "./base.js";
import { type Context, type HistoryProject, trustedContext } from "./context.js";
import { type Branch, HISTORY_GATE, reportBranch } from "./gates.js";
import { policyOf } from "./judging-policy.js";
import type { RefDemand } from "./published-ref.js";
import { branchName } from "./published-ref.js";
import { publishedRefs } from "./releases.js";
import { currentRevision, pendingRevision, type Revision } from "./revision.js";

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
  options: JobOptions,
): Promise<Judge> {
  const repository = await project.repository();
  const base = await findBase(project, options);
  const end = kind === "index" ? pendingRevision(repository, kind) : await currentRevision(repository);
  return { base, policy: await policyOf(project, base.push?.before ?? base.commit, end) };
}

/** A checkout as a branch: `HEAD`, the other side of a merge, and the index or the work tree on top of them. */
export async function checkoutBranch(
  context: Context,
  base: Base,
  kind: "work tree" | "index",
  mergeHeads?: readonly string[],
): Promise<Omit<Branch, "commits"> & { refs: RefDemand }> {
  const { repository, policy } = context;
  const [head, merged] = await Promise.all([repository.resolve("HEAD"), mergeHeads ?? repository.mergeHeads()]);
  const onDisk = kind === "work tree" && repository.workTree && (await workTreeRevision(repository, head, policy));
  // A first commit creates the branch that it is made on.
  const assumed = head ? base.refs.assumed : branchName((await repository.headBranch()) ?? "");
  // With no base given, a branch that forks from a release may be meant for that release.
  const isAimed = base.source !== "policy";
  const published = await publishedRefs(
    context,
    base,
    isAimed && kind === "work tree" ? repository.workTree : undefined,
  );
  const isForBase = isAimed || published.releases.some(({ commit }) => commit === head);
  return {
    published,
    bringsReleases: kind === "work tree" && isForBase,
    heads: head ? [head, ...merged] : [],
    pending: kind === "index" ? pendingRevision(repository, kind) : onDisk || undefined,
    refs: { ...base.refs, assumed },
  };
}

/** The ledger rules, on the index or the work tree. The index does not answer for the faults that `HEAD` has. */
export function checkPendingLedgers(
  project: HistoryProject,
  options: PendingOptions = {},
  kind: "work tree" | "index" = "index",
): Promise<Report> {
  return runGate(HISTORY_GATE, async () => {
    const { base, policy } = options.judge ?? (await findJudge(project, kind, options));
    const context = await trustedContext(project, policy, options.rules);
    const { refs, ...branch } = await checkoutBranch(context, base, kind, options.mergeHeads);
    const report = await reportBranch(context, { ...branch, commits: kind === "index" ? "none" : "standing" }, refs);
    return report.findings.length > 0 ? { ...report, notes: [describeBase(base), ...report.notes] } : report;
  });
}

/** The work tree. A ledger that a sparse checkout leaves out is not deleted. */
async function workTreeRevision(
  repository: Repository,
  head: string | undefined,
  { ledgers }: Policy,
): Promise<Revision> {
  const onDisk = pendingRevision(repository, "work tree");
  const { snapshot } = onDisk;
  const hidden = new Map<string, Uint8Array>();
  const paths = await Promise.all(ledgers.map(({ path }) => (head ? filesAt(repository.snapshot(head), path) : [])));
  for (const path of paths.flat()) {
    if ((await snapshot.list(repository.prefix + path)).length > 0 || !(await repository.isSparse(path))) continue;
    const bytes = await repository.index().read(path);
    if (bytes) hidden.set(repository.prefix + path, bytes);
  }
  return hidden.size > 0 ? { ...onDisk, snapshot: withChanges(snapshot, hidden) } : onDisk;
}
