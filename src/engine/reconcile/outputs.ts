// Outputs that both sides of a merge changed.
import { sameText } from "../../core/line-ends.js";
import { awaitSides, mapSides } from "../../core/merge/sides.js";
import { withChanges } from "../../core/snapshot.js";
import { losslessBytes, losslessText } from "../../core/text.js";
import { mergeLines, sideOf } from "../git/conflicts.js";
import { BY_HAND } from "../merge/model.js";
import { buildGenerated } from "../outputs/generator/build.js";
import type { Outputs } from "../outputs/place.js";
import type { Project } from "../outputs/project.js";
import { dependsOnItself, isPartlyWritten, writerOf } from "../policy/generators.js";
import { readText } from "./mentions.js";
import { asBytes, type Plan } from "./plan.js";
import type { StoppedMerge } from "./stopped-merge.js";

type Resolutions = Map<string, Uint8Array | undefined>;

/** Whether we can generate the file again. */
export async function isGenerated({ source: { files }, sides, policy }: StoppedMerge, path: string): Promise<boolean> {
  const writer = writerOf(path, policy);
  if (!files.mayBeOutput(path) || (writer && !writer.generate)) return false;
  const versions = [await sides.ours.read(path), await sides.theirs.read(path)].filter((bytes) => bytes !== undefined);
  return versions.length > 0 && versions.every((bytes) => files.isOutput(path, bytes));
}

/**
 * Stages a version of each that the generator then replaces. One that works in place may keep some of the file, as it does
 * the prose around a table. So it runs on both ways to settle the conflict, which is mended only if they come out the same.
 */
export async function planOutputs(project: Project, merge: StoppedMerge, paths: string[], plan: Plan): Promise<void> {
  const [ours, theirs]: [Resolutions, Resolutions] = [new Map(), new Map()];
  for (const path of paths) {
    const [forUs, forThem] = await resolved(merge, path);
    ours.set(path, forUs);
    theirs.set(path, forThem);
  }
  const doubtful = paths.filter((path) => !sameText(ours.get(path), theirs.get(path)));
  if (doubtful.length > 0) {
    const [one, other] = [
      await regenerated(project, merge, plan, ours),
      await regenerated(project, merge, plan, theirs),
    ];
    for (const path of doubtful) {
      if (sameText(await one.get(path)?.bytes(), await other.get(path)?.bytes())) continue;
      plan.conflicts.push({
        path,
        message: "both sides changed lines that its generator does not write",
        help: BY_HAND,
      });
    }
    if (plan.conflicts.length > 0) return;
  }
  for (const path of paths) {
    const bytes = (ours.get(path) ?? theirs.get(path)) as Uint8Array;
    const onDisk = await readText(merge.tree, path);
    const isEdited = onDisk !== undefined && (await plan.isEdited(path, onDisk));
    // What someone has changed around the generated part stays on disk, unstaged.
    const kept = isEdited && isPartlyWritten(path, merge.policy) ? sideOf(onDisk, "ours") : undefined;
    if (isEdited && kept !== onDisk) plan.toSave.set(path, onDisk);
    plan.index.set(path, bytes);
    if (onDisk !== (kept ?? losslessText(bytes))) plan.workTree.set(path, kept ?? bytes);
  }
}

/** A file with its conflicts settled for our side, and for theirs. Of a file that is written anew, any version will do. */
async function resolved(merge: StoppedMerge, path: string): Promise<(Uint8Array | undefined)[]> {
  if (!dependsOnItself(path, merge.policy)) {
    const any = (await merge.sides.ours.read(path)) ?? (await merge.sides.theirs.read(path));
    return [any, any];
  }
  const versions = await awaitSides(mapSides(merge.sides, (own) => own.read(path)));
  const whole = [versions.ours, versions.theirs];
  if (!whole.every((bytes) => bytes?.includes(0) === false)) return whole;
  const texts = mapSides(versions, (bytes) => (bytes ? losslessText(bytes) : ""));
  return [await mergeLines(texts, "ours"), await mergeLines(texts, "theirs")].map(({ text }) => losslessBytes(text));
}

async function regenerated(project: Project, merge: StoppedMerge, plan: Plan, own: Resolutions): Promise<Outputs> {
  const { root, policy, source, tree } = merge;
  const snapshot = withChanges(tree, new Map([...asBytes(plan.workTree), ...own]));
  return (await buildGenerated(project, { root, policy, source, snapshot, kind: "work tree" }, policy.generators))
    .outputs;
}
