// A unit is a top-level statement or directive, with the names by which it is tied to the others.
import { groupBy } from "../../../core/group.js";
import { detached } from "../../../core/memo.js";
import { countBelow, type Span } from "../layout.js";
import { move } from "../memory.js";
import type { Bounds } from "./bounds.js";
import { impliedRowsOf } from "./defines.js";
import { mayBeList } from "./lists.js";
import { macroOf } from "./macros.js";
import type { Pass } from "./pass.js";
import type { Declared } from "./scope.js";
import type { CItem } from "./tables.js";

export interface Unit extends Bounds {
  /** The macros and meanings that it looks up, found or not, and those that it defines. */
  asks: Set<string>;
  gives: Set<string>;
  /** Its one declaration in each build, if that stands under none of the unit's own `#if`s. */
  builds: readonly Declared[];
  /** It has a chunk that is more than the use of a macro. */
  hasDeclaration: boolean;
  items: CItem[];
  /** Those of its items. */
  spans: Span[];
  /** Names the long enum of which it is a part. */
  partOf?: string;
}

/** A list is made of calls all over its file, and an enum decides how its list is numbered. They share this name. */
export const LISTS = "#lists";

/** Tables whose names end alike are merged or named together, so they share a name too. */
const tableKey = (name: string): string => `#table ${name.slice(name.lastIndexOf(":") + 1)}`;

/** Those of a pass, with spans in its own text. */
export function unitsOf({ file, outline, program, sightings, items }: Pass): Unit[] {
  const units = outline.bounds.all.map(emptyUnit);
  const ends = units.map(({ end }) => end);
  const unitAt = (offset: number): Unit => units[Math.min(countBelow(ends, offset + 1), units.length - 1)] as Unit;

  for (const { at, names } of program.lookUps) {
    const { asks } = unitAt(at);
    for (const name of names) asks.add(name);
  }
  // A condition is tested once for all that depends on it, so its words stand in for what it looks up.
  for (const { at, text } of outline.lines) for (const word of wordsIn(detached(text))) unitAt(at).asks.add(word);
  program.builds.directives.definitions.forEach((all, name) => {
    for (const { start, text } of all.filter((one) => one.file === file)) {
      share(unitAt(start), detached(name));
      if (text && mayBeList(macroOf(text))) share(unitAt(start), LISTS);
    }
  });
  for (const { isUse, segments } of outline.chunks) {
    const unit = unitAt(segments[0].start);
    if (isUse) share(unit, LISTS);
    else unit.hasDeclaration ||= segments.some(({ isIncluded }) => !isIncluded);
  }
  groupBy(sightings, ({ start }) => unitAt(start)).forEach((own, unit) => {
    const { source, branch } = own[0];
    // So far it gives only macros, each of which may share its name with what is declared.
    const hasMacros = unit.gives.size > Number(unit.gives.has(LISTS));
    if (!hasMacros && branch.at < unit.start && own.every((other) => other.source === source))
      unit.builds = own.map(({ declared }) => declared);
    for (const { declared } of own) {
      for (const key of declared.meanings.keys()) unit.gives.add(key);
      for (const { names } of declared.tables) for (const name of names) share(unit, tableKey(name));
      if (impliedRowsOf(declared).length > 0) share(unit, LISTS);
    }
  });
  for (const item of items) {
    const unit = unitAt(item.place.span.start);
    addItem(unit, item);
    if (item.sameAs && item.kind === "constants") unit.asks.add(tableKey(item.sameAs));
  }
  return units;
}

export function emptyUnit({ start, end, isFrame, isInclusion }: Bounds): Unit {
  const [asks, gives] = [new Set<string>(), new Set<string>()];
  return {
    start,
    end,
    isFrame,
    isInclusion,
    asks,
    gives,
    builds: [],
    hasDeclaration: false,
    items: [],
    spans: [],
    partOf: undefined,
  };
}

export function addItem({ items, spans }: Unit, item: CItem): void {
  const { span, id } = item.place;
  items.push(item);
  spans.push(span);
  if (id.kind === "written") spans.push(id.span);
}

/** Ties a unit to all others that share the name. */
export function share({ asks, gives }: Unit, name: string): void {
  asks.add(name);
  gives.add(name);
}

export const wordsIn = (text: string): readonly string[] => text.match(/[\w$\xa1-\uffff]+/g) ?? [];

export function moveUnit(unit: Unit, distance: number): void {
  move(unit.spans, distance);
  unit.start += distance;
  unit.end += distance;
}

/** Which units give each name, or which ask for it. */
export class UnitIndex {
  private readonly byName = new Map<string, Unit[]>();

  of(name: string): readonly Unit[] {
    return this.byName.get(name) ?? NONE;
  }

  /** Those of the names that pass a test. */
  where(test: (name: string) => boolean): Unit[] {
    return [...this.byName.keys()].filter(test).flatMap((name) => this.of(name));
  }

  add(unit: Unit, names: Iterable<string>): void {
    for (const name of names) if (!this.byName.get(name)?.push(unit)) this.byName.set(name, [unit]);
  }

  remove(unit: Unit, names: Iterable<string>): void {
    for (const name of names) {
      const units = this.byName.get(name) as Unit[];
      // The list stays, since the unit that replaces this one has mostly the same names.
      units[units.indexOf(unit)] = units.at(-1) as Unit;
      units.pop();
    }
  }
}

const NONE: readonly Unit[] = [];
