import { respell } from "../numbers.js";
import { idOf } from "./ids.js";
import { type ItemPiece, type ItemText, isComment, isItem, isRow, type Piece } from "./pieces.js";
import type { KeptRow } from "./rows.js";
import type { Versions } from "./versions.js";

/** A kept row, with the ID that it is to have. */
export interface NumberedRow extends KeptRow {
  id: bigint;
}

/** Joins the merged pieces, and supplies the commas and line ends that their new neighbours need. */
export function writePieces(
  order: readonly Piece[],
  rows: ReadonlyMap<string, NumberedRow>,
  versions: Versions,
): string {
  const { model } = versions;
  const newline = model.includes("\r\n") ? "\r\n" : "\n";
  const commaFor = commaChooser(versions);
  const reindent = reindenter(rows, versions);
  const following = codeAfter(order);
  const texts = order.map((piece, n) => {
    if (!isItem(piece)) return piece.text;
    const row = rows.get(piece.key);
    const parts = row ? reindent(row) : piece.parts;
    const id = row && parts.id && row.id !== idOf(row.row) ? respell(parts.id, row.id) : parts.id;
    const next = order[n + 1];
    const lacksLineEnd = next && isItem(next) && next.startsLine && !parts.lineEnd.endsWith("\n");
    const { comments, indent, beforeId, afterId, lineEnd } = parts;
    const comma = commaFor({ ...piece, parts }, following[n]);
    return comments + indent + beforeId + id + afterId + comma + lineEnd + (lacksLineEnd ? newline : "");
  });
  return (model.startsWith("\ufeff") ? "\ufeff" : "") + texts.join("");
}

/** For each piece, the next that is no comment. */
function codeAfter(pieces: readonly Piece[]): (Piece | undefined)[] {
  const following: (Piece | undefined)[] = [];
  let next: Piece | undefined;
  for (const piece of pieces.toReversed()) {
    following.push(next);
    if (!isComment(piece)) next = piece;
  }
  return following.reverse();
}

function commaChooser({ sides, spec }: Versions): (item: ItemPiece, next: Piece | undefined) => string {
  const withCommas = new Set<string>();
  const withLastComma = new Set<string>();
  /** The neighbours between which some version has no comma, and so needs none. */
  const bare = new Set<string>();
  for (const { pieces } of Object.values(sides)) {
    const following = codeAfter(pieces);
    for (const [n, piece] of pieces.entries()) {
      if (!isItem(piece)) continue;
      if (piece.parts.comma) withCommas.add(piece.table);
      else bare.add(`${piece.key}\n${following[n]?.key}`);
      if (piece.parts.comma && endsTable(following[n])) withLastComma.add(piece.table);
    }
  }
  return ({ key, table, parts: { comma } }, next) => {
    if (endsTable(next)) return withLastComma.has(table) ? comma : "";
    const usesCommas = withCommas.has(table) || spec.format === "json" || spec.format === "enum";
    return comma || (usesCommas && !bare.has(`${key}\n${next?.key}`) ? "," : "");
  };
}

function endsTable(next: Piece | undefined): boolean {
  return !next || (!isItem(next) && /^\s*[}\])]/.test(next.text));
}

/** Where one side indented a table anew, the other's new rows follow suit. */
function reindenter(rows: ReadonlyMap<string, NumberedRow>, { sides }: Versions): (row: NumberedRow) => ItemText {
  const indents = new Map<string, string>();
  for (const side of ["ours", "theirs"] as const) {
    for (const { key, table, parts, startsLine } of sides[side].pieces.filter(isRow)) {
      const merged = rows.get(key);
      if (startsLine && merged?.sides.length === 2)
        indents.set(`${side} ${table} ${parts.indent}`, merged.parts.indent);
    }
  }
  return ({ parts, table, sides: own, startsLine }) => {
    const indent = indents.get(`${own} ${table} ${parts.indent}`) ?? parts.indent;
    if (!startsLine || indent === parts.indent) return parts;
    const shift = (text: string): string =>
      text.replace(new RegExp(`\n${parts.indent}(?=[^\r\n])`, "g"), `\n${indent}`);
    const comments = shift(`\n${parts.comments}`).slice(1);
    return { ...parts, comments, indent, beforeId: shift(parts.beforeId), afterId: shift(parts.afterId) };
  };
}
