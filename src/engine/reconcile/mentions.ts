import type { Fault } from "../../core/finding.js";
import type { Sides } from "../../core/merge/sides.js";
import type { Move } from "../ledger/merge.js";
import { renumbered } from "./inputs.js";
import { mentionedMoves } from "./references.js";
import { readText, type StoppedMerge } from "./stopped-merge.js";

/** The lines of `text` that a renumbered side has too, with an old ID that was not rewritten. */
export async function mentionsIn(
  merge: StoppedMerge,
  path: string,
  text: string,
  bySide: Sides<Move[]>,
): Promise<Fault[]> {
  const after = await renumbered(merge, path, bySide);
  const stale = new Map<string, Move[]>();
  for (const side of ["ours", "theirs"] as const) {
    if (bySide[side].length === 0) continue;
    const rewritten = after[side]?.split(/\r?\n/) ?? [];
    for (const [n, line] of (await readText(merge.sides[side], path))?.split(/\r?\n/).entries() ?? []) {
      const moves = line === rewritten[n] ? mentionedMoves(line, bySide[side]) : [];
      if (moves.length > 0) stale.set(line, moves);
    }
  }
  return text.split(/\r?\n/).flatMap((line, n) =>
    (stale.get(line) ?? []).map(({ catalog_id, from, to }) => ({
      path,
      line: n + 1,
      message: `this line mentions ${from}, and ${catalog_id} is now ${to}`,
      help: `if it means ${catalog_id}, write ${to}`,
      abi_id: from,
      excerpt: [line.trim().slice(0, 200)],
    })),
  );
}
