import type { Span } from "../layout.js";
import type { Unit } from "./units.js";

/** A stretch of a new version: a unit of the old one with any blanks and comments before it, or else new text. */
export interface Stretch extends Span {
  unit?: Unit;
  /** The units that new text replaces. */
  removed?: Unit[];
}

/** Each unit that is not found costs a search of the whole text. A short one could be found anywhere. */
const [MOST_MISSES, SHORTEST_SOUGHT] = [500, 24];

/** Cuts a text into the units that it shares with an earlier one, in their order, and the new text around them. */
export function stretchesOf(text: string, earlier: string, units: readonly Unit[]): Stretch[] | undefined {
  const stretches: Stretch[] = [];
  /** The first unit, and the first offset, that are in no stretch yet. */
  let [next, at, misses] = [0, 0, 0];
  const endOf = (index: number): number => (index < 0 ? 0 : (units[index] as Unit).end);
  const standsAt = (start: number, from: number, to: number): boolean =>
    start >= at && earlier.slice(from, to) === text.slice(start, start + to - from);
  const add = (index: number, start: number, length: number): void => {
    // Blanks that are only taken away are a change too: a directive then runs on into the line after it.
    const hasLostBlanks = length < endOf(index) - endOf(index - 1);
    if (start > at || index > next || hasLostBlanks)
      stretches.push({ start: at, end: start, removed: units.slice(next, index) });
    at = start + length;
    next = index + 1;
    stretches.push({ start, end: at, unit: units[index] });
  };

  for (let index = 0; index < units.length; index++) {
    const { start, end } = units[index] as Unit;
    if (standsAt(at, endOf(index - 1), end)) add(index, at, end - endOf(index - 1));
    else if (end - start >= SHORTEST_SOUGHT) {
      const found = text.indexOf(earlier.slice(start, end), at);
      if (found === -1 && ++misses > MOST_MISSES) return undefined;
      if (found === -1) continue;
      // Short units before it may be there too.
      const distance = found - start;
      const isThere = (from: number, to: number): boolean => standsAt(from + distance, from, to);
      while (index > next && isThere((units[index - 1] as Unit).start, (units[index] as Unit).start)) index--;
      const first = units[index] as Unit;
      add(index, first.start + distance, first.end - first.start);
    }
  }
  stretches.push({ start: at, end: text.length, removed: units.slice(next) });
  return stretches;
}
