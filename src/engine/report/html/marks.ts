import type { Finding } from "../../../core/finding.js";
import { groupBy, runsOf } from "../../../core/group.js";
import { type Anchored, stands } from "./tables.js";

/** The room that a mark takes, across and upward. */
export const MARK = 16;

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
    const near = placed.filter((mark) => Math.abs(mark.x - x) < MARK);
    const heights = [y, ...near.flatMap((mark) => [mark.y - MARK, mark.y + MARK])];
    const free = heights.filter((at) => at <= bottom && near.every((mark) => Math.abs(mark.y - at) > MARK - 0.1));
    placed.push({ x, y: free.sort((a, b) => Math.abs(a - y) - Math.abs(b - y))[0] ?? y, faults: shared });
  }
  return placed;
}
