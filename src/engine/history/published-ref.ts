import type { Repository } from "../git/model.js";
import { requireSoundRefs } from "../git/repository.js";
import type { Release } from "../judge/graph.js";
import { presetPolicy } from "../policy/presets.js";
import { type HistoryProject, isChosen } from "./context.js";
import { policyOf } from "./judging-policy.js";
import type { Revision } from "./revision.js";

export interface PublishedRef {
  /** As the policy spells it. */
  name: string;
  /** In full: `refs/remotes/origin/main`. */
  ref: string;
  commit: string;
}

/** How refs are looked up. */
export interface RefView {
  /** A bare repository, or one that is receiving a push. There, `origin/main` means its own `main`. */
  server: boolean;
  /** A push is being received, so `HEAD` is the default branch, and not what is to be judged. */
  receiving: boolean;
  /** By full name: the refs that an earlier part of the same push has moved, or deleted. */
  landed: ReadonlyMap<string, string | undefined>;
}

/** What a gate makes of a policy that names no existing branch as published. */
export interface RefDemand {
  view: RefView;
  /** `if changed`: the base was given, so only a new list is looked at. */
  missing: "error" | "warning" | "if changed";
  /** A branch that is being created, or that a CI event names. */
  assumed?: string;
}

export interface PublishedRefs {
  /** The policy's list. */
  names: readonly string[];
  /** The published branch. */
  found: PublishedRef | undefined;
  /** The other branches that the list names. Their IDs stay published, so that creating a branch displaces none. */
  others: Release[];
}

export function viewOf({ workTree }: Repository): RefView {
  return { server: !workTree, receiving: false, landed: new Map() };
}

/** For a push hook. `remote` is absent on the receiving side. */
export function pushView(
  { workTree }: Repository,
  remote: string | undefined,
  landed: RefView["landed"] = new Map(),
): RefView {
  return { server: remote === undefined, receiving: remote === undefined && !workTree, landed };
}

export async function resolveIn(repository: Repository, { landed }: RefView, ref: string): Promise<string | undefined> {
  return landed.has(ref) ? landed.get(ref) : repository.resolve(ref);
}

/**
 * Finds the published branch. The policy that names it is the one on the usual published branch, if the project is
 * there: otherwise a branch could name itself. A list that leads nowhere gives way to the usual one.
 */
export async function findPublished(
  project: HistoryProject,
  view: RefView,
  end: Revision | undefined,
): Promise<PublishedRefs> {
  const repository = await project.repository();
  const usualNames = presetPolicy("default").history.published;
  const usual = isChosen(project.choice) ? [] : await findSoundRefs(repository, usualNames, view);
  const policy = await policyOf(project, usual[0]?.commit, end);
  const names = policy.history.published;
  const named =
    names.join() === usualNames.join() && usual.length > 0 ? usual : await findSoundRefs(repository, names, view);
  const [found, ...rest] = named.length > 0 ? named : usual;
  if (!found) return { names, found, others: [] };

  const head = view.receiving ? await findRefs(repository, ["origin/HEAD"], view) : [];
  const placeOf = ({ ref }: PublishedRef): string => /^refs\/(heads|remotes\/[^/]+)\//.exec(ref)?.[0] ?? "";
  const isCheckedOut = ({ name }: PublishedRef): boolean =>
    view.server && !view.receiving && branchName(name) === "HEAD";
  const siblings = [...rest.filter((other) => !isCheckedOut(other)), ...head].filter(
    (other) => placeOf(other) === placeOf(found) && other.ref !== found.ref,
  );
  const others = new Map(siblings.map(({ ref, commit }) => [ref, { name: shortName(ref), commit }]));
  return { names, found, others: [...others.values()] };
}

async function findSoundRefs(repository: Repository, names: readonly string[], view: RefView): Promise<PublishedRef[]> {
  const refs = names.flatMap((name) => refsNamed(name, view));
  const [found] = await Promise.all([findRefs(repository, names, view), requireSoundRefs(repository, refs)]);
  return found;
}

/** Those of the names that exist, in their order. Of one repository's branches, its default one comes first. */
export async function findRefs(
  repository: Repository,
  names: readonly string[],
  view: RefView,
): Promise<PublishedRef[]> {
  const head = view.receiving ? await repository.headBranch() : undefined;
  const looked = await Promise.all(names.map((name) => findRef(repository, name, view, head)));
  const found = looked.filter((ref) => ref !== undefined);
  for (const [n, { ref, commit }] of found.entries()) {
    // Git is asked which branch `origin/HEAD` stands for only where that could matter.
    const isKnown = found.slice(0, n).some((earlier) => earlier.commit === commit);
    if (/(^|\/)HEAD$/.test(ref))
      (found[n] as PublishedRef).ref = isKnown ? "" : ((await repository.refName(ref)) ?? ref);
  }
  const moved = found.map((ref) => ({ ...ref, commit: view.landed.get(ref.ref) ?? ref.commit }));
  const first = head ?? (await listedDefault(repository, found));
  return [...moved.filter(({ ref }) => ref === first), ...moved.filter(({ ref }) => ref !== first && ref !== "")];
}

/**
 * Where a clone has several of the listed branches, the one that `origin/HEAD` stands for, if that is listed too. So a
 * new `main` does not displace `trunk`, and a topic that was checked out where the clone came from displaces nothing.
 */
async function listedDefault(repository: Repository, found: readonly PublishedRef[]): Promise<string | undefined> {
  const listed = found.filter(({ name, ref }) => name !== "origin/HEAD" && ref.startsWith("refs/remotes/origin/"));
  if (listed.length < 2 || listed[0] !== found[0] || !found.some(({ name }) => name === "origin/HEAD"))
    return undefined;
  const usual = await repository.refName("refs/remotes/origin/HEAD");
  return listed.find(({ ref }) => ref === usual)?.ref;
}

async function findRef(
  repository: Repository,
  name: string,
  view: RefView,
  head: string | undefined,
): Promise<PublishedRef | undefined> {
  const refs = refsNamed(name, view, head);
  const commits = await Promise.all(refs.map((ref) => resolveIn(repository, view, ref)));
  const at = commits.findIndex(Boolean);
  return at === -1 ? undefined : { name, ref: refs[at] as string, commit: commits[at] as string };
}

/** What a name may stand for. Branches come first, so that a tag named `main` cannot stand in for the branch. */
function refsNamed(name: string, view: RefView, head = "HEAD"): string[] {
  const own = branchName(name);
  const onServer = own === "HEAD" ? head : `refs/heads/${own}`;
  return [...(view.server ? [onServer] : []), `refs/remotes/${name}`, `refs/heads/${name}`, name];
}

/** `main`, for `origin/main` or `refs/heads/main`. */
export function branchName(ref: string): string {
  return ref.replace(/^(refs\/heads|refs\/remotes\/[^/]+|origin|upstream)\//, "");
}

export function shortName(ref: string): string {
  return ref.replace(/^refs\/(tags|heads|remotes\/[^/]+)\//, "");
}
