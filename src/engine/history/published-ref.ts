import type { Repository } from "../git/model.js";
import { findPolicy, loadPolicy } from "../policy/load.js";
import type { Policy, PolicyOptions } from "../policy/policy.js";
import { presetPolicy } from "../policy/presets.js";

export interface PublishedRef {
  /** As the policy spells it. */
  name: string;
  /** In full: `refs/remotes/origin/main`. */
  ref: string;
  commit: string;
}

export interface Published {
  /** The policy's list. */
  names: readonly string[];
  /** The first of them that exists. */
  found: PublishedRef | undefined;
}

/**
 * Finds the published branch. The policy that names it is the one on the usual published branch, if that has a policy
 * file: otherwise a branch could name itself. On a `server`, `origin/main` means its own `main`.
 */
export async function findPublished(
  repository: Repository,
  options: PolicyOptions,
  server = !repository.workTree,
): Promise<Published> {
  const lookUp = async (names: readonly string[]): Promise<Published> => {
    const refs = await Promise.all(names.map((name) => findRef(repository, name, server)));
    return { names, found: refs.find(Boolean) };
  };
  if (options.policy !== undefined || options.preset !== undefined) {
    return lookUp((await loadPolicy([], options)).history.published);
  }
  const usual = await lookUp(presetPolicy("default").history.published);
  const theirs = usual.found && (await findPolicy(repository.snapshot(usual.found.commit)));
  const policy = theirs?.path ? theirs : await ownPolicy(repository);
  const names = policy?.history.published ?? usual.names;
  if (names.join() === usual.names.join()) return usual;
  const chosen = await lookUp(names);
  return chosen.found || !theirs || theirs.path ? chosen : usual;
}

async function ownPolicy(repository: Repository): Promise<Policy | undefined> {
  const onDisk = repository.workTree && (await findPolicy(repository.workTree));
  const head = !onDisk && (await repository.resolve("HEAD"));
  return head ? findPolicy(repository.snapshot(head)) : onDisk;
}

/** Branches come first, so that a tag named `main` cannot stand in for the branch. */
async function findRef(repository: Repository, name: string, server: boolean): Promise<PublishedRef | undefined> {
  const own = branchName(name);
  const refs = [`refs/remotes/${name}`, `refs/heads/${name}`, name];
  if (server) refs.unshift(own === "HEAD" ? own : `refs/heads/${own}`);
  const commits = await Promise.all(refs.map((ref) => repository.resolve(ref)));
  const at = commits.findIndex(Boolean);
  return at === -1 ? undefined : { name, ref: refs[at] as string, commit: commits[at] as string };
}

/** `main`, for `origin/main` or `refs/heads/main`. */
export function branchName(ref: string): string {
  return ref.replace(/^(refs\/heads|refs\/remotes\/[^/]+|origin|upstream)\//, "");
}
