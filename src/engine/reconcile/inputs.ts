import { isUtf8 } from "node:buffer";
import { withLineEndsOf } from "../../core/line-ends.js";
import { awaitSides, mapSides, SIDES, type Sides } from "../../core/merge/sides.js";
import { rawText } from "../../core/text.js";
import { hasMarkers, mergeLines } from "../git/conflicts.js";
import { SYMLINK } from "../git/model.js";
import type { Move } from "../ledger/merge.js";
import { type MergedFile, mergeAsLines, mergeFile } from "./file.js";
import type { Plan } from "./plan.js";
import { mentionedMoves, renumberedSides } from "./references.js";
import { readText, type StoppedMerge } from "./stopped-merge.js";

export const BY_HAND = "resolve it by hand and stage it, then run: intrinsic-ledger reconcile";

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
export async function planInput(merge: StoppedMerge, path: string, moves: Sides<Move[]>, plan: Plan): Promise<void> {
  const stages = merge.unmerged.get(path);
  const bytes = await awaitSides(mapSides(merge.sides, (files) => files.read(path)));
  const files = stages ? Object.values(stages) : [merge.settled.get(path)];
  if (files.some((file) => file?.mode === SYMLINK) || SIDES.some((side) => !isUtf8(bytes[side] ?? Buffer.of()))) {
    if (stages) plan.conflicts.push({ path, message: "only UTF-8 text can be merged", help: BY_HAND });
    return;
  }
  const written = mapSides(bytes, (content) => content && rawText(content));
  const texts = await renumberedSides(merge, path, moves);
  const merged = await mergeFile(merge, path, texts);
  const inIndex = await readText(merge.staged, path);
  const input = { path, written, texts, merged, inIndex };

  const stagedWithMarkers = hasMarkers(inIndex ?? "") && !SIDES.some((side) => hasMarkers(written[side] ?? ""));
  if (stages || stagedWithMarkers) await resolveConflict(merge, input, plan);
  else if (inIndex !== merged.text) await amendMerge(merge, input, moves, plan);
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
async function amendMerge(merge: StoppedMerge, input: Input, moves: Sides<Move[]>, plan: Plan): Promise<void> {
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
  flagUnrewrittenIds(input, moves, plan);
}

/** In a file that a person merged, an old ID may be the draft's or its new owner's. We can only point at it. */
function flagUnrewrittenIds({ path, inIndex, written, texts }: Input, moves: Sides<Move[]>, plan: Plan): void {
  const lines = inIndex?.split("\n") ?? [];
  for (const side of ["ours", "theirs"] as const) {
    const after = texts[side]?.split("\n") ?? [];
    for (const [n, line] of written[side]?.split("\n").entries() ?? []) {
      const rewritten = after[n] ?? "";
      if (line === rewritten || lines.includes(rewritten)) continue;
      const [move] = mentionedMoves(line, moves[side]);
      if (!move) continue;
      const what = inIndex === undefined ? "was moved or deleted" : "was merged by hand";
      plan.mentions.push({
        path,
        line: lines.indexOf(line) + 1 || undefined,
        message: `this file ${what}, so ${move.from} was not rewritten in it; ${move.catalog_id} is now ${move.to}`,
        help: `write ${move.to} where it means ${move.catalog_id}`,
        abi_id: move.from,
      });
    }
  }
}
