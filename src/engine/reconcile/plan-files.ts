import { mapSides, type Sides } from "../../core/merge/sides.js";
import { isWithin } from "../../core/snapshot.js";
import { BY_HAND, type Move } from "../merge/model.js";
import type { Project } from "../outputs/project.js";
import { ledgerOf } from "../policy/policy.js";
import { isInput } from "../policy/resolve.js";
import { planInput } from "./inputs.js";
import { mentionFault, mentioningSides, readText, staleMentions } from "./mentions.js";
import { isGenerated, planOutputs } from "./outputs.js";
import type { Plan } from "./plan.js";
import { referenceTest } from "./references.js";
import type { StoppedMerge } from "./stopped-merge.js";

/** Plans every file but the ledgers, and gives the unmerged ones that have nothing to do with the catalog. */
export async function planFiles(
  project: Project,
  merge: StoppedMerge,
  bySide: Sides<Move[]>,
  plan: Plan,
): Promise<string[]> {
  const { policy, unmerged, changed } = merge;
  const isReference = referenceTest(policy);
  const mayMention = bySide.ours.length + bySide.theirs.length > 0 ? merge.written : [];
  const onBothSides = new Set(
    [...changed.ours].filter((path) => changed.theirs.has(path) && merge.source.mergerOf(path)),
  );

  const outputs: string[] = [];
  const others: string[] = [];
  for (const path of new Set([...unmerged.keys(), ...onBothSides, ...mayMention])) {
    const isLedger = ledgerOf(policy, path) !== undefined && !plan.toRegenerate.has(path);
    if (!isLedger && (await isGenerated(merge, path))) {
      if (unmerged.has(path)) outputs.push(path);
      continue;
    }
    const sides = await mentioningSides(merge, path, bySide);
    const [mention] = [...sides.ours.mentions, ...sides.theirs.mentions];
    const needsMerge = !isLedger && (unmerged.has(path) || onBothSides.has(path) || mention !== undefined);
    if (needsMerge && (isReference(path) || (isWithin(path, policy.catalog.directory) && isInput(path, policy)))) {
      const written = mapSides(sides, ({ text }) => text);
      const texts = isReference(path) ? mapSides(sides, ({ rewritten }) => rewritten) : written;
      await planInput(merge, path, { written, texts }, plan);
    } else if (needsMerge && unmerged.has(path) && isInput(path, policy)) {
      plan.conflicts.push({ path, message: "the outputs depend on this file, and it has a conflict", help: BY_HAND });
    } else if (needsMerge && unmerged.has(path)) others.push(path);
    if (!mention) continue;

    const planned = plan.workTree.get(path);
    const text = typeof planned === "string" ? planned : await readText(merge.tree, path);
    if (text !== undefined) plan.mentions.push(...staleMentions(path, text, sides));
    else {
      const { message, ...fault } = mentionFault(mention.moves[0], path);
      plan.mentions.push({ ...fault, message: message.replace("this line", "this file, which was moved or deleted,") });
    }
  }
  // While an input has a conflict, so do the outputs: Git then cannot go on without a second run.
  if (plan.conflicts.length === 0) await planOutputs(project, merge, outputs, plan);
  return others;
}
