import { withLineEndsOf } from "../../core/line-ends.js";
import { SIDES, type Sides } from "../../core/merge/sides.js";
import { hasMarkers, mergeLines } from "../git/conflicts.js";
import { SYMLINK } from "../git/model.js";
import { BY_HAND } from "../merge/model.js";
import { type MergedFile, mergeAsLines, mergeFile } from "./file.js";
import { readText } from "./mentions.js";
import type { Plan } from "./plan.js";
import type { StoppedMerge } from "./stopped-merge.js";

/** One input as each party has it. */
interface Input {
  path: string;
  /** As each side wrote it. */
  written: Sides<string | undefined>;
  /** With the IDs that each side would have written. */
  texts: Sides<string | undefined>;
  /** What we make of those. */
  merged: MergedFile;
  inIndex: string | undefined;
}

/** Merges a shard, an evidence file or a reference file again, from its renumbered sides. */
export async function planInput(
  merge: StoppedMerge,
  path: string,
  { written, texts }: Pick<Input, "written" | "texts">,
  plan: Plan,
): Promise<void> {
  const stages = merge.unmerged.get(path);
  const files = stages ? Object.values(stages) : [merge.settled.get(path)];
  if (files.some((file) => file?.mode === SYMLINK) || SIDES.some((side) => written[side]?.includes("\0"))) {
    if (stages) plan.conflicts.push({ path, message: "only text can be merged", help: BY_HAND });
    return;
  }
  const merged = await mergeFile(merge, path, texts);
  const inIndex = await readText(merge.staged, path);
  const input = { path, written, texts, merged, inIndex };

  const stagedWithMarkers = hasMarkers(inIndex ?? "") && !SIDES.some((side) => hasMarkers(written[side] ?? ""));
  if (stages || stagedWithMarkers) await resolveConflict(merge, input, plan);
  else if (inIndex !== merged.text) await amendMerge(merge, input, plan);
}

async function resolveConflict(
  merge: StoppedMerge,
  { path, written, texts, merged }: Input,
  plan: Plan,
): Promise<void> {
  const onDisk = await readText(merge.tree, path);
  const edited = onDisk !== undefined && (await plan.isEdited(path, onDisk, merged.text ?? ""));
  if (edited && !hasMarkers(onDisk) && (merge.source.mergerOf(path)?.handWritten ?? true)) {
    const help = `run: git add ${path}, and then: intrinsic-ledger reconcile`;
    plan.conflicts.push({ path, message: "this file is resolved in the work tree, and not staged", help });
  } else if (merged.why === undefined && merged.text !== undefined) {
    await plan.settle(path, merged.text);
  } else {
    plan.conflicts.push({ path, message: merged.why ?? "the file was moved or deleted", help: BY_HAND });
    const hasNewIds = SIDES.some((side) => texts[side] !== written[side]);
    if (hasNewIds && !edited && merged.text) plan.workTree.set(path, withLineEndsOf(onDisk, merged.text));
  }
}

/** For a file that Git or a person has merged: what our merge adds to Git's is applied to what is staged. */
async function amendMerge(merge: StoppedMerge, input: Input, plan: Plan): Promise<void> {
  const { path, written, merged, inIndex } = input;
  const plain = await mergeAsLines(written);
  if (inIndex !== undefined && plain.clean && plain.text !== undefined) {
    if (merged.why !== undefined && inIndex === plain.text && !merge.source.mergerOf(path)) {
      plan.conflicts.push({ path, message: merged.why, help: BY_HAND });
      return;
    }
    if (merged.why === undefined && merged.text !== undefined) {
      const carried = await mergeLines({ base: plain.text, ours: inIndex, theirs: merged.text });
      if (carried.clean) return plan.settle(path, carried.text);
    }
  }
}
