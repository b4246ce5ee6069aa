import type { Sides } from "../../core/merge/sides.js";
import { isWithin } from "../../core/snapshot.js";
import { rawText } from "../../core/text.js";
import { filesMentioning } from "../git/conflicts.js";
import type { Move } from "../ledger/merge.js";
import { isInput } from "../policy/resolve.js";
import { BY_HAND, planInput } from "./inputs.js";
import { mentionsIn } from "./mentions.js";
import type { Plan } from "./plan.js";
import { referenceTest } from "./references.js";
import { readText, type StoppedMerge } from "./stopped-merge.js";

/** Plans every file but the ledgers, and gives the unmerged ones that have nothing to do with the catalog. */
export async function planFiles(merge: StoppedMerge, bySide: Sides<Move[]>, plan: Plan): Promise<string[]> {
  const { policy, unmerged, changed, git, operation } = merge;
  const isReference = referenceTest(policy);
  const ids = [...new Set([...bySide.ours, ...bySide.theirs].map(({ from }) => from))];
  const inCommits = operation ? await filesMentioning(git, ids, [operation.ours, operation.theirs]) : [];
  const mentioning = new Set([
    ...(await filesMentioning(git, ids)),
    ...inCommits.map((file) => file.slice(file.indexOf(":") + 1)),
  ]);
  const onBothSides = [...changed.ours].filter((path) => changed.theirs.has(path) && merge.source.mergerOf(path));

  const outputs: string[] = [];
  const others: string[] = [];
  for (const path of new Set([...unmerged.keys(), ...onBothSides, ...mentioning])) {
    if (policy.ledgers.some((ledger) => ledger.path === path)) continue;
    if (await isGenerated(merge, path)) {
      if (unmerged.has(path)) outputs.push(path);
      continue;
    }
    if (isReference(path) || (isWithin(path, policy.catalog.directory) && isInput(path, policy))) {
      await planInput(merge, path, bySide, plan);
    } else if (unmerged.has(path) && isInput(path, policy)) {
      plan.conflicts.push({ path, message: "the outputs depend on this file, and it has a conflict", help: BY_HAND });
    } else if (unmerged.has(path)) others.push(path);

    const planned = plan.workTree.get(path);
    const text = mentioning.has(path) && (typeof planned === "string" ? planned : await readText(merge.tree, path));
    if (text) plan.mentions.push(...(await mentionsIn(merge, path, text, bySide)));
  }
  // While an input has a conflict, so do the outputs: Git then cannot go on without a second run.
  if (plan.conflicts.length === 0) for (const path of outputs) await planOutput(merge, path, plan);
  return others;
}

async function isGenerated({ source: { files }, sides }: StoppedMerge, path: string): Promise<boolean> {
  if (!files.mayBeOutput(path)) return false;
  const versions = [await sides.ours.read(path), await sides.theirs.read(path)].filter((bytes) => bytes !== undefined);
  return versions.length > 0 && versions.every((bytes) => files.isOutput(path, bytes));
}

/** Either side's version will do: the generator replaces it, or removes it if nothing produces it any more. */
async function planOutput(merge: StoppedMerge, path: string, plan: Plan): Promise<void> {
  const bytes = ((await merge.sides.ours.read(path)) ?? (await merge.sides.theirs.read(path))) as Uint8Array;
  const onDisk = await readText(merge.tree, path);
  if (onDisk !== undefined && (await plan.isEdited(path, onDisk))) plan.toSave.set(path, onDisk);
  plan.index.set(path, bytes);
  if (onDisk !== rawText(bytes)) plan.workTree.set(path, bytes);
}
