import { runsOf } from "../../core/group.js";
import { mergeSequences, sameKeys } from "../../core/merge/sequence.js";
import { bothChanged, mapSides, type Sides, winner } from "../../core/merge/sides.js";
import { snippet } from "../readers/reading.js";
import { Conflict } from "./model.js";
import { endsTable, isComment, type Piece } from "./pieces.js";
import type { Entry } from "./versions.js";

const keyOf = ({ key }: Piece): string => key;
const tableOf = ({ entry }: Piece): string | undefined => entry?.row.table;
const same = sameKeys(keyOf);

/** The merged file's pieces. They merge as lines do, but that both sides may add rows at one place. */
export function mergeOrder(lists: Sides<Piece[]>): Piece[] {
  const keys = mapSides(lists, (pieces) => new Set(pieces.map(keyOf)));
  const tables = new Set(lists.base.map(tableOf));
  const isNew = ({ key, entry }: Piece): boolean => entry?.kind === "row" && !keys.base.has(key);
  const ours = new Set(lists.ours);
  /** Their copy of a row that both sides added. */
  const isCopy = (piece: Piece): boolean => isNew(piece) && keys.ours.has(piece.key) && !ours.has(piece);

  const merged = mergeSequences(lists, keyOf, (stretch) => {
    const rest = mapSides(stretch, (pieces) => pieces.filter((piece) => !isNew(piece)));
    const [ourGaps, theirGaps] = [gapsIn(stretch.ours, isNew), gapsIn(stretch.theirs, isNew)];
    if (same(rest.ours, rest.theirs))
      return ourGaps.flatMap((rows, n) => [...rows, ...(theirGaps[n] ?? []), ...rest.ours.slice(n, n + 1)]);

    // Where one side changed the text, the other's rows can only go before or after it.
    const side = winner(rest, same);
    const [before = [], ...later] = side === "ours" ? theirGaps : ourGaps;
    const after = later.pop() ?? [];
    const hasCopy = stretch.theirs.some(isCopy);
    if (side === "ours" && later.flat().length === 0) {
      const at = rest.base.length > 0 ? ourGaps[0].length : (endOfTable(stretch, before[0]) ?? 0);
      const end = endOfTable(stretch, after[0]) ?? stretch.ours.length;
      return stretch.ours.toSpliced(end, 0, ...after).toSpliced(at, 0, ...before);
    }
    if (side === "theirs" && later.flat().length === 0 && !hasCopy)
      return [
        ...before,
        ...stretch.theirs.toSpliced(stretch.theirs.findLastIndex((piece) => !isNew(piece)) + 1, 0, ...after),
      ];

    // Each side's rows came with lines of their own, such as `#ifdef` and `#endif`. Two tables of one name will not do.
    const [ourTables, theirTables] = [ourGaps.flat().map(tableOf), new Set(theirGaps.flat().map(tableOf))];
    const areApart = ourTables.every((table) => tables.has(table) || !theirTables.has(table));
    if (rest.base.length === 0 && ourTables.length > 0 && theirTables.size > 0 && areApart && !hasCopy)
      return [...stretch.ours, ...stretch.theirs];
    const line = [...rest.ours, ...rest.theirs, ...rest.base].map(({ body }) => snippet(body)).find(Boolean);
    throw bothChanged(line ? `the text at \`${line}\`` : "some blank lines");
  });
  const blocks = new Map<string, number>();
  let block = 0;
  for (const piece of merged) {
    if (endsTable(piece)) block++;
    if (!isNew(piece)) continue;
    if ((blocks.get(piece.key) ?? block) !== block)
      throw new Conflict((piece.entry as Entry).row, "was added on both sides, in different blocks");
    blocks.set(piece.key, block);
  }
  // An entry that both sides moved, to different places, stands where it comes first.
  const seen = new Set<string>();
  const order = merged.filter(
    (piece) => !piece.entry || (!isCopy(piece) && !seen.has(piece.key) && seen.add(piece.key)),
  );
  const hasNewSlots = lists.ours.filter(holdsSlot).length > lists.base.filter(holdsSlot).length;
  return hasNewSlots ? pastSlots(order, (piece) => isNew(piece) && !keys.ours.has(piece.key)) : order;
}

const isCounted = ({ entry }: Piece): boolean => entry !== undefined && entry.id.kind !== "written";

/** It uses up a position and is no row, as Go's `_` or a name that the policy ignores. */
function holdsSlot(piece: Piece): boolean {
  return piece.entry ? piece.entry.kind === "mark" && isCounted(piece) : /^\s*_\s*(?:$|[=;/]|\s\w)/.test(piece.body);
}

/** Where IDs are positions, drafts go after the slots that follow them, whose numbers they would otherwise take. */
function pastSlots(pieces: readonly Piece[], isDraft: (piece: Piece) => boolean): Piece[] {
  const isBound = (piece: Piece): boolean =>
    endsTable(piece) || Boolean(piece.entry && piece.entry.kind !== "mark" && !isDraft(piece));
  const moves = (piece: Piece): boolean => isDraft(piece) && isCounted(piece);
  return runsOf(pieces, (piece) => !isBound(piece)).flatMap((run) => {
    const head = run.slice(0, run.findLastIndex(holdsSlot) + 1);
    return [...head.filter((piece) => !moves(piece)), ...head.filter(moves), ...run.slice(head.length)];
  });
}

/** The new rows before each other piece, and those after the last. */
function gapsIn(pieces: readonly Piece[], isNew: (piece: Piece) => boolean): [Piece[], ...Piece[][]] {
  const gaps: [Piece[], ...Piece[][]] = [[]];
  for (const piece of pieces) isNew(piece) ? gaps.at(-1)?.push(piece) : gaps.push([]);
  return gaps;
}

/**
 * The place for one more row among our added lines: after its table's rows, their `#endif` and the end of their `oneof`,
 * and before its counter or its end.
 */
function endOfTable({ base, ours: pieces }: Sides<Piece[]>, row: Piece | undefined): number | undefined {
  const last = pieces.findLastIndex((piece) => piece.entry?.kind === "row" && tableOf(piece) === row?.entry?.row.table);
  const outermost = depthAfter(base);
  let depth = 0;
  const end = pieces.findIndex((piece, n) => {
    const isOutside = depth <= outermost;
    depth += depthAfter([piece]);
    return n > last && isOutside && (endsTable(piece) || (piece.entry && piece.entry.kind !== "mark"));
  });
  return last === -1 ? undefined : end === -1 ? pieces.length : end;
}

/** How many more braces the lines open than they close. */
function depthAfter(pieces: readonly Piece[]): number {
  const code = pieces.map((piece) => (piece.entry || isComment(piece) ? "" : piece.body)).join("");
  return code.split("{").length - code.split("}").length;
}
