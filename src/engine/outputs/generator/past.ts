// What history says of a generator's outputs. The hook's quick path asks too, so this imports nothing large.
import type { Snapshot } from "../../../core/snapshot.js";
import type { Repository } from "../../git/model.js";
import { latestChanges } from "../../git/range.js";
import { isGitSnapshot } from "../../git/snapshot.js";
import { isRead } from "../../policy/generators.js";
import { rootsOf } from "../../policy/path-index.js";
import type { Generator } from "../../policy/policy.js";
import { changedBetween } from "../changes.js";
import { generatorFiles, readOutputs } from "../files.js";

export interface InputChange {
  /** Absent for a root commit. */
  before: Snapshot | undefined;
  after: Snapshot;
  commit: string;
}

/** The last commit on a first-parent line that changed an input. */
export async function lastInputChange(
  repository: Repository,
  tip: string,
  generator: Generator,
): Promise<InputChange | undefined> {
  const roots = rootsOf(generator.inputs);
  for await (const id of latestChanges(repository, tip, roots)) {
    const parent = await repository.resolve(`${id}^`);
    const [before, after] = [parent ? repository.snapshot(parent) : undefined, repository.snapshot(id)];
    // A folder or a glob's root may hold outputs too.
    const changed = before && (await changedBetween(before, after, roots, (path) => isRead(path, generator)));
    if (changed?.length !== 0) return { before, after, commit: id };
  }
  return undefined;
}

/**
 * Those of some files with no marker that had one when the inputs last changed. The same inputs give the same files, so
 * these are outputs still, though the edit that took the marker away has been committed.
 */
export async function lostMarkers(
  repository: Repository,
  files: Snapshot,
  paths: readonly string[],
  generator: Generator,
): Promise<string[]> {
  const tip = isGitSnapshot(files) && files.commit;
  const last = tip && paths.length > 0 && (await lastInputChange(repository, tip, generator));
  return last ? [...(await readOutputs(last.after, paths, generatorFiles(generator))).keys()] : [];
}
