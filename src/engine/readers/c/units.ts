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

/** One object for each name in all the versions of a file, with the units of the known version that it ties together. */
export interface Name {
  text: string;
  askers: Unit[];
  givers: Unit[];
}

export class Names {
  private readonly byText = new Map<string, Name>();
  /** A list is made of calls all over its file, and an enum decides how its list is numbered. They share this name. */
  readonly lists = this.of("#lists");

  of(text: string): Name {
    let name = this.byText.get(text);
    if (!name) {
      name = { text: detached(text), askers: [], givers: [] };
      this.byText.set(name.text, name);
    }
    return name;
  }

  giversOf(text: string): readonly Unit[] {
    return this.byText.get(text)?.givers ?? [];
  }

  /** Tables whose names end alike are merged or named together, so they share a name too. */
  ofTable(table: string): Name {
    return this.of(`#table ${table.slice(table.lastIndexOf(":") + 1)}`);
  }
}

export interface Unit extends Bounds {
  /** The macros and meanings that it looks up, found or not, and those that it defines. */
  asks: Set<Name>;
  gives: Set<Name>;
  /** Its one declaration in each build, if that stands under none of the unit's own `#if`s. */
  builds: readonly Declared[];
  /** It has a chunk that is more than the use of a macro. */
  hasDeclaration: boolean;
  items: CItem[];
  /** Those of its items. */
  spans: Span[];
}

/** Those of a pass, with spans in its own text. */
export function unitsOf({ file, outline, program, sightings, items }: Pass, names: Names): Unit[] {
  const units = outline.bounds.all.map(
    ({ start, end, isFrame }): Unit => ({
      start,
      end,
      isFrame,
      asks: new Set(),
      gives: new Set(),
      builds: [],
      hasDeclaration: false,
      items: [],
      spans: [],
    }),
  );
  const ends = units.map(({ end }) => end);
  const unitAt = (offset: number): Unit => units[Math.min(countBelow(ends, offset + 1), units.length - 1)] as Unit;
  const share = ({ asks, gives }: Unit, name: Name): void => {
    asks.add(name);
    gives.add(name);
  };

  for (const { at, words } of program.lookUps) {
    const { asks } = unitAt(at);
    for (const word of words) asks.add(names.of(word));
  }
  // A condition is tested once for all that depends on it, so its words stand in for what it looks up.
  for (const { at, text } of outline.lines)
    for (const word of text.match(/[\w$\xa1-\uffff]+/g) ?? []) unitAt(at).asks.add(names.of(word));
  program.builds.directives.definitions.forEach((all, name) => {
    for (const { start, text } of all.filter((one) => one.file === file)) {
      share(unitAt(start), names.of(name));
      if (text && mayBeList(macroOf(text))) share(unitAt(start), names.lists);
    }
  });
  for (const { isUse, segments } of outline.chunks) {
    const unit = unitAt(segments[0].start);
    if (isUse) share(unit, names.lists);
    else unit.hasDeclaration ||= segments.some(({ isIncluded }) => !isIncluded);
  }
  groupBy(sightings, ({ start }) => unitAt(start)).forEach((own, unit) => {
    const { source, branch } = own[0];
    // So far it gives only macros, each of which may share its name with what is declared.
    const hasMacros = unit.gives.size > Number(unit.gives.has(names.lists));
    if (!hasMacros && branch.at < unit.start && own.every((other) => other.source === source))
      unit.builds = own.map(({ declared }) => declared);
    for (const { declared } of own) {
      for (const key of declared.meanings.keys()) unit.gives.add(names.of(key));
      for (const table of declared.tables) for (const name of table.names) share(unit, names.ofTable(name));
      if (impliedRowsOf(declared).length > 0) share(unit, names.lists);
    }
  });
  for (const item of items) {
    const { span, id } = item.place;
    const unit = unitAt(span.start);
    unit.items.push(item);
    unit.spans.push(span);
    if (id.kind === "written") unit.spans.push(id.span);
    if (item.sameAs && item.kind === "constants") unit.asks.add(names.ofTable(item.sameAs));
  }
  return units;
}

export function moveUnit(unit: Unit, distance: number): void {
  move(unit.spans, distance);
  unit.start += distance;
  unit.end += distance;
}

/** Makes a unit known to the names that it asks for and gives. */
export function enter(unit: Unit): Unit {
  for (const { askers } of unit.asks) askers.push(unit);
  for (const { givers } of unit.gives) givers.push(unit);
  return unit;
}

export function leave(unit: Unit): void {
  const takeFrom = (units: Unit[]): unknown =>
    units.at(-1) === unit ? units.pop() : units.splice(units.lastIndexOf(unit), 1);
  for (const { askers } of unit.asks) takeFrom(askers);
  for (const { givers } of unit.gives) takeFrom(givers);
}
