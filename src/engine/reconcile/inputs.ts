import { isUtf8 } from "node:buffer";
import picomatch from "picomatch";
import { awaitSides, mapSides, SIDES, type Sides } from "../../core/merge/sides.js";
import { rawText } from "../../core/text.js";
import { hasMarkers, mergeLines } from "../git/conflicts.js";
import { SYMLINK } from "../git/model.js";
import type { Move } from "../ledger/merge.js";
import { mentionedMoves, rewriteReferences } from "../ledger/references.js";
import type { Policy } from "../policy/policy.js";
import { kindOf, mergeAsLines, mergeFile } from "./file.js";
import { withLineEndsOf } from "./line-ends.js";
import type { Plan } from "./plan.js";
import { readText, type Situation } from "./stopped-merge.js";

export const BY_HAND = "resolve it by hand and stage it, then run: intrinsic-ledger reconcile";

export function referenceTest({ catalog, ledgers }: Policy): (path: string) => boolean {
  const matches = picomatch([...catalog.references], { dot: true });
  return (path) => matches(path) && !ledgers.some((ledger) => ledger.path === path);
}

/** Each side's version of a file, with the IDs that it would have written had it known the merged ledger. */
export async function renumbered(
  situation: Situation,
  path: string,
  moves: Sides<Move[]>,
): Promise<Sides<string | undefined>> {
  const isReference = referenceTest(situation.policy)(path);
  return awaitSides(
    mapSides(situation.sides, async (files, side) => {
      const text = await readText(files, path);
      if (text === undefined || !isReference) return text;
      return rewriteReferences(text, (await readText(situation.inherited[side], path)) ?? "", moves[side]);
    }),
  );
}

/** Merges a shard, an evidence file or a reference file again, from its renumbered sides. */
export async function planInput(situation: Situation, path: string, moves: Sides<Move[]>, plan: Plan): Promise<void> {
  const stages = situation.unmerged.get(path);
  const bytes = await awaitSides(mapSides(situation.sides, (files) => files.read(path)));
  const files = stages ? Object.values(stages) : [situation.settled.get(path)];
  if (files.some((file) => file?.mode === SYMLINK) || SIDES.some((side) => !isUtf8(bytes[side] ?? Buffer.of()))) {
    if (stages) plan.conflicts.push({ path, message: "only UTF-8 text can be merged", help: BY_HAND });
    return;
  }
  const written = mapSides(bytes, (content) => content && rawText(content));
  const texts = await renumbered(situation, path, moves);
  const merged = await mergeFile(situation, path, texts);
  const inIndex = await readText(situation.staged, path);

  if (
    stages ||
    (inIndex !== undefined && hasMarkers(inIndex) && !SIDES.some((side) => hasMarkers(written[side] ?? "")))
  ) {
    const onDisk = await readText(situation.tree, path);
    const edited = onDisk !== undefined && (await plan.isEdited(path, onDisk, merged.text ?? ""));
    if (edited && !hasMarkers(onDisk) && (kindOf(path, situation.policy) ?? "shard") === "shard") {
      const help = `run: git add ${path}, and then: intrinsic-ledger reconcile`;
      plan.conflicts.push({ path, message: "this file is resolved in the work tree, and not staged", help });
    } else if (merged.why === undefined && merged.text !== undefined) {
      await plan.settle(path, merged.text);
    } else {
      plan.conflicts.push({ path, message: merged.why ?? "the file was moved or deleted", help: BY_HAND });
      const hasNewIds = SIDES.some((side) => texts[side] !== written[side]);
      if (hasNewIds && !edited && merged.text) plan.workTree.set(path, withLineEndsOf(onDisk, merged.text));
    }
    return;
  }
  if (inIndex === merged.text) return;

  // Git merged the file, or a person did. What our merge adds to Git's is applied to what is staged.
  const plain = await mergeAsLines(written);
  if (inIndex !== undefined && plain.clean && plain.text !== undefined) {
    if (merged.why !== undefined && inIndex === plain.text && kindOf(path, situation.policy) === undefined) {
      return void plan.conflicts.push({ path, message: merged.why, help: BY_HAND });
    }
    if (merged.why === undefined && merged.text !== undefined) {
      const carried = await mergeLines({ base: plain.text, ours: inIndex, theirs: merged.text });
      if (carried.clean) return plan.settle(path, carried.text);
    }
  }
  doubtIds(path, inIndex, written, texts, moves, plan);
}

/** In a file that a person merged, an old ID may be the draft's or its new owner's. We can only point at it. */
function doubtIds(
  path: string,
  inIndex: string | undefined,
  written: Sides<string | undefined>,
  texts: Sides<string | undefined>,
  moves: Sides<Move[]>,
  plan: Plan,
): void {
  const lines = inIndex?.split("\n") ?? [];
  for (const side of ["ours", "theirs"] as const) {
    const after = texts[side]?.split("\n") ?? [];
    for (const [n, line] of written[side]?.split("\n").entries() ?? []) {
      const [move] = line === after[n] || lines.includes(after[n] ?? "") ? [] : mentionedMoves(line, moves[side]);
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
