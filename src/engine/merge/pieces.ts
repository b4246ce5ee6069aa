import type { Entry, Version } from "./versions.js";

/** An entry of a table, in the parts that are merged one by one; or any other line, which has only a `body`. */
export interface Piece {
  key: string;
  entry?: Entry;
  startsLine: boolean;
  /** The line before this entry ends in a backslash, as within a macro. */
  isContinued?: boolean;
  /** The comments and blank lines directly above it. */
  above: string;
  indent: string;
  body: string;
  comma: string;
  /** The rest of its line, if that holds no more than a comment, with any Python docstring below. */
  tail: string;
}

const LINE_COMMENT = String.raw`(?://|--|#(?![ \t]*(?:if|el|endif|define|undef|pragma|include|error)))(?!-+\s*$)[^\n]*`;
const BLOCK_COMMENT = String.raw`(?:/\*(?:(?!\*/)[^])*\*/|<!--(?:(?!-->)[^])*-->)`;
export const COMMENT = `${LINE_COMMENT}|${BLOCK_COMMENT}`;
export const COMMENTS = new RegExp(COMMENT, "g");
const COMMENT_LINE = new RegExp(String.raw`^\s*(?:${LINE_COMMENT}|${BLOCK_COMMENT})?\s*$`);
const DOCSTRING = String.raw`[ \t]*"""(?:(?!""")[^])*"""[ \t]*\r?\n`;
const TAIL = new RegExp(
  String.raw`^[ \t;]*(?:${BLOCK_COMMENT}[ \t]*)?(?:${LINE_COMMENT}|\\?\r?)(?:\n(?:${DOCSTRING})?|$)`,
);
/** A comment of several lines stays in one piece. */
const LINES = /[ \t]*(?:\/\*|<!--)[\s\S]*?(?:(?:\*\/|-->)[^\n]*\n?|$)|[^\n]*\n|[^\n]+/g;

export function isComment({ entry, body }: Piece): boolean {
  return !entry && COMMENT_LINE.test(body);
}

export function endsTable(piece: Piece | undefined): boolean {
  return !piece || (!piece.entry && /^\s*(?:[}\])]|<\/|---)/.test(piece.body));
}

/**
 * Cuts a file into pieces that, joined, give it back but for its BOM. `slice` gives a part of its text as that is to be
 * merged. `isApart` tells a comment that does not belong to the entry below it.
 */
export function cutIntoPieces(
  version: Version,
  base: Version,
  slice: (start: number, end?: number) => string,
  isApart: (comment: string, below: Entry) => boolean,
): Piece[] {
  const { text } = version;
  const entries = innermost(version, base);
  const pieces: Piece[] = [];
  let at = text.startsWith("\ufeff") ? 1 : 0;
  const startsLine = (offset: number): boolean => /^$|[\n\ufeff]/.test(text.charAt(offset - 1));
  const linesUpTo = (end?: number): Piece[] =>
    (slice(at, end).match(LINES) ?? []).map((body, n) => {
      return {
        key: `text ${body}`,
        startsLine: n > 0 || startsLine(at),
        above: "",
        indent: "",
        body,
        comma: "",
        tail: "",
      };
    });

  for (const [n, entry] of entries.entries()) {
    const { start, end } = entry.span;
    let from = start;
    while (from > at && /[ \t]/.test(text.charAt(from - 1))) from--;
    // A comma that starts its line belongs to the row after it.
    const lineStart = at + text.slice(at, from).lastIndexOf("\n") + 1;
    if (startsLine(lineStart) && /^\s*,$/.test(text.slice(lineStart, from))) from = lineStart;
    const lines = linesUpTo(from);
    const isOwn = (line: Piece): boolean =>
      startsLine(from) && line.startsLine && isComment(line) && !isApart(line.body, entry);
    const above = lines.splice(lines.findLastIndex((line) => !isOwn(line)) + 1).map(({ body }) => body);

    const next = entries[n + 1]?.span.start;
    const [comma = ""] = /^[ \t]*,/.exec(text.slice(end, next)) ?? [];
    const [rest = ""] = TAIL.exec(text.slice(end + comma.length, next)) ?? [];
    at = end + comma.length + (next === undefined || rest.endsWith("\n") ? rest.length : 0);
    const parts = {
      above: above.join(""),
      indent: text.slice(from, start),
      body: slice(start, end),
      comma,
      tail: slice(end + comma.length, at),
    };
    for (const line of lines) pieces.push(line);
    const isContinued = /\\\r?\n$/.test(text.slice(Math.max(0, from - 3), from));
    pieces.push({ key: entry.key, entry, isContinued, startsLine: startsLine(from), ...parts });
  }
  return pieces.concat(linesUpTo());
}

/**
 * In the file's order. One that holds others is merged by lines. One entry stands for all that share its text, and in
 * `reserved 2, 3` that is the one that the base has.
 */
function innermost({ rows, marks }: Version, base: Version): Entry[] {
  const rank = ({ key, kind, id }: Entry): number =>
    Number(kind !== "row") * 4 + Number(id.kind === "implied") * 2 + Number(!base.rows.has(key));
  const all = [...rows.values(), ...marks.values()].sort(
    (a, b) => a.span.start - b.span.start || b.span.end - a.span.end || rank(a) - rank(b),
  );
  return all
    .filter(({ span }, n) => span.start !== all[n - 1]?.span.start || span.end !== all[n - 1]?.span.end)
    .filter(({ span }, n, distinct) => span.end <= (distinct[n + 1]?.span.start ?? span.end));
}
