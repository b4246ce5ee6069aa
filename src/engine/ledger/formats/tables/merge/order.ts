import { groupBy } from "../../../../../core/group.js";
import { mergeSequences, sameKeys } from "../../../../../core/merge/sequence.js";
import { mapSides, type Sides, winner } from "../../../../../core/merge/sides.js";
import { snippet } from "../reading.js";
import { BY_HAND, Conflict } from "./conflict.js";
import { isItem, isRow, type Piece, type RowPiece } from "./pieces.js";
import type { KeptRow } from "./rows.js";
import type { Versions } from "./versions.js";

const keyOf = ({ key }: Piece): string => key;

/** The merged file's pieces. They merge as lines do, but that both sides may add rows at one place. */
export function mergeOrder(kept: ReadonlyMap<string, KeptRow>, { sides }: Versions): Piece[] {
  const isShared = ({ key }: Piece): boolean => kept.get(key)?.sides.length === 2;
  const lists = mapSides(sides, ({ pieces }, side) =>
    pieces.filter((piece) => !isRow(piece) || isShared(piece) || kept.get(piece.key)?.sides[0] === side),
  );
  const isNew = (piece: Piece): piece is RowPiece => isRow(piece) && !isShared(piece);
  const merged = mergeSequences(lists, keyOf, (stretch) => joinAdditions(stretch, isNew));
  // A row that both sides moved, to different places, stands where it comes first.
  const seen = new Set<string>();
  return merged.filter((piece) => !isRow(piece) || (!seen.has(piece.key) && seen.add(piece.key)));
}

function joinAdditions(stretch: Sides<Piece[]>, isNew: (piece: Piece) => piece is RowPiece): Piece[] {
  const { base, ours, theirs } = stretch;
  const rest = mapSides(stretch, (pieces) => pieces.filter((piece) => !isNew(piece)));
  const side = winner(rest, sameKeys(keyOf));
  if (side === "ours") return withRows(ours, theirs.filter(isNew), afterLast);
  if (side === "theirs") {
    const beforeDrafts = (host: readonly Piece[], table: string): number =>
      afterLast(host, table, (piece) => !isNew(piece));
    return withRows(theirs, ours.filter(isNew), beforeDrafts);
  }
  // Each side's rows came with lines of their own, such as `#ifdef` and `#endif`.
  if (base.length === 0 && ours.some(isNew) && theirs.some(isNew)) return [...ours, ...theirs];

  const [line] = [...rest.ours, ...rest.base].flatMap((piece) => (isItem(piece) ? [] : snippet(piece.text) || []));
  const place = line === undefined ? "the order of the rows" : `the text at \`${line}\``;
  throw new Conflict({ message: `the two sides changed ${place} in different ways`, help: BY_HAND });
}

/** Puts each table's rows among other pieces. */
function withRows(
  pieces: Piece[],
  rows: readonly RowPiece[],
  placeFor: (pieces: readonly Piece[], table: string) => number,
): Piece[] {
  let result = pieces;
  for (const [table, own] of groupBy(rows, (row) => row.table)) {
    const at = placeFor(result, table);
    result = [...result.slice(0, at), ...own, ...result.slice(at)];
  }
  return result;
}

/** The place after the last row of a table, or else the start. */
function afterLast(pieces: readonly Piece[], table: string, counts: (row: Piece) => boolean = () => true): number {
  return pieces.findLastIndex((piece) => isRow(piece) && piece.table === table && counts(piece)) + 1;
}
