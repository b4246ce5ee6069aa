import type { Snapshot } from "../../core/snapshot.js";

/** The part of `node:fs` that the isomorphic-git back end reads through. */
export interface FileSystem {
  promises: {
    readFile(path: string): Promise<unknown>;
    readdir(path: string): Promise<unknown>;
    stat(path: string): Promise<{ isFile(): boolean; isDirectory(): boolean; size: number | bigint }>;
  };
}

/** A file as Git stores it. */
export interface GitFile {
  /** The blob's ID; for a submodule, its commit's. */
  id: string;
  /** `100644`, `100755`, `120000` (a symbolic link) or `160000` (a submodule). */
  mode: string;
}

export const SYMLINK = "120000";
export const SUBMODULE = "160000";

export type GitFiles = ReadonlyMap<string, GitFile>;

/** The index or a commit. A symbolic link is not followed: its content is its target's name. */
export interface GitSnapshot extends Snapshot {
  /** Absent for the index. */
  readonly commit?: string;
  /** Every file at or below a path, in sorted order. No blob is read. */
  files(path: string): Promise<GitFiles>;
}

export interface Commit {
  id: string;
  /** None for a root, and for a commit at which a shallow clone is cut. */
  parents: readonly string[];
}

export interface CommitSummary {
  id: string;
  /** When it was committed, in UTC: `2026-03-01T09:30:00Z`. */
  date: string;
  /** The name that the commit records. */
  author: string;
  subject: string;
}

/** The commits that are reachable from `include` and not from `exclude`. All are full IDs. */
export interface Range {
  include: readonly string[];
  exclude: readonly string[];
}

/**
 * What we read of a Git repository. Commits are full IDs, and paths are relative to `root`. Replacements and grafts
 * are ignored, since they are local and could hide history. An object that cannot be read throws `CannotCheck`.
 */
export interface Repository {
  readonly backend: "native" | "isomorphic";
  readonly root: string;
  /** From Git's own root down to `root`: empty, or with a final slash. */
  readonly prefix: string;
  readonly gitDir: string;
  /** What linked worktrees share; elsewhere the same as `gitDir`. */
  readonly commonDir: string;
  /** `undefined` in a bare repository. */
  readonly workTree: Snapshot | undefined;

  /** The commit that a revision names, with tags peeled; `undefined` if it names none, as an unborn `HEAD` does. */
  resolve(revision: string): Promise<string | undefined>;
  /** The full name of the ref that a revision stands for, such as `refs/heads/main` for `HEAD`. */
  refName(revision: string): Promise<string | undefined>;
  /** The full name of every branch, remote-tracking branch and tag, even a damaged one. */
  refNames(): Promise<string[]>;
  /** Those of these full names that exist, and lead to no object. `resolve` takes such a ref for absent. */
  damagedRefs(names: readonly string[]): Promise<string[]>;
  /** The full name of the branch that `HEAD` is on, even before its first commit. */
  headBranch(): Promise<string | undefined>;
  /** The same repository, with paths relative to another of its folders: empty, or with a final slash. */
  at(prefix: string): Repository;
  /** The other parents of the merge that is in progress. */
  mergeHeads(): Promise<string[]>;
  /** The commits whose parents a shallow clone lacks. */
  shallowCuts(): Promise<ReadonlySet<string>>;

  /** The best common ancestors of `commit` and a merge of `others`. */
  mergeBases(commit: string, ...others: string[]): Promise<string[]>;
  /** Parents come before their children. */
  commits(range: Range): Promise<Commit[]>;
  count(range: Range): Promise<number>;
  summaries(commits: readonly string[]): Promise<CommitSummary[]>;
  /**
   * The commits on the first-parent line of `tip` that change anything at or below `paths`, oldest first. With `most`, it
   * may stop at so many of the newest. Without, it may also give some that only change other files.
   */
  firstParentChanges(
    tip: string,
    exclude: readonly string[],
    paths: readonly string[],
    most?: number,
  ): Promise<CommitSummary[]>;

  /** For each commit, the files at or below `paths`. No blob is read. Those that are not `wanted` may be left out. */
  filesAt(
    commits: readonly string[],
    paths: readonly string[],
    wanted?: (path: string) => boolean,
  ): Promise<GitFiles[]>;
  readBlob(id: string): Promise<Uint8Array>;
  snapshot(commit: string): GitSnapshot;
  /** What would be committed now. A path with an unresolved conflict throws. */
  index(): GitSnapshot;
  /** The paths that differ between a commit (`undefined`: nothing) and another commit, or else the index. */
  changedPaths(from: string | undefined, to?: string): Promise<string[]>;
  /** Whether a sparse checkout leaves this tracked file out of the work tree. */
  isSparse(path: string): Promise<boolean>;
}

export function shortId(commit: string): string {
  return commit.slice(0, 7);
}
