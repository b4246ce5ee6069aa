// Reads a version of a file by an excerpt: the text that is new, the units that depend on it, and all that those depend
// on. The ordinary reader reads that, and every other unit keeps its items. In any doubt, the caller reads the whole.
//
// Say that `enum Op` gains a row. The excerpt is the include guard, `enum Op` and the macros that it uses. A struct with a
// member of that type stays out, since `Op` is as wide as it was. Had it become a `char`, a second excerpt would add it.
import { isDeepStrictEqual } from "node:util";
import { memoize } from "../../../core/memo.js";
import type { SourceFile } from "../includes.js";
import { countBelow } from "../layout.js";
import { ifValid } from "../reading.js";
import { partsOf } from "./long-enums.js";
import { isSameMeaning } from "./memory.js";
import type { Pass } from "./pass.js";
import { fixedMeaning } from "./program.js";
import { typeKey } from "./scope.js";
import { type Stretch, stretchesOf } from "./stretches.js";
import type { CItem } from "./tables.js";
import { withoutComments } from "./text.js";
import { LISTS, moveUnit, type Unit, UnitIndex, unitsOf } from "./units.js";

type Read = (text: string, inWhole: (offset: number) => number) => Pass;

interface Excerpt {
  /** The units that it has for each of its stretches, with spans in the whole text. */
  units: Map<Stretch, Unit[]>;
  pass: Pass;
}

const MOST_ROUNDS = 8;

/** The last version of a file that was read. */
export class KnownFile {
  private text: string;
  private readonly askers = new UnitIndex();
  private readonly givers = new UnitIndex();
  /** Most runs read one version, so these are worked out only when there is a second. */
  private units: Unit[] | undefined;

  /** `last` is the reading of the whole, and later that of the last excerpt. */
  constructor(private last: Pass) {
    this.text = last.file.text;
  }

  /** The items of another version, or `undefined` if all of it must be read. */
  readNext(text: string, read: Read): CItem[] | undefined {
    // Each excerpt has all that the file includes, so where that is most of the work, there is nothing to save.
    const others = new Set(this.last.included);
    if ([...others].reduce((sum, file) => sum + (file?.text.length ?? 0), 0) > text.length) return undefined;
    if (!isTraceable(this.last)) return undefined;
    this.units ??= unitsIn(this.last).map((unit) => this.index(unit));
    const stretches = stretchesOf(text, this.text, this.units);
    const gone = new Set(stretches?.filter(({ removed }) => removed).flatMap(({ removed = [] }) => removed));
    if (!stretches || [...gone].some(bearsOnAll)) return undefined;

    const [needed, stale] = [new Set<Unit>(), new Set<Unit>()];
    const need = (unit: Unit | undefined): void => {
      if (unit && !gone.has(unit)) needed.add(unit);
    };
    const needGivers = ({ asks }: Pick<Unit, "asks">): void => {
      for (const name of asks) this.givers.of(name).forEach(need);
    };
    stretches.forEach(({ unit, removed, start, end }, at) => {
      if (unit?.isFrame) need(unit);
      if (!removed) return;
      // Beside new text, a unit may end or start elsewhere.
      const beside = [stretches[at - 1]?.unit, stretches[at + 1]?.unit];
      beside.forEach(need);
      // Whether two uses of macros are of one list depends on what stands between them, be it only a blank line.
      if (beside.every((other) => other?.gives.has(LISTS))) stale.add(beside[1] as Unit);
      this.likelyTiedTo(text.slice(start, end), removed).forEach(need);
    });
    // Where no declaration stays, the file may now be nothing but a list.
    if (!stretches.some(({ unit }) => unit?.hasDeclaration)) this.givers.of(LISTS).forEach(need);

    for (let round = 0; round < MOST_ROUNDS; round++) {
      needed.forEach(needGivers);
      const chosen = stretches.filter(({ unit }) => !unit || needed.has(unit));
      const excerpt = readExcerpt(text, chosen, read);
      const affected = excerpt && this.affectedByIncludes(excerpt, gone);
      if (!affected) return undefined;
      for (const unit of affected) if (!gone.has(unit)) stale.add(unit);
      const count = needed.size;
      for (const units of excerpt.units.values()) units.forEach(needGivers);
      if (needed.size > count) continue;
      this.findStale(excerpt, gone, stale);
      if ([...stale].some(({ isFrame }) => isFrame)) return undefined;
      stale.forEach(need);
      if (needed.size === count) return this.advance(text, stretches, excerpt, stale);
    }
    return undefined;
  }

  /** The units that may be changed by what is new in the included files; `undefined` if names alone do not tell. */
  private affectedByIncludes({ pass: now, units }: Excerpt, gone: ReadonlySet<Unit>): Unit[] | undefined {
    const passes = [this.last, now];
    const changed = [...gone, ...[...units].flatMap(([{ removed }, news]) => (removed ? news : []))];
    const [before, after] = passes.map(({ included }) => included.map((file) => file && codeOf(file)));
    if (isDeepStrictEqual(before, after) && !changed.some(({ isInclusion }) => isInclusion)) return [];
    if (passes.some(({ outline }) => outline.isTangled)) return undefined;
    const askers = this.askers.where((name) => passes.some(({ program }) => program.isFromInclude(name)));
    return askers.filter(({ isInclusion }) => !isInclusion);
  }

