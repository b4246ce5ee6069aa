import type { Snapshot } from "../../core/snapshot.js";
import type { Repository } from "../git/model.js";
import { mustResolve } from "../git/repository.js";

/** The files at a revision. With none, the work tree, or `HEAD` in a bare repository. */
export async function snapshotAt(
  repository: Repository,
  ref?: string,
): Promise<{ snapshot: Snapshot; commit?: string }> {
  if (ref === undefined && repository.workTree) return { snapshot: repository.workTree };
  const commit = await mustResolve(repository, ref ?? "HEAD");
  return { snapshot: repository.snapshot(commit), commit };
}
