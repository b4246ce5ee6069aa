import { plural } from "../../core/text.js";
import { comingPicks, stopAfter } from "../git/operation.js";
import { driverObstacle, installDriver } from "../hooks/driver.js";
import { locateHooks } from "../hooks/location.js";
import type { Move } from "../ledger/merge.js";
import type { Project } from "../outputs/project.js";
import { referenceTest, rewriteReferences } from "./references.js";
import { readText, type StoppedMerge } from "./stopped-merge.js";

/**
 * The later commits of a rebase were written with the old IDs, and Git may apply them with no conflict and no hook.
 * The driver stops those that change the ledger or an output; an `edit` step stops those that only use an old ID.
 */
export async function guardLaterSteps(
  project: Project,
  merge: StoppedMerge,
  moves: readonly Move[],
): Promise<string[]> {
  const { repository, policy, operation } = merge;
  if (moves.length === 0 || (operation?.kind !== "rebase" && operation?.kind !== "cherry-pick")) return [];
  const notes: string[] = [];
  const location = await locateHooks(project);
  if (await driverObstacle(location, policy)) {
    await installDriver(location, merge);
    notes.push(
      "installed the merge driver, so that a later commit with the old IDs cannot slip through as a clean merge",
    );
  }

  const stops: string[] = [];
  for (const pick of new Set(comingPicks(repository))) {
    if (await onlyUsesOldIds(merge, pick, moves)) stops.push(pick);
  }
  if (stops.length > 0) {
    stopAfter(repository, stops);
    notes.push(
      `the rebase will also stop at ${plural(stops.length, "later commit")} with old IDs; run reconcile there too`,
    );
  }
  return notes;
}

/** Whether a commit writes a moved ID in a reference file, and changes no ledger. */
async function onlyUsesOldIds(
  { repository, policy }: StoppedMerge,
  pick: string,
  moves: readonly Move[],
): Promise<boolean> {
  const commit = await repository.resolve(pick);
  const parent = await repository.resolve(`${pick}^`);
  if (!commit || !parent) return false;
  const paths = await repository.changedPaths(parent, commit);
  if (policy.ledgers.some(({ path }) => paths.includes(path))) return false;
  for (const path of paths.filter(referenceTest(policy))) {
    const before = (await readText(repository.snapshot(parent), path)) ?? "";
    const after = (await readText(repository.snapshot(commit), path)) ?? "";
    if (rewriteReferences(after, before, moves) !== after) return true;
  }
  return false;
}
