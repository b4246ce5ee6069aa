import type { Fault } from "../../core/finding.js";
import type { Sides } from "../../core/merge/sides.js";
import type { Move } from "../ledger/merge.js";
import { addedLines, mentionedMoves, renumberedSides } from "./references.js";
import { readText, type StoppedMerge } from "./stopped-merge.js";

/** The lines of `text` that a renumbered side brought, with an old ID that was not rewritten. */
export async function mentionsIn(
  merge: StoppedMerge,
  path: string,
  text: string,
  bySide: Sides<Move[]>,
): Promise<Fault[]> {
  const after = await renumberedSides(merge, path, bySide);
  const lines = linesOf(text);
  const faults: Fault[] = [];
  for (const [side, other] of [
    ["ours", "theirs"],
    ["theirs", "ours"],
  ] as const) {
    if (bySide[side].length === 0) continue;
    const rewritten = linesOf(after[side]);
    const written = linesOf(await readText(merge.sides[side], path));
    const stale = new Set(
      written.filter((line, n) => line === rewritten[n] && mentionedMoves(line, bySide[side]).length > 0),
    );
    for (const [n, line] of placesOf(stale, lines, linesOf(after[other]))) {
      faults.push(...mentionedMoves(line, bySide[side]).map((move) => mentionOf(move, path, n + 1, line)));
    }
  }
  return faults.sort((a, b) => (a.line ?? 0) - (b.line ?? 0));
}

/** Where the `wanted` lines stand, but for those that the other side has too: it may use its own ID in the same words. */
function placesOf(wanted: ReadonlySet<string>, lines: string[], others: string[]): [number, string][] {
  const places = [...lines.entries()].filter(([, line]) => wanted.has(line));
  if (!others.some((line) => wanted.has(line))) return places;
  const isBrought = addedLines(others, lines);
  return places.filter(([n]) => isBrought[n]);
}

function linesOf(text: string | undefined): string[] {
  return text?.split(/\r?\n/) ?? [];
}

function mentionOf({ catalog_id, from, to }: Move, path: string, line: number, text: string): Fault {
  return {
    path,
    line,
    message: `this line mentions ${from}, and ${catalog_id} is now ${to}`,
    help: `if it means ${catalog_id}, write ${to}`,
    abi_id: from,
    excerpt: [text.trim().slice(0, 200)],
  };
}
