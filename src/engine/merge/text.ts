import { groupBy } from "../../core/group.js";
import { withLineEndsOf } from "../../core/line-ends.js";
import { memoize } from "../../core/memo.js";
import { mergeSequences } from "../../core/merge/sequence.js";
import { mapSides, type Sides, winner } from "../../core/merge/sides.js";
import { countBelow } from "../readers/layout.js";
import { Conflict } from "./model.js";
import { type Edit, nextIdEdits } from "./next-id.js";
import type { NewNumber } from "./numbers.js";
import { mergeOrder } from "./order.js";
import { cutIntoPieces, endsTable, isComment, type Piece } from "./pieces.js";
import { BOTH, type KeptRow } from "./rows.js";
import { type Entry, numberOf, type Version, type Versions, withoutLayout } from "./versions.js";

/** Gives each version the new numbers, and merges their pieces, so that no syntax is ever written anew. */
export function mergedText(
  rows: readonly KeptRow[],
  planned: ReadonlyMap<string, bigint>,
  numbers: ReadonlyMap<string, NewNumber>,
  { sides, conduct }: Versions,
): string {
  const kept = new Map(rows.map((row) => [row.key, row]));
  const styles = mapSides(sides, ({ text }) => `${text.startsWith("\ufeff")} ${text.includes("\r\n")}`);
  const model = sides[(!conduct.hasEntries && winner(styles)) || "ours"].text;
  const idOf = (key: string): bigint | undefined => planned.get(key) ?? numberOf((kept.get(key) as KeptRow).row);
  const byTable = groupBy(rows, ({ row }) => row.table);
  const comments = nextIdEdits(sides, (table) => byTable.get(table)?.flatMap(({ key }) => idOf(key) ?? []) ?? []);
  const cut = mapSides(sides, (version, side) =>
    cutIntoPieces(
      version,
      sides.base,
      slicer(version.text, [...idEdits(version, numbers), ...comments[side]], model),
      apartTest(version, sides.base),
    ),
  );
  const byKey = mapSides(cut, (pieces) => new Map(pieces.map((piece) => [piece.key, piece])));
  const copiesOf = (key: string): Sides<Piece | undefined> => mapSides(byKey, (pieces) => pieces.get(key));

  const stays = ({ key, entry }: Piece): boolean =>
    entry?.kind !== "row" || kept.has(key) || BOTH.some((side) => sides[side].marks.has(key));
  // A row that stays though one side dropped it counts as added by the other.
  const isShared = ({ key }: Piece): boolean => !kept.has(key) || BOTH.every((side) => byKey[side].has(key));
  const lists = mapSides(cut, (pieces, side) =>
    pieces.filter((piece) => stays(piece) && (side !== "base" || isShared(piece))),
  );
  const reindent = reindenter(cut, copiesOf);
  let order = mergeOrder(lists).map((piece) =>
    piece.entry ? reindent(mergePiece(copiesOf(piece.key), kept.get(piece.key)?.source)) : piece,
  );
  if (conduct.ascends) order = sortRows(order, ({ key }) => idOf(key));

  const commaFor = commaChooser(cut);
  const newline = model.includes("\r\n") ? "\r\n" : "\n";
  const following = codeAfter(order);
  const texts = order.map((piece, n) => {
    const text = piece.above + piece.indent + piece.body + commaFor(piece, following[n]) + piece.tail;
    if (piece.entry && order[n + 1]?.isContinued) return text.replace(/(?<!\\\r?|\r)\r?\n$/, " \\$&");
    return order[n + 1]?.startsLine && !text.endsWith("\n") ? text + newline : text;
  });
  const text = (model.startsWith("\ufeff") ? "\ufeff" : "") + texts.join("");
  const present = new Set(order.map(({ key }) => key));
  for (const gone of [...cut.ours, ...cut.theirs].filter(({ key, entry }) => entry && !present.has(key))) {
    const { above = "", body = "", tail = "" } = byKey.base.get(gone.key) ?? {};
    const isKnown = (part: string): boolean => [above, tail, text].some((own) => own.includes(part.trim()));
    const isChanged = gone.entry?.kind !== "row" && withoutLayout(gone.body) !== withoutLayout(body);
    if (isChanged || !isKnown(gone.above) || !isKnown(gone.tail))
      throw new Conflict((gone.entry as Entry).row, "would go, and one side has written on its lines");
  }
  return text;
}

function idEdits({ rows, marks }: Version, numbers: ReadonlyMap<string, NewNumber>): Edit[] {
  return [...rows.values(), ...marks.values()].flatMap(({ key, id }) => {
    const number = numbers.get(key);
    return number && id.kind === "written" ? { span: id.span, text: number.text } : [];
  });
}

/** Gives parts of a version's text, with the edits made and with the line ends of `model`. */
function slicer(text: string, edits: readonly Edit[], model: string): (start: number, end?: number) => string {
  const cells = text.split("");
  for (const { span, text: own } of edits) cells.fill("", span.start, span.end)[span.start] = own;
  const hasOtherEnds = text.includes("\r\n") !== model.includes("\r\n");
  const lineEnd = model.includes("\r\n") ? "\r\n" : "\n";
  return (start, end) => {
    const part = cells.slice(start, end).join("");
    return hasOtherEnds ? withLineEndsOf(lineEnd, part) : part;
  };
}

