import type { Span } from "../layout.js";
import { findMatches, type PlacedMatch } from "./matches.js";

/** A match, or else a stray: text on one line that is neither a match, a comment nor a separator. */
export interface Piece extends Span {
  found?: PlacedMatch;
}

const SEPARATORS = " \t\n,;";
const WORD = /"[^"\n]{0,200}"|\w+|[\s\S]/y;
/** A line that defines a macro is no comment, though it starts like one. */
const COMMENT =
  /\/\*[\s\S]*?(?:\*\/|$)|--\[\[[\s\S]*?(?:\]\]|$)|<!--[\s\S]*?(?:-->|$)|(?:\/\/|--|#(?![ \t]*define\b)).*/y;

/** Cuts a text into pieces, in order. A match that lies in a comment is none. */
export function piecesOf(text: string, pattern: string): Piece[] {
  const pieces: Piece[] = [];
  let at = 0;
  const skipTo = (limit: number): void => {
    while (at < limit) at = skipOne(text, at, limit, pieces);
  };
  for (const found of findMatches(text, pattern)) {
    const start = found.base + found.match.start;
    skipTo(start);
    if (at > start) continue;
    at = found.base + found.match.end;
    pieces.push({ start, end: at, found });
  }
  skipTo(text.length);
  return pieces;
}

/** Passes a separator, a comment or a word, and adds a word to the strays. Only a comment may run past `limit`. */
function skipOne(text: string, at: number, limit: number, pieces: Piece[]): number {
  if (SEPARATORS.includes(text.charAt(at))) return at + 1;
  COMMENT.lastIndex = at;
  if (COMMENT.test(text)) return COMMENT.lastIndex;
  WORD.lastIndex = at;
  WORD.test(text);
  const end = Math.min(WORD.lastIndex, limit);
  const last = pieces.at(-1);
  if (last && !last.found && !text.slice(last.end, at).includes("\n")) last.end = end;
  else pieces.push({ start: at, end });
  return end;
}
