import { CannotCheck } from "../../core/errors.js";
import { gateReport, type Report, runGate } from "../../core/report.js";
import { type Repository, shortId } from "../git/model.js";
import type { Policy } from "../policy/policy.js";
import { contextOf, type HistoryProject, trustedContext } from "./context.js";
import { HISTORY_GATE, reportBranch, reportPush } from "./gates.js";
import { policyOf } from "./judging-policy.js";
import type { RefDemand } from "./published-ref.js";
import { branchName, findPublished, type PublishedRefs, pushView, type RefView } from "./published-ref.js";
import { isReleaseRef, publishedRefs, releaseAt } from "./releases.js";
import { currentRevision, revisionOf } from "./revision.js";

export interface RefUpdateOptions {
  /** The ref on the receiving side, in full: `refs/heads/main`. */
  ref: string;
  /** Object IDs. Absent, or all zeros: the ref is new, or is deleted. */
  before?: string;
  after?: string;
  /** For `pre-push`: the remote's name or URL. Absent on the receiving side, where no module is ever run. */
  remote?: string;
  /** The refs that an earlier part of the same push has moved, by the names that this repository knows them by. */
  landed?: RefView["landed"];
}

export interface RefUpdate {
  report: Report;
  /** What the update was judged by; absent if there was nothing to judge, or that failed. */
  judged?: {
    policy: Policy;
    /** The commit that the ref will name. */
    tip: string | undefined;
    /** For the published branch, its tip before; else the published branch's tip. */
    base: string | undefined;
    published: boolean;
  };
}

/** Judges one ref of a push: the published branch as `audit` would, and any other as `check-abi-history` would. */
export async function checkRefUpdate(project: HistoryProject, options: RefUpdateOptions): Promise<RefUpdate> {
  let judged: RefUpdate["judged"];
  const report = await runGate(HISTORY_GATE, async () => {
    const { ref, remote } = options;
    const repository = await project.repository();
    const [old, next] = [options.before, options.after].map((id) => (id && /[^0]/.test(id) ? id : undefined));
    const [before, tip] = await Promise.all([old, next].map((id) => id && repository.resolve(id)));
    const view = pushView(repository, remote, options.landed);
    const end = tip ? revisionOf(repository, tip) : await currentRevision(repository);
    const branches = await findPublished(project, view, end);
    const published = await isPublished(repository, branches, options);
    const base = published ? before : branches.found?.commit;
    const policy = await policyOf(project, base, end);
    const isRelease = !published && (await isReleaseRef(ref, policy, branches.others));
    if ((published || isRelease) && old && !before) {
      throw new CannotCheck({
        message: `${ref} is at ${shortId(old)} on the remote, and this clone lacks that commit`,
        help: `run: git fetch ${remote ?? "origin"}, then merge or rebase`,
      });
    }
    if (next && !tip && ref.startsWith("refs/heads/")) {
      throw new CannotCheck({ message: `cannot read ${shortId(next)} as a commit`, help: "run: git fsck" });
    }
    if (!tip && !published && !(isRelease && before))
      return gateReport(HISTORY_GATE, `${ref} ${next ? "names no commit" : "is deleted"}`);

    const context = await (remote === undefined ? contextOf : trustedContext)(project, policy);
    judged = { policy, tip, base, published };
    const refs: RefDemand = {
      view,
      missing: "error",
      assumed: ref.startsWith("refs/heads/") ? branchName(ref) : undefined,
    };
    const lines = await publishedRefs(
      context,
      { commit: base, others: branches.others, refs },
      published && tip ? repository.snapshot(tip) : undefined,
    );
    const release = isRelease ? releaseAt(ref) : undefined;
    if (published || isRelease || !tip)
      return reportPush(context, { published: lines, release, before, after: tip }, refs);
    return reportBranch(
      context,
      { published: lines, heads: [tip], commits: policy.history.endOnly ? "end" : "each" },
      refs,
    );
  });
  return { report, judged };
}

async function isPublished(
  repository: Repository,
  { names, found }: PublishedRefs,
  { ref, remote }: RefUpdateOptions,
): Promise<boolean> {
  if (!ref.startsWith("refs/heads/")) return false;
  if (!found) {
    const isServersHead = remote === undefined && (await repository.headBranch()) === ref;
    return isServersHead || names.some((name) => branchName(name) === branchName(ref));
  }
  const full = found.ref.startsWith("refs/") ? found.ref : ((await repository.refName(found.ref)) ?? found.ref);
  const home = /^refs\/remotes\/([^/]+)\//.exec(full)?.[1];
  // Where `upstream` publishes, the `main` of the fork at `origin` is a branch like any other.
  const isFork = home === "upstream" && remote === "origin";
  return !isFork && branchName(full) === branchName(ref);
}
