import type { Fault } from "../../core/finding.js";
import { plural } from "../../core/text.js";
import { shortId } from "../git/model.js";
import { comingPicks, stopAfter } from "../git/operation.js";
import { driverObstacle, installDriver } from "../hooks/driver.js";
import { locateHooks } from "../hooks/location.js";
import type { Move } from "../merge/model.js";
import type { Project } from "../outputs/project.js";
import { ledgerOf } from "../policy/policy.js";
import { mentionFaults, mentioningIn } from "./mentions.js";
import type { Plan } from "./plan.js";
import { referenceTest } from "./references.js";
import type { StoppedMerge } from "./stopped-merge.js";

/**
 * The later commits of a rebase were written with the old IDs, and Git may apply them with no conflict and no hook.
 * The driver stops those that change the ledger or an output; an `edit` step stops those that use an old ID in a
 * reference file. Other uses are reported now.
 */
export async function guardLaterSteps(
  project: Project,
  merge: StoppedMerge,
  moves: readonly Move[],
  plan: Plan,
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
    const faults = await oldIdsIn(merge, pick, moves);
    if (faults.some(({ path = "" }) => referenceTest(policy)(path))) stops.push(pick);
    else
      plan.mentions.push(
        ...faults.map((fault) => ({ ...fault, message: `in the later commit ${shortId(pick)}, ${fault.message}` })),
      );
  }
  if (stops.length > 0) {
    stopAfter(repository, stops);
    notes.push(
      `the rebase will also stop at ${plural(stops.length, "later commit")} with old IDs; run reconcile there too`,
    );
  }
  return notes;
}

/** Where a commit that changes no ledger writes a moved ID. */
async function oldIdsIn(
  { repository, policy, source }: StoppedMerge,
  pick: string,
  moves: readonly Move[],
): Promise<Fault[]> {
  const commit = await repository.resolve(pick);
  const parent = await repository.resolve(`${pick}^`);
  if (!commit || !parent) return [];
  const paths = await repository.changedPaths(parent, commit);
  if (paths.some((path) => ledgerOf(policy, path))) return [];
  const faults: Fault[] = [];
  for (const path of paths) {
    const { text = "", mentions } = await mentioningIn(
      policy,
      path,
      repository.snapshot(commit),
      repository.snapshot(parent),
      moves,
    );
    if (mentions.length > 0 && source.files.mayBeOutput(path) && source.files.isOutput(path, Buffer.from(text)))
      continue;
    faults.push(...mentionFaults(path, text, mentions));
  }
  return faults;
}
