import { mergeSequences, sameKeys } from "../../../core/merge/sequence.js";
import { bothChanged, mapSides, type Sides, winner } from "../../../core/merge/sides.js";
import { snippet } from "../formats/tables/reading.js";
import type { Piece } from "./pieces.js";

const keyOf = ({ key }: Piece): string => key;

/** The merged file's pieces. They merge as lines do, but that both sides may add rows at one place. */
export function mergeOrder(lists: Sides<Piece[]>): Piece[] {
  const keys = mapSides(lists, (pieces) => new Set(pieces.map(keyOf)));
  const tables = new Set(lists.base.map(({ entry }) => entry?.row.table));
  const isNew = ({ key, entry }: Piece): boolean => entry?.kind === "row" && !keys.base.has(key);
  const ours = new Set(lists.ours);
  /** Their copy of a row that both sides added. */
  const isCopy = (piece: Piece): boolean => isNew(piece) && keys.ours.has(piece.key) && !ours.has(piece);

  const merged = mergeSequences(lists, keyOf, (stretch) => {
    const rest = mapSides(stretch, (pieces) => pieces.filter((piece) => !isNew(piece)));
    const [ourGaps, theirGaps] = [gapsIn(stretch.ours, isNew), gapsIn(stretch.theirs, isNew)];
    const same = sameKeys(keyOf);
    if (same(rest.ours, rest.theirs))
      return ourGaps.flatMap((rows, n) => [...rows, ...(theirGaps[n] ?? []), ...rest.ours.slice(n, n + 1)]);

    // Where one side changed the text, the other's rows can only go before or after it.
    const side = winner(rest, same);
    const guests = side === "ours" ? theirGaps : ourGaps;
    const [before = [], after = []] =
      rest.base.length === 0 && side === "ours" ? [[], guests[0]] : [guests[0], guests.slice(1).at(-1)];
    const isClear = guests.slice(1, -1).flat().length === 0 && (side === "ours" || !stretch.theirs.some(isCopy));
    if (side === "ours" && isClear) return [...stretch.ours.toSpliced(ourGaps[0]?.length ?? 0, 0, ...before), ...after];
    const last = stretch.theirs.length - (theirGaps.at(-1)?.length ?? 0);
    if (side === "theirs" && isClear) return [...before, ...stretch.theirs.toSpliced(last, 0, ...after)];

    // Each side's rows came with lines of their own, such as `#ifdef` and `#endif`. Two tables of one name will not do.
    const [ourTables, theirTables] = [ourGaps, theirGaps].map((gaps) =>
      gaps.flat().map(({ entry }) => entry?.row.table),
    );
    const areApart = !ourTables?.some((table) => !tables.has(table) && theirTables?.includes(table));
    if (rest.base.length === 0 && ourTables?.length && theirTables?.length && areApart && !stretch.theirs.some(isCopy))
      return [...stretch.ours, ...stretch.theirs];
    const line = [...rest.ours, ...rest.theirs, ...rest.base].map(({ body }) => snippet(body)).find(Boolean);
    throw bothChanged(line ? `the text at \`${line}\`` : "some blank lines");
  });
  // An entry that both sides moved, to different places, stands where it comes first.
  const seen = new Set<string>();
  return merged.filter((piece) => !piece.entry || (!isCopy(piece) && !seen.has(piece.key) && seen.add(piece.key)));
}

/** The new rows before each other piece, and those after the last. */
function gapsIn(pieces: readonly Piece[], isNew: (piece: Piece) => boolean): Piece[][] {
  const gaps: Piece[][] = [[]];
  for (const piece of pieces) isNew(piece) ? gaps.at(-1)?.push(piece) : gaps.push([]);
  return gaps;
}
