import type { Repository } from "../git/model.js";
import { isAncestor } from "../git/range.js";
import { requireSoundRefs } from "../git/repository.js";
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
      if (found.has(identity)) continue;
      const commit = await resolveIn(repository, view, ref);
      if (!commit) await requireSoundRefs(repository, [ref]);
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

/**
 * The order in which releases gave out their IDs: each after those that it descends from, and otherwise as listed. So of
 * two that disagree, the one that made the change is at fault. What `tip` has needs no order, and is not read.
 */
export async function inOrderOfGiving(
  repository: Repository,
  releases: readonly Release[],
  tip: string | undefined,
): Promise<readonly Release[]> {
  const settled = releases.filter(({ moving }) => !moving);
  const include = [...new Set(settled.map(({ commit }) => commit))];
  const commits = include.length > 1 ? await repository.commits({ include, exclude: tip ? [tip] : [] }) : [];
  const places = new Map(commits.map(({ id }, place) => [id, place]));
  const placeOf = ({ commit }: Release): number => places.get(commit) ?? -1;
  const unvisited = new Map(commits.map(({ id, parents }) => [id, parents]));
  const ordered = new Set<Release>();
  for (const { commit } of settled) {
    const reached = new Set([commit]);
    for (const id of reached) {
      for (const parent of unvisited.get(id) ?? []) reached.add(parent);
      unvisited.delete(id);
    }
    const behind = settled.filter((release) => reached.has(release.commit));
    for (const release of behind.sort((a, b) => placeOf(a) - placeOf(b))) ordered.add(release);
  }
  return [...new Set([...ordered, ...releases])];
}

export async function withDates(repository: Repository, releases: readonly Release[]): Promise<DatedRelease[]> {
  const summaries = await repository.summaries(releases.map(({ commit }) => commit));
  const dates = new Map(summaries.map(({ id, date }) => [id, date]));
  return releases.map(({ name, commit }) => ({ name, commit, date: dates.get(commit) ?? "" }));
}
