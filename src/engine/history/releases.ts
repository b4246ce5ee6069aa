import { unlessInvalid } from "../../core/errors.js";
import { once } from "../../core/memo.js";
import type { Snapshot } from "../../core/snapshot.js";
import type { Repository } from "../git/model.js";
import { requireSoundRefs } from "../git/repository.js";
import type { Refs, Release } from "../judge/graph.js";
import { findPolicy } from "../policy/load.js";
import type { Policy } from "../policy/policy.js";
import type { DatedRelease } from "../report/timeline.js";
import type { Context } from "./context.js";
import { type RefView, resolveIn, shortName } from "./published-ref.js";

/** The places in which a release is looked for. Of several refs with one name, the first counts. */
const PLACES = ["refs/tags/", "refs/remotes/upstream/", "refs/remotes/origin/", "refs/heads/"];

/** `v9` comes before `v10`. */
const byNumbers = once(() => new Intl.Collator("en", { numeric: true }));

/** Whether `history.releases` names a ref, by its full name or without the part that says where it is. */
async function releaseTest(globs: readonly string[]): Promise<(ref: string) => boolean> {
  if (globs.length === 0) return () => false;
  const { default: picomatch } = await import("picomatch");
  const matches = picomatch(globs.map((glob) => glob.replace(/^(origin|upstream)\//, "refs/heads/")));
  return (ref) => {
    const own = ref.replace(/^refs\/remotes\/[^/]+\//, "refs/heads/");
    return matches(own) || matches(shortName(own));
  };
}

/** The refs that `history.releases` names. */
export async function findReleases(
  repository: Repository,
  globs: readonly string[],
  view: RefView,
): Promise<Release[]> {
  if (globs.length === 0) return [];
  const isRelease = await releaseTest(globs);
  const refs = [...new Set([...(await repository.refNames()), ...view.landed.keys()])].filter(isRelease);
  const placed = PLACES.flatMap((place) => refs.filter((ref) => ref.startsWith(place) && shortName(ref) !== "HEAD"));
  const commits = await Promise.all(placed.map((ref) => resolveIn(repository, view, ref)));
  const [found, absent] = [new Map<string, Release>(), [] as string[]];
  for (const [n, ref] of placed.entries()) {
    const [commit, identity] = [commits[n], ref.startsWith("refs/tags/") ? ref : shortName(ref)];
    if (found.has(identity)) continue;
    if (commit) found.set(identity, { ...releaseAt(ref), commit });
    else if (!view.landed.has(ref)) absent.push(ref);
  }
  await requireSoundRefs(repository, absent);
  return [...found.values()].sort((a, b) => byNumbers().compare(a.name, b.name));
}

/** The published branch, and everything else whose IDs are published, or would be once `end` has landed. */
export async function publishedRefs(
  { repository, policy, chosen }: Context,
  { commit, others, refs }: { commit: string | undefined; others: readonly Release[]; refs: { view: RefView } },
  end?: Snapshot,
): Promise<Refs> {
  const landing = end && !chosen ? await findPolicy(end).catch(unlessInvalid) : undefined;
  const named = await findReleases(
    repository,
    [...policy.history.releases, ...(landing?.history.releases ?? [])],
    refs.view,
  );
  return {
    main: commit,
    releases: [...others, ...named.filter(({ name }) => !others.some((other) => other.name === name))],
  };
}

/** Whether a ref publishes IDs: `history.releases` names it, or it is among the `others` of the published branch. */
export async function isReleaseRef(ref: string, policy: Policy, others: readonly Release[]): Promise<boolean> {
  const isOther = ref.startsWith("refs/heads/") && others.some(({ name }) => name === shortName(ref));
  return isOther || (await releaseTest(policy.history.releases))(ref);
}

export function releaseAt(ref: string): Omit<Release, "commit"> {
  return { name: shortName(ref), isTag: ref.startsWith("refs/tags/") || undefined };
}

export async function withDates(repository: Repository, releases: readonly Release[]): Promise<DatedRelease[]> {
  const summaries = await repository.summaries(releases.map(({ commit }) => commit));
  return releases.map(({ name, commit }, n) => ({ name, commit, date: summaries[n]?.date ?? "" }));
}
