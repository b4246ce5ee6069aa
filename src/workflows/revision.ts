import type { Snapshot } from "../core/snapshot.js";
import { mustResolve, openRepository, type Repository, type RepositoryOptions } from "../git/repository.js";
import type { PolicyOptions } from "../policy/policy.js";
import { findRoot } from "./project.js";

export interface RevisionOptions extends RepositoryOptions, PolicyOptions {}

export function repositoryFor(options: RevisionOptions): Promise<Repository> {
  return openRepository({ ...options, repoRoot: options.fs ? options.repoRoot : findRoot(options.repoRoot) });
}

/** The files at a revision. With none, the work tree, or `HEAD` in a bare repository. */
export async function snapshotAt(
  repository: Repository,
  ref?: string,
): Promise<{ snapshot: Snapshot; commit?: string }> {
  if (ref === undefined && repository.workTree) return { snapshot: repository.workTree };
  const commit = await mustResolve(repository, ref ?? "HEAD");
  return { snapshot: repository.snapshot(commit), commit };
}
