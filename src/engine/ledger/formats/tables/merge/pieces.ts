import type { StoredLedger } from "../../../merge.js";
import type { Row } from "../../../model.js";
import { layoutOf, type RowPlace } from "../layout.js";
import { BY_HAND, Conflict } from "./conflict.js";

/** A row's or a counter's text, in the parts that are merged one by one. */
export interface ItemText {
  /** The comments and blank lines directly above it. */
  comments: string;
  indent: string;
  beforeId: string;
  /** Empty where the ID follows from the item's place. */
  id: string;
  afterId: string;
  comma: string;
  /** The rest of its line, if that holds no more than a comment. */
  lineEnd: string;
}

export interface ItemPiece {
  /** The same for one item in every version. */
  key: string;
  table: string;
  /** Absent for a counter. */
  row?: Row;
  parts: ItemText;
  startsLine: boolean;
}

export interface RowPiece extends ItemPiece {
  row: Row;
}

/** Any other line, or the part of one that lies beside an item. */
export interface TextPiece {
  key: string;
  text: string;
}

export type Piece = ItemPiece | TextPiece;

export function isItem(piece: Piece): piece is ItemPiece {
  return "parts" in piece;
}

export function isRow(piece: Piece): piece is RowPiece {
  return isItem(piece) && piece.row !== undefined;
}

const LINE_COMMENT = String.raw`(?://|--|#(?![ \t]*(?:if|el|endif|define|undef|pragma|include|error)))(?!-+\s*$)[^\n]*`;
const COMMENT_LINE = new RegExp(String.raw`^\s*(?:${LINE_COMMENT}|/\*(?:(?!\*/)[^])*\*/)?\s*$`);
const LINE_END = new RegExp(String.raw`^[ \t;]*(?:/\*(?:(?!\*/).)*\*/[ \t]*)?(?:${LINE_COMMENT}|\r)?(?:\n|$)`);
/** A comment of several lines stays in one piece. */
const LINES = /[ \t]*\/\*[\s\S]*?(?:\*\/[^\n]*\n?|$)|[^\n]*\n|[^\n]+/g;

export function isComment(piece: Piece): boolean {
  return !isItem(piece) && COMMENT_LINE.test(piece.text);
}

type Located = Omit<ItemPiece, "parts" | "startsLine"> & RowPlace;

/**
 * Cuts a file into pieces that, joined, give it back but for its BOM. `keys` has one for each of its rows, and `convert`
 * is applied to all text.
 */
export function cutIntoPieces(
  { text, ledger }: StoredLedger,
  keys: readonly string[],
  convert: (text: string) => string,
): Piece[] {
  const { rows, counters } = layoutOf(ledger);
  const items: Located[] = [
    ...rows.map((place, n) => {
      const row = ledger.rows[n] as Row;
      return { ...place, key: keys[n] as string, table: row.table, row };
    }),
    ...counters.map(({ table, name, span, id }) => ({ key: `counter ${table}/${name}`, table, span, id })),
  ].sort((a, b) => a.span.start - b.span.start);

  const pieces: Piece[] = [];
  let at = text.startsWith("\ufeff") ? 1 : 0;
  for (const [n, { key, table, row, span, id }] of items.entries()) {
    if (span.start < at) throw new Conflict({ message: `the rows of ${table} lie inside other rows`, help: BY_HAND });
    const above = textPieces(convert(text.slice(at, span.start)));
    const indent = takeIndent(above);
    const startsLine = /^$|[\n\ufeff]/.test(text.charAt(span.start - indent.length - 1));
    const comments = startsLine ? takeComments(above) : "";

    const next = items[n + 1]?.span.start;
    const [comma = ""] = /^[ \t]*,/.exec(text.slice(span.end, next)) ?? [];
    const [rest = ""] = LINE_END.exec(text.slice(span.end + comma.length, next)) ?? [];
    const lineEnd = next === undefined || rest.endsWith("\n") ? rest : "";
    at = span.end + comma.length + lineEnd.length;

    const { start, end } = id.kind === "written" ? id.span : { start: span.end, end: span.end };
    const [beforeId, afterId] = [convert(text.slice(span.start, start)), convert(text.slice(end, span.end))];
    const parts = { comments, indent, beforeId, id: text.slice(start, end), afterId, comma, lineEnd: convert(lineEnd) };
    for (const piece of above) pieces.push(piece);
    pieces.push({ key, table, row, parts, startsLine });
  }
  return pieces.concat(textPieces(convert(text.slice(at))));
}

function textPieces(text: string): TextPiece[] {
  return (text.match(LINES) ?? []).map(textPiece);
}

function textPiece(text: string): TextPiece {
  return { key: `text ${text}`, text };
}

/** Takes the spaces off the end of the text that leads up to an item. */
function takeIndent(above: TextPiece[]): string {
  const last = above.at(-1)?.text;
  if (last === undefined || last.endsWith("\n")) return "";
  const kept = last.trimEnd();
  above.splice(-1, 1, ...(kept ? [textPiece(kept)] : []));
  return last.slice(kept.length);
}

function takeComments(above: TextPiece[]): string {
  const comments = above.splice(above.findLastIndex((piece) => !isComment(piece)) + 1);
  return comments.map(({ text }) => text).join("");
}
