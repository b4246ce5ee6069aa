import { diffArrays } from "diff";
import type { Move } from "../ledger/merge.js";

const MENTION = /(?<!\w)i\d{4,9}(?!\w)/g;

/** The IDs that a text mentions, of those that moved. */
export function mentionedMoves(text: string, moves: readonly Move[]): Move[] {
  const mentioned = new Set(text.match(MENTION));
  return moves.filter(({ from }) => mentioned.has(from));
}

/**
 * Rewrites the moved IDs, all at once, on the lines that a branch wrote. A line that was already in `inherited`, the
 * file as the branch found it, cannot mean a row that the branch added.
 */
export function rewriteReferences(text: string, inherited: string, moves: readonly Move[]): string {
  if (mentionedMoves(text, moves).length === 0) return text;
  const targets = new Map(moves.map(({ from, to }) => [from, to]));
  const lines = text.split("\n");
  const old = new Set(inherited.split("\n").map((line) => line.trimEnd()));
  const rewrite = (line: string): string => line.replace(MENTION, (id) => targets.get(id) ?? id);
  // Only a line that stands in both versions needs its place looked at, and most files have none that matters.
  if (!lines.some((line) => old.has(line.trimEnd()) && rewrite(line) !== line)) return rewrite(text);
  const trimmed = (version: string): string[] => version.split("\n").map((line) => line.trimEnd());
  let at = 0;
  return diffArrays(trimmed(inherited), trimmed(text))
    .filter((change) => !change.removed)
    .flatMap(({ added, count }) => {
      at += count;
      return lines.slice(at - count, at).map((line) => (added ? rewrite(line) : line));
    })
    .join("\n");
}
