// The ABI IDs that other files mention, and how they follow a renumbering.
import { diffArrays } from "diff";
import picomatch from "picomatch";
import { awaitSides, mapSides, type Sides } from "../../core/merge/sides.js";
import type { Move } from "../ledger/merge.js";
import type { Policy } from "../policy/policy.js";
import { readText, type StoppedMerge } from "./stopped-merge.js";

const MENTION = /(?<!\w)i\d{4,9}(?!\w)/g;

/** Whether the policy has the moved IDs rewritten in a file. */
export function referenceTest({ catalog, ledgers }: Policy): (path: string) => boolean {
  const matches = picomatch([...catalog.references], { dot: true });
  return (path) => matches(path) && !ledgers.some((ledger) => ledger.path === path);
}

/** The IDs that a text mentions, of those that moved. */
export function mentionedMoves(text: string, moves: readonly Move[]): Move[] {
  const mentioned = new Set(text.match(MENTION));
  return moves.filter(({ from }) => mentioned.has(from));
}

/** Each side's version of a file, with the IDs that it would have written had it known the merged ledger. */
export function renumberedSides(
  merge: StoppedMerge,
  path: string,
  moves: Sides<Move[]>,
): Promise<Sides<string | undefined>> {
  const isReference = referenceTest(merge.policy)(path);
  const texts = mapSides(merge.sides, async (files, side) => {
    const text = await readText(files, path);
    if (text === undefined || !isReference) return text;
    return rewriteReferences(text, (await readText(merge.inherited[side], path)) ?? "", moves[side]);
  });
  return awaitSides(texts);
}

/**
 * Rewrites the moved IDs, all at once, on the lines that a branch wrote. A line that was already in `inherited`, the
 * file as the branch found it, cannot mean a row that the branch added.
 */
export function rewriteReferences(text: string, inherited: string, moves: readonly Move[]): string {
  if (mentionedMoves(text, moves).length === 0) return text;
  const targets = new Map(moves.map(({ from, to }) => [from, to]));
  const rewrite = (line: string): string => line.replace(MENTION, (id) => targets.get(id) ?? id);
  const [before, after] = [trimmedLines(inherited), trimmedLines(text)];
  // Only a line that stands in both versions needs its place looked at, and most files have none that matters.
  const old = new Set(before);
  if (!after.some((line) => old.has(line) && rewrite(line) !== line)) return rewrite(text);
  const isAdded = addedLines(before, after);
  const lines = text.split("\n");
  return lines.map((line, n) => (isAdded[n] ? rewrite(line) : line)).join("\n");
}

function trimmedLines(text: string): string[] {
  return text.split("\n").map((line) => line.trimEnd());
}

/** For each line of `after`, whether a diff shows it as added. */
export function addedLines(before: string[], after: string[]): boolean[] {
  return diffArrays(before, after)
    .filter(({ removed }) => !removed)
    .flatMap(({ added, value }) => value.map(() => added));
}