  /** A guess that saves a round: what defines a word of some new text, and what uses a macro that it replaces. */
  private likelyTiedTo(added: string, removed: readonly Unit[]): Unit[] {
    const code = withoutComments(added);
    // Most new text is prototypes, which are not read.
    const words = new Set(/[{=#]|typedef/.test(code) ? code.match(/\b[A-Za-z_]\w*\b(?! = )/g) : []);
    const macros = removed.filter(({ builds }) => !builds[0]?.meanings.size).flatMap(({ gives }) => [...gives]);
    return [
      ...[...words].flatMap((word) => this.givers.of(word).concat(this.givers.of(typeKey(word)))),
      ...macros.flatMap((name) => this.askers.of(name)),
    ];
  }

  /** Adds the old units that ask for a name which new text, or a unit that is stale already, gives otherwise than before. */
  private findStale({ units }: Excerpt, gone: ReadonlySet<Unit>, stale: Set<Unit>): void {
    const isSound = (unit: Unit): boolean => !gone.has(unit) && !stale.has(unit);
    const compare = (olds: readonly Unit[], news: readonly Unit[]): void => {
      for (const { gives } of olds.concat(news)) {
        for (const name of gives) {
          const askers = this.askers.of(name);
          if (askers.some(isSound) && !this.isAsBefore(name, olds, news))
            for (const unit of askers.filter(isSound)) stale.add(unit);
        }
      }
    };
    const readAgain = new Map([...units].map(([{ unit }, news]) => [unit, news]));
    for (const [{ removed }, news] of units) if (removed) compare(removed, news);
    for (const unit of stale) if (readAgain.has(unit)) compare([unit], readAgain.get(unit) as Unit[]);
  }

  /** Whether a name's only declaration stands where it stood, and means what it meant. */
  private isAsBefore(name: string, olds: readonly Unit[], news: readonly Unit[]): boolean {
    const [before, otherBefore] = this.givers.of(name);
    const [after, otherAfter] = news.filter(({ gives }) => gives.has(name));
    if (!before || !after || otherBefore || otherAfter || !olds.includes(before)) return false;
    const meaning = fixedMeaning(after, name);
    return meaning !== undefined && isSameMeaning(meaning, fixedMeaning(before, name));
  }

  /** Makes the new version the known one, and gives its items. */
  private advance(text: string, stretches: readonly Stretch[], excerpt: Excerpt, stale: ReadonlySet<Unit>): CItem[] {
    const units: Unit[] = [];
    for (const stretch of stretches) {
      const { unit, removed, end } = stretch;
      if (unit && !stale.has(unit)) {
        moveUnit(unit, end - unit.end);
        units.push(unit);
        continue;
      }
      for (const old of removed ?? [unit as Unit]) {
        this.askers.remove(old, old.asks);
        this.givers.remove(old, old.gives);
      }
      for (const one of excerpt.units.get(stretch) as Unit[]) units.push(this.index(one));
    }
    // New text may have had an old unit read in a new build, where it asks for more.
    for (const [{ unit }, [again]] of excerpt.units) {
      if (!unit || stale.has(unit)) continue;
      const more = [...(again as Unit).asks].filter((name) => !unit.asks.has(name));
      for (const name of more) unit.asks.add(name);
      this.askers.add(unit, more);
    }
    [this.text, this.units, this.last] = [text, units, excerpt.pass];
    const items: CItem[] = [];
    for (const unit of units) for (let at = 0; at < unit.items.length; at++) items.push(unit.items[at] as CItem);
    return items;
  }

  private index(unit: Unit): Unit {
    this.askers.add(unit, unit.asks);
    this.givers.add(unit, unit.gives);
    return unit;
  }
}

/** `undefined` unless each old unit in it is found just as it was, and no new one bears on all. */
function readExcerpt(text: string, chosen: readonly Stretch[], read: Read): Excerpt | undefined {
  const starts: number[] = [];
  let excerpt = "";
  chosen.forEach(({ start, end }, at) => {
    if (start > (chosen[at - 1]?.end ?? 0)) excerpt += "\n\n";
    starts.push(excerpt.length);
    excerpt += text.slice(start, end);
  });
  const indexAt = (offset: number): number => Math.max(0, countBelow(starts, offset + 1) - 1);
  const inWhole = (offset: number): number => {
    const at = indexAt(offset);
    return offset - (starts[at] as number) + (chosen[at] as Stretch).start;
  };
  // Only a reading of the whole can say where a fault is.
  const pass = ifValid(() => read(excerpt, inWhole));
  if (!pass || !isTraceable(pass)) return undefined;

  const units = new Map<Stretch, Unit[]>(chosen.map((stretch) => [stretch, []]));
  for (const unit of unitsIn(pass)) {
    const stretch = chosen[indexAt(unit.start)] as Stretch;
    moveUnit(unit, inWhole(unit.start) - unit.start);
    if (unit.end > stretch.end || (stretch.unit ? unit.isFrame !== stretch.unit.isFrame : bearsOnAll(unit)))
      return undefined;
    units.get(stretch)?.push(unit);
  }
  for (const [{ unit, end }, [first, second]] of units) {
    if (!unit) continue;
    const isInPlace = first?.end === end && first.end - first.start === unit.end - unit.start;
    if (second || !isInPlace || first.partOf !== unit.partOf) return undefined;
  }
  return { units, pass };
}

/** Most changes to an included file are to its comments, such as the year of its copyright. */
const codeOf = memoize(({ path, text }: SourceFile) => [path, withoutComments(text)]);

const bearsOnAll = ({ isFrame, isInclusion }: Unit): boolean => isFrame && !isInclusion;

const unitsIn = (pass: Pass): Unit[] => unitsOf(pass).flatMap((unit) => partsOf(unit, pass));

/** Whether its units' names tell all that they depend on. */
function isTraceable({ isAllUses, program }: Pass): boolean {
  return !isAllUses && !program.builds.joinsWords;
}
