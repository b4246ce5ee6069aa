import { posix } from "node:path";
import { InvalidInput } from "../../../core/errors.js";
import { plural } from "../../../core/text.js";
import { UNNAMED_TABLE } from "../../ledger/model.js";
import type { NumberPlace } from "../layout.js";
import { parseId } from "../numbers.js";
import type { Item, TableReader } from "../reading.js";
import type { PlacedMatch } from "./matches.js";
import { type Piece, piecesOf } from "./pieces.js";

/** RE2 takes seconds over this many. */
const MAX_LINES = 200_000;

/** Reads any text by the policy's `row`, whose groups are `name`, `id`, `table` and any fields. */
export const patternReader: TableReader = {
  read(text, path, { row = "", aliases }) {
    if (text.split("\n", MAX_LINES + 2).length > MAX_LINES + 1) {
      const message = `the file has more than the limit of ${plural(MAX_LINES, "line")} for a pattern`;
      throw new InvalidInput({ path, message, help: "check that this is the right file, or split it into several" });
    }
    return sections(piecesOf(text, row)).flatMap(({ table, pieces }) => {
      const positions = new Map<string, number>();
      return insideTable(pieces, text).map((piece) => {
        if (!piece.found) return stray(table, piece, text);
        const item = matchedRow(table, piece, piece.found, aliases);
        if (isOctal(piece, text, path)) return { ...item, id: undefined, heldAs: item.field?.("id")[0] };
        if (row.includes("<id>")) return item;
        const position = positions.get(item.table) ?? 0;
        positions.set(item.table, position + 1);
        return { ...item, id: position, flaw: undefined };
      });
    });
  },
};

/** `010` is eight in most languages. In a document or a plain list, and in Lua, it is a padded ten. */
function isOctal({ found, start, end }: Piece, text: string, path: string): boolean {
  if (!/^[-+]?0+[1-7][0-7]+[uUlL]*$/.test(found?.match.groups.get("id")?.text ?? "")) return false;
  const isList = /\.(md|rst|adoc|txt|tbl|lst|list|csv|tsv|ini|lua)$|^[^.]*$/i.test(posix.basename(path));
  return !isList || /^(#\s*define|\w+\()/.test(text.slice(start, end));
}

interface Section {
  table: string;
  pieces: Piece[];
}

/** A match with a `table` and no `name` is a heading, which starts that table. */
function sections(pieces: readonly Piece[]): Section[] {
  let current: Section = { table: UNNAMED_TABLE, pieces: [] };
  const all = [current];
  for (const piece of pieces) {
    const groups = piece.found?.match.groups;
    const heading = groups?.has("name") ? undefined : groups?.get("table");
    if (heading) {
      current = { table: heading.text, pieces: [] };
      all.push(current);
    } else current.pieces.push(piece);
  }
  return all;
}

/**
 * A table runs from its first row to its last, and on to the brackets around them. Where there are none, it takes in
 * the lines that touch it, but for a heading. So a row that was added at either end, and is misspelt, is still inside.
 */
function insideTable(pieces: readonly Piece[], text: string): Piece[] {
  const first = pieces.findIndex(({ found }) => found);
  const last = pieces.findLastIndex(({ found }) => found);
  if (first === -1) return [];
  const opens = ({ end }: Piece): boolean => "{[(".includes(text.charAt(end - 1));
  const closes = ({ start }: Piece): boolean => "}])".includes(text.charAt(start));
  const isBracket = (piece: Piece): boolean => opens(piece) || closes(piece);
  const touchesNext = (index: number): boolean =>
    !/\n[ \t]*\n/.test(text.slice(pieces[index]?.end, pieces[index + 1]?.start));

  const before = pieces.findLastIndex((piece, index) => index < first && isBracket(piece));
  const after = pieces.findIndex((piece, index) => index > last && isBracket(piece));
  const [opener, closer] = [pieces[before], pieces[after]];
  if (opener && closer && opens(opener) && closes(closer)) return pieces.slice(before + 1, after);
  let [start, end] = [first, last + 1];
  const isHeading = (index: number): boolean => !/\d/.test(text.slice(pieces[index]?.start, pieces[index]?.end));
  while (start > before + 1 && touchesNext(start - 1) && !isHeading(start - 1)) start--;
  while (end < (closer ? after : pieces.length) && touchesNext(end - 1)) end++;
  return pieces.slice(start, end);
}

function stray(table: string, { start, end }: Piece, text: string): Item {
  const place = { span: { start, end }, id: { kind: "position" } } as const;
  return { table, name: text.slice(start, end), flaw: "does not fit the policy's `row`", place };
}

function matchedRow(table: string, piece: Piece, { base, match }: PlacedMatch, aliases?: readonly string[]): Item {
  const { groups } = match;
  const field = (name: string): string[] => {
    const group = groups.get(name);
    return group ? [group.text] : [];
  };
  const written = groups.get("id");
  const id = written && parseId(written.text.replace(/(?<=\d)[uUlL]+$/, ""));
  const idPlace: NumberPlace = written
    ? { kind: "written", span: { start: base + written.start, end: base + written.end } }
    : { kind: "position" };
  return {
    table: groups.get("table")?.text ?? table,
    name: groups.get("name")?.text ?? "",
    id,
    heldAs: id === undefined ? written?.text.replace(/\/\*.*?\*\/|\s/g, "") : undefined,
    flaw: written ? undefined : "has no whole number for its ID",
    aliases: aliases?.flatMap(field),
    field,
    place: { span: { start: piece.start, end: piece.end }, id: idPlace },
  };
}
