import { mapSides, type Sides } from "../../core/merge/sides.js";
import type { StoredLedger } from "../formats/index.js";
import { nameKey, type Row } from "../ledger/model.js";
import { distinctMoves, type Move, moveKey, movesOf } from "../merge/model.js";

/** What the merge of a ledger did to the drafts' IDs. */
export interface Renumbering {
  /** For each side, the IDs that mean something else after the merge. */
  bySide: Sides<Move[]>;
  /** Those that no earlier step of a rebase has reported. */
  moves: Move[];
}

export function renumberingOf(versions: Sides<StoredLedger | undefined>, merged: readonly Row[]): Renumbering {
  const sides = mapSides(versions, (version) => version?.rows ?? []);
  const bySide = mapSides(sides, (rows) => movesOf(rows, merged));
  // A draft that this step drops is renumbered in the base too, or its removal would not match our copy of it.
  const kept = new Set(merged.map(nameKey));
  const dropped = sides.ours.filter((row) => !kept.has(nameKey(row)));
  bySide.base.push(...movesOf(sides.base, dropped));

  // Where the base and one side have the old ID, the other side has the new one, from an earlier step.
  const { base, ours, theirs } = mapSides(bySide, (moves) => new Set(moves.map(moveKey)));
  const wasReported = (key: string): boolean => base.has(key) && ours.has(key) !== theirs.has(key);
  const moves = distinctMoves([...bySide.ours, ...bySide.theirs]).filter((move) => !wasReported(moveKey(move)));
  return { bySide, moves };
}
