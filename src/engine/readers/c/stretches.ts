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
  /** Takes the unit that starts at an offset, or the end of the text, and goes back over the short units before it. */
  const resume = (found: number, offset: number): number => {
    const startOf = (index: number): number => units[index]?.start ?? earlier.length;
    const distance = offset - startOf(found);
    let index = found;
    while (index > next && standsAt(startOf(index - 1) + distance, startOf(index - 1), startOf(index))) index--;
    if (index < units.length) add(index, startOf(index) + distance, endOf(index) - startOf(index));
    return index;
  };

  for (let index = 0; index <= units.length; index++) {
    const unit = units[index];
    if (!unit) index = resume(index, text.length);
    else if (standsAt(at, endOf(index - 1), unit.end)) add(index, at, unit.end - endOf(index - 1));
    else if (unit.end - unit.start >= SHORTEST_SOUGHT) {
      const found = text.indexOf(earlier.slice(unit.start, unit.end), at);
      if (found !== -1) index = resume(index, found);
      else if (++misses > MOST_MISSES) return undefined;
    }
  }
  stretches.push({ start: at, end: text.length, removed: units.slice(next) });
  return stretches;
}
