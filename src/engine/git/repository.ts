import { realpathSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { CannotCheck } from "../../core/errors.js";
import type { FileSystem, Repository } from "./model.js";
import { type GitLocation, type LocateOptions, locate } from "./native/locate.js";
import { NativeRepository } from "./native/repository.js";
import { GitMissing, type GitOptions } from "./run.js";

export interface RepositoryOptions extends LocateOptions {
  /** A work tree, a folder in one, or a bare repository. The default is the current folder. */
  repoRoot?: string;
  /** `auto` takes native Git, unless an `fs` is given or there is no `git` on `PATH`. */
  backend?: "auto" | "native" | "isomorphic";
  /** Read the repository through this, in place of the disk. */
  fs?: FileSystem;
  /** In a bare repository: the folder, in its commits, that paths are relative to. */
  prefix?: string;
}

/** `located` is where it is, if the caller has already asked Git. */
export async function openRepository(options: RepositoryOptions = {}, located?: GitLocation): Promise<Repository> {
  const { repoRoot = ".", backend = "auto", fs } = options;
  if (fs && backend === "native") {
    throw new CannotCheck({ message: "native Git cannot read through `fs`", help: "leave out `fs` or `backend`" });
  }
  const root = fs ? resolve(repoRoot) : realFolder(repoRoot);
  const prefix = options.prefix?.replace(/^\.?\/*$|^\.\//, "").replace(/([^/])$/, "$1/") ?? "";
  const native = fs ? undefined : await openNative(root, prefix, located ?? locate(root, options));
  if (native && backend !== "isomorphic") return native;
  if (backend === "native") throw new GitMissing();
  const { openIsomorphic } = await import("./isomorphic/repository.js");
  return openIsomorphic(root, { fs, prefix, native });
}

/** `undefined` if there is no `git` on `PATH`. */
async function openNative(
  root: string,
  prefix: string,
  found: GitLocation | Promise<GitLocation>,
): Promise<Repository | undefined> {
  try {
    const location = await found;
    return new NativeRepository(root, location.bare ? { ...location, prefix } : location);
  } catch (error) {
    if (error instanceof GitMissing) return undefined;
    throw error;
  }
}

/** The options with which `runGit` works on the repository at `repoRoot`, from that folder, inside a hook too. */
export async function gitOptionsFor(repoRoot: string): Promise<GitOptions> {
  const cwd = realFolder(repoRoot);
  return { cwd, env: (await locate(cwd)).env };
}

/** The commit that a revision names. Throws `CannotCheck` if it names none. */
export async function mustResolve(repository: Repository, revision: string): Promise<string> {
  const commit = await repository.resolve(revision);
  if (commit) return commit;
  if (revision === "HEAD") throw new CannotCheck({ message: "HEAD has no commit yet", help: "make a commit first" });
  const shallow = (await repository.shallowCuts()).size > 0;
  throw new CannotCheck({
    message: `\`${revision}\` names no commit in this ${shallow ? "shallow clone" : "repository"}`,
    help: `check the name; if the commit is not fetched yet, run: ${fetchCommand(shallow)}`,
  });
}

/** Throws if one of these refs is damaged, and so would pass for absent. Other names than full ones are passed over. */
export async function requireSoundRefs(repository: Repository, refs: readonly string[]): Promise<void> {
  // `origin/HEAD` is left dangling when the default branch gets another name, and that is no damage.
  const names = refs.filter((ref) => ref.startsWith("refs/") && !ref.endsWith("/HEAD"));
  const [damaged] = await repository.damagedRefs([...new Set(names)]);
  if (damaged === undefined) return;
  throw new CannotCheck({
    message: `${damaged} is damaged: it leads to no object, so the IDs that it publishes cannot be read`,
    help: "git fsck finds the damage; delete the ref and fetch it again, or make a new clone",
  });
}

/** Fetches the whole history of every branch, which a single-branch clone would not do unasked. */
export function fetchCommand(shallow: boolean): string {
  return `git fetch${shallow ? " --unshallow" : ""} origin '+refs/heads/*:refs/remotes/origin/*'`;
}

function realFolder(path: string): string {
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) return realpathSync(path);
  throw new CannotCheck({ message: `${resolve(path)} is not a folder`, help: "check --repo-root" });
}
