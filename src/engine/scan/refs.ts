// Which of a repository's refs publish its IDs.
import { groupBy } from "../../core/group.js";
import type { Repository } from "../git/model.js";

/** The repository's default branch, if the preset's names would miss it. */
export async function unlistedDefaultBranch(
  repository: Repository,
  listed: readonly string[],
): Promise<string | undefined> {
  const isListed = (branch: string): boolean => listed.includes(branch);
  const remoteDefault = (await repository.refName("refs/remotes/origin/HEAD"))?.replace("refs/remotes/origin/", "");
  if (remoteDefault && remoteDefault !== "HEAD") return isListed(remoteDefault) ? undefined : remoteDefault;

  const refs = await repository.refNames();
  const branchesBelow = (folder: string): string[] =>
    refs.filter((ref) => ref.startsWith(folder)).map((ref) => ref.slice(folder.length));
  const [local, pushed] = [branchesBelow("refs/heads/"), branchesBelow("refs/remotes/origin/")];
  if ([...local, ...pushed, ...branchesBelow("refs/remotes/upstream/")].some(isListed)) return undefined;
  const current = (await repository.headBranch())?.replace("refs/heads/", "");
  const branch = pushed.length === 1 ? pushed[0] : current;
  return branch && !isListed(branch) ? branch : undefined;
}

/** The globs of the tags that are named as versions are, such as `v1.2` or `rocm-6.0.2`, the commonest first. */
export function releaseGlobs(refs: readonly string[]): { glob: string; count: number }[] {
  const prefixes = refs.flatMap((ref) => /^refs\/tags\/(?:v(?=\d+$)|[\w/-]*?(?=\d+\.\d))/.exec(ref)?.[0] ?? []);
  return [...groupBy(prefixes, (prefix) => prefix)]
    .map(([prefix, own]) => ({ glob: `${prefix}[0-9]*`, count: own.length }))
    .sort((a, b) => b.count - a.count)
    .filter(({ count }, n, all) => n < 3 && count * 10 >= (all[0]?.count ?? 0));
}