/** A heading or a blank line that was there before a row came to stand below it is not that row's. */
function apartTest(version: Version, base: Version): (comment: string, below: Entry) => boolean {
  const [own, old] = [version, base].map(({ text }) => groupBy(text.split("\n"), (line) => line.trim()));
  const oldRows = [...version.rows.values()]
    .filter(({ key }) => base.rows.has(key))
    .sort((a, b) => a.span.start - b.span.start);
  const oldStarts = oldRows.map(({ span }) => span.start);
  return (comment, { key, span }) => {
    if (base.rows.has(key) || base.marks.has(key)) return false;
    const line = comment.trim().split("\n").at(-1)?.trim() ?? "";
    if (line !== "") return /\w/.test(line) && (old?.get(line)?.length ?? 0) >= (own?.get(line)?.length ?? 1);
    const next = oldRows[countBelow(oldStarts, span.start + 1)];
    return next !== undefined && followsBlank(base, next.key) && !followsBlank(version, next.key);
  };
}

const rowEnds = memoize(({ rows }: Version) => [...rows.values()].map(({ span }) => span.end).sort((a, b) => a - b));

function followsBlank(version: Version, key: string): boolean {
  const [start, ends] = [version.rows.get(key)?.span.start ?? 0, rowEnds(version)];
  return /\n\s*\n/.test(version.text.slice(ends[countBelow(ends, start + 1) - 1], start));
}

/** Where both sides added an entry, the body of a row is that of its `source`, and its comments are either's. */
function mergePiece({ base, ours, theirs }: Sides<Piece | undefined>, source: Entry | undefined): Piece {
  if (!ours || !theirs) return (ours ?? theirs) as Piece;
  const textsOf = (part: "above" | "indent" | "body" | "comma" | "tail"): Sides<string> =>
    mapSides({ base, ours, theirs }, (piece) => piece?.[part] ?? "");
  const refuse = (): never => {
    throw new Conflict(
      (ours.entry as Entry).row,
      `was ${base ? "changed" : "added"} on both sides, with different text`,
    );
  };
  const merge = (texts: Sides<string>): string => {
    const side = (base && winner(texts)) ?? winner(mapSides(texts, withoutLayout));
    return side
      ? texts[side]
      : mergeSequences(
          mapSides(texts, (text) => text.split("\n")),
          String,
          refuse,
        ).join("\n");
  };
  const body = !base && source ? (source === theirs.entry ? theirs : ours).body : merge(textsOf("body"));
  const [indent, comma] = [textsOf("indent"), textsOf("comma")].map(
    (texts) => texts[(base && winner(texts)) ?? "ours"],
  );
  return {
    ...ours,
    above: merge(textsOf("above")),
    indent: indent ?? "",
    body,
    comma: comma ?? "",
    tail: merge(textsOf("tail")),
  };
}

/** Where one side indented a table anew, the other's new rows follow suit. */
function reindenter(cut: Sides<Piece[]>, copiesOf: (key: string) => Sides<Piece | undefined>): (piece: Piece) => Piece {
  const styleOf = ({ entry, indent }: Piece): string => `${entry?.row.table} ${indent}`;
  const changes = { ours: new Map<string, string>(), theirs: new Map<string, string>() };
  for (const old of cut.base.filter(({ entry, startsLine }) => entry && startsLine)) {
    const { ours, theirs } = copiesOf(old.key);
    if (ours?.startsLine && theirs?.indent === old.indent) changes.theirs.set(styleOf(old), ours.indent);
    if (theirs?.startsLine && ours?.indent === old.indent) changes.ours.set(styleOf(old), theirs.indent);
  }
  return (piece) => {
    const { ours, theirs } = copiesOf(piece.key);
    const indent = changes[ours ? "ours" : "theirs"].get(styleOf(piece));
    if ((ours && theirs) || !piece.startsLine || indent === undefined) return piece;
    const shift = (text: string): string =>
      text.replace(new RegExp(`\n${piece.indent}(?=[^\r\n])`, "g"), `\n${indent}`);
    return { ...piece, above: shift(`\n${piece.above}`).slice(1), indent, body: shift(piece.body) };
  };
}

function sortRows(order: readonly Piece[], idOf: (row: Piece) => bigint | undefined): Piece[] {
  const rows = order.filter(({ entry }) => entry).sort((a, b) => Number(idOf(b)) - Number(idOf(a)));
  return order.map((piece) => (piece.entry ? (rows.pop() as Piece) : piece));
}

/** For each piece, the next that is no comment. */
function codeAfter(pieces: readonly Piece[]): (Piece | undefined)[] {
  const following: (Piece | undefined)[] = [undefined];
  for (const piece of pieces.toReversed()) following.push(isComment(piece) ? following.at(-1) : piece);
  return following.reverse().slice(1);
}

/** An entry gains or loses a comma as its new neighbour requires. */
function commaChooser(cut: Sides<Piece[]>): (piece: Piece, next: Piece | undefined) => string {
  /** Each table that has commas, each that has one at its end, and the neighbours that need none between them. */
  const [withCommas, withLastComma, bare] = [new Set<unknown>(), new Set<unknown>(), new Set<string>()];
  for (const pieces of Object.values(cut)) {
    const following = codeAfter(pieces);
    for (const [n, { key, entry, comma }] of pieces.entries()) {
      if (!comma) bare.add(`${key}\n${following[n]?.key}`);
      else
        for (const tables of endsTable(following[n]) ? [withCommas, withLastComma] : [withCommas])
          tables.add(entry?.row.table);
    }
  }
  return ({ key, entry, body, comma, tail }, next) => {
    if (!entry || endsTable(next)) return withLastComma.has(entry?.row.table) ? comma : "";
    const isClosed = body.endsWith(";") || /^\s*;/.test(tail) || bare.has(`${key}\n${next?.key}`);
    return comma || (withCommas.has(entry.row.table) && !isClosed ? "," : "");
  };
}
