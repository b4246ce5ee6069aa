import { applyChanges } from "../../core/apply.js";
import { readToml } from "../../core/document.js";
import { InvalidInput } from "../../core/errors.js";
import { withLineEndsOf } from "../../core/line-ends.js";
import { awaitSides, Disagreement, mapSides } from "../../core/merge/sides.js";
import { mergeToml } from "../../core/merge/toml.js";
import { rawText } from "../../core/text.js";
import { workTree } from "../../core/work-tree.js";
import { hasMarkers, readStages } from "../git/conflicts.js";
import { gitOptionsFor } from "../git/repository.js";
import { stageChanges } from "../git/stage.js";
import type { Project } from "../outputs/project.js";
import { parsePolicy } from "../policy/load.js";
import { POLICY_PATH } from "../policy/policy.js";
import { readText } from "./mentions.js";
import { isEdited } from "./plan.js";

/**
 * Mends a policy to which both sides appended, as `accept` does, and gives a note if it did. That comes before any plan,
 * which needs the policy.
 */
export async function mendPolicy(project: Project): Promise<string[]> {
  const { root } = project;
  const onDisk = await readText(workTree(root), POLICY_PATH);
  if (onDisk === undefined || !hasMarkers(onDisk)) return [];
  const { base, ours, theirs } = (await readStages(await gitOptionsFor(root))).unmerged.get(POLICY_PATH) ?? {};
  if (!ours || !theirs) return [];
  const repository = await project.repository();
  const texts = await awaitSides(
    mapSides({ base, ours, theirs }, async (file) => (file ? rawText(await repository.readBlob(file.id)) : "")),
  );
  if (await isEdited(onDisk, texts)) return [];
  try {
    for (const text of Object.values(texts)) readToml(Buffer.from(text), POLICY_PATH);
    // A shard's tables are known by their `id`. Two waivers with one `id` are still two, so that key is hidden meanwhile.
    const hidden = mapSides(texts, (text) => withLineEndsOf(texts.ours, text).replace(/^(\s*)id(?=\s*=)/gm, "$1ID"));
    const text = mergeToml(hidden).replace(/^(\s*)ID(?=\s*=)/gm, "$1id");
    parsePolicy(Buffer.from(text), POLICY_PATH);
    await stageChanges(root, new Map([[POLICY_PATH, text]]));
    await applyChanges(root, new Map([[POLICY_PATH, withLineEndsOf(onDisk, text)]]));
    return [`merged and staged ${POLICY_PATH}, with what both sides added`];
  } catch (error) {
    if (error instanceof Disagreement || error instanceof InvalidInput) return [];
    throw error;
  }
}
