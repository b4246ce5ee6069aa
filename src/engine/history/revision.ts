import { once } from "../../core/memo.js";
import type { Snapshot } from "../../core/snapshot.js";
import type { Repository } from "../git/model.js";
import { mustResolve } from "../git/repository.js";
import { PENDING } from "../judge/model.js";

/** A commit, or what is about to be one, as seen from Git's root. */
export interface Revision {
  id: string;
  snapshot: Snapshot;
  /** Every file that Git knows of in it. A work tree may hold any number of others. */
  trackedFiles(): Promise<string[]>;
}

export function revisionOf(repository: Repository, commit: string): Revision {
  const snapshot = repository.at("").snapshot(commit);
  return { id: commit, snapshot, trackedFiles: () => snapshot.list("") };
}

/** A work tree's files and the index's are about to be committed. */
export function pendingRevision(repository: Repository, kind: "work tree" | "index"): Revision {
  const top = repository.at("");
  const index = once(() => top.index());
  const snapshot = (kind === "work tree" && top.workTree) || index();
  return { id: PENDING, snapshot, trackedFiles: () => index().list("") };
}

/** The work tree, or `HEAD` in a bare repository. */
export async function currentRevision(repository: Repository): Promise<Revision | undefined> {
  if (repository.workTree) return pendingRevision(repository, "work tree");
  const head = await repository.resolve("HEAD");
  return head === undefined ? undefined : revisionOf(repository, head);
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
