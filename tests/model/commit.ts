import type { Project } from "./project.js";

/** A commit that Git has made, or is about to. */
export interface Commit {
  id: string;
  parents: Commit[];
  project: Project;
}

/** The commit and all that it descends from, parents first. */
export function history(commit: Commit | undefined, seen = new Set<Commit>()): Set<Commit> {
  if (!commit || seen.has(commit)) return seen;
  for (const parent of commit.parents) history(parent, seen);
  return seen.add(commit);
}

/** Oldest first. */
export function firstParentLine(commit: Commit | undefined): Commit[] {
  return commit ? [...firstParentLine(commit.parents[0]), commit] : [];
}

export const contains = (commit: Commit, ancestor: Commit) => history(commit).has(ancestor);

/** As `base..tip`. */
export function commitsAfter(base: Commit | undefined, tip: Commit) {
  const old = history(base);
  return [...history(tip)].filter((commit) => !old.has(commit));
}

export function mergeBases(a: Commit, b: Commit) {
  const ours = history(a);
  const common = [...history(b)].filter((commit) => ours.has(commit));
  return common.filter((commit) => !common.some(({ parents }) => parents.includes(commit)));
}

export const short = (commit: Commit | undefined) => commit?.id.slice(0, 7) ?? "nothing";
