import type { Repository } from "../git/model.js";
import { isAncestor } from "../git/range.js";
import type { Policy } from "../policy/policy.js";
import type { DatedRelease } from "../report/timeline.js";
import type { Context } from "./context.js";
import { type RefView, type Release, resolveIn, shortName } from "./published-ref.js";

/** The places in which a release is looked for. Of several refs with one name, the first counts. */
const PLACES = ["refs/tags/", "refs/remotes/upstream/", "refs/remotes/origin/", "refs/heads/"];

/** Whether `history.releases` names a ref, by its full name or without the part that says where it is. */
export async function releaseTest({ history }: Policy): Promise<(ref: string) => boolean> {
  if (history.releases.length === 0) return () => false;
  const { default: picomatch } = await import("picomatch");
  const matches = picomatch(history.releases.map((glob) => glob.replace(/^(origin|upstream)\//, "refs/heads/")));
  return (ref) => {
    const own = ref.replace(/^refs\/remotes\/[^/]+\//, "refs/heads/");
    return matches(own) || matches(shortName(own));
  };
}

/** The refs that `history.releases` names, but for those that are older than the policy's `start`. */
export async function findReleases(repository: Repository, policy: Policy, view: RefView): Promise<Release[]> {
  if (policy.history.releases.length === 0) return [];
  const isRelease = await releaseTest(policy);
  const refs = [...new Set([...(await repository.refNames()), ...view.landed.keys()])].filter(isRelease);
  const start = policy.history.start && (await repository.resolve(policy.history.start));
  const found = new Map<string, Release>();
  for (const place of PLACES) {
    for (const ref of refs.filter((name) => name.startsWith(place) && shortName(name) !== "HEAD")) {
      const identity = place === "refs/tags/" ? ref : shortName(ref);
      const commit = found.has(identity) ? undefined : await resolveIn(repository, view, ref);
      if (!commit || (start && commit !== start && (await isAncestor(repository, commit, start)))) continue;
      found.set(identity, { name: shortName(ref), commit });
    }
  }
  return [...found.values()].sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
}

/** Everything besides the base whose IDs are published. */
export async function releasesBeside(context: Context, others: readonly Release[], view: RefView): Promise<Release[]> {
  const named = await findReleases(context.repository, context.policy, view);
  return [...others, ...named.filter(({ name }) => !others.some((other) => other.name === name))];
}

export async function withDates(repository: Repository, releases: readonly Release[]): Promise<DatedRelease[]> {
  const summaries = await repository.summaries(releases.map(({ commit }) => commit));
  const dates = new Map(summaries.map(({ id, date }) => [id, date]));
  return releases.map(({ name, commit }) => ({ name, commit, date: dates.get(commit) ?? "" }));
}
