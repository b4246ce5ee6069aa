import type { Finding } from "../../../core/finding.js";
import { groupBy, runsOf } from "../../../core/group.js";
import { firstWhere } from "../../../core/search.js";
import { type Anchored, stands } from "./tables.js";

/** The room that a mark takes, across and upward. */
export const MARK = 16;

/** Marks that are no further apart cover each other. */
const ROOM = MARK - 0.1;

export interface Point {
  x: number;
  y: number;
}

export interface Mark extends Point {
  faults: [Anchored<Finding>, ...Anchored<Finding>[]];
}

/**
 * Places the faults so that no mark covers another. Like faults of one commit that would touch share a mark. Each mark
 * keeps its date, and takes the nearest free height above `bottom`, so a crowd stacks up beyond the plot.
 */
export function placeMarks(
  faults: readonly Anchored<Finding>[],
  pointOf: (fault: Finding) => Point,
  bottom: number,
): Mark[] {
  const alike = groupBy(faults, (fault) => `${fault.commit} ${fault.severity} ${stands(fault)}`);
  const wanted = [...alike.values()].flatMap((group) => {
    const byHeight = group.toSorted((a, b) => pointOf(a).y - pointOf(b).y);
    return runsOf(byHeight, (fault, previous) => pointOf(fault).y - pointOf(previous).y < MARK);
  });
  const placed: Mark[] = [];
  // What still stands has the first choice.
  for (const shared of wanted.sort(([a], [b]) => Number(stands(b)) - Number(stands(a)))) {
    const { x, y } = pointOf(shared[0]);
    const near = placed
      .filter((mark) => Math.abs(mark.x - x) < MARK)
      .map((mark) => mark.y)
      .sort((a, b) => a - b);
    const isFree = (at: number): boolean =>
      (near[firstWhere(near, (taken) => taken >= at - ROOM)] ?? Infinity) > at + ROOM;
    const free = [y, ...near.flatMap((taken) => [taken - MARK, taken + MARK])].filter(
      (at) => at <= bottom && isFree(at),
    );
    placed.push({ x, y: free.sort((a, b) => Math.abs(a - y) - Math.abs(b - y))[0] ?? y, faults: shared });
  }
  return placed;
}
