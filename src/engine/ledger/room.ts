// A member's ID is its position, which says where it lies only for as long as the spare room before it stays as it is.
import type { Change } from "./diff.js";
import { isPromised, type Row, sharesName } from "./model.js";
import type { RowIndex } from "./row-index.js";

/**
 * Takes the `rooms` that a step touches, such as `char pad[8]`. Where positions and sizes disagree on whether the next
 * member has moved, the room's change is a question: `pad[4]` moves it in place, and `int flags; char pad[4]` only
 * renumbers it, unless padding, which is not computed, comes between.
 */
export function withRooms(changes: Change[], rooms: readonly Row[], was: RowIndex, now: RowIndex): Change[] {
  const heirOf = (row: Row): Row | undefined => now.inTable(row.table).find((own) => sharesName(own, row));
  const stays = (row: Row, heir = heirOf(row)): boolean => !!heir && heldBefore(row, was) === heldBefore(heir, now);
  const questions = rooms.flatMap((room): Change[] => {
    const next = was.inTable(room.table).find((row) => isPromised(row) && Number(row.abiId) > Number(room.abiId));
    const [heir, after] = [next && heirOf(next), now.at(room)[0]];
    if (!next || !heir || !after || (stays(room) && heirOf(room)?.size === room.size)) return [];
    return stays(next, heir) === (heir.abiId === next.abiId) ? [] : [{ kind: "redefined", before: room, after }];
  });
  const isAsked = (row: Row): boolean => questions.some(({ before }) => before?.table === row.table);
  const moved = changes.filter(({ kind, before }) => kind !== "renumbered" || !isAsked(before) || !stays(before));
  return [...moved, ...questions];
}

/** How much the members before one hold: their bytes, and the sizes that are not known. */
function heldBefore(member: Row, index: RowIndex): string {
  const rows = index.inTable(member.table);
  const sizes = rows.slice(0, rows.indexOf(member)).map(({ size = "0 bytes" }) => size);
  const isKnown = (size: string): boolean => /^[\d.]+ bytes$/.test(size);
  const bytes = sizes.filter(isKnown).reduce((sum, size) => sum + Number.parseFloat(size), 0);
  return [bytes, ...sizes.filter((size) => !isKnown(size))].join(" + ");
}
