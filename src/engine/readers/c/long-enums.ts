// A long enum gains a row in most versions of its file, so it is cut at its commas into units of their own:
//
//     typedef enum Op { NOP = 0,    ADD = 1,    PLUS = ADD,    BAD = -1,    MUL = 2 } Op;
//
// `ADD` and `PLUS` are loose: each needs the enum, and the enum does not need them. The others give it its name and its
// type. They share one name that all the parts ask for, so a change to any of them reaches every row.
import { detached } from "../../../core/memo.js";
import type { Span } from "../layout.js";
import type { Pass } from "./pass.js";
import type { CItem } from "./tables.js";
import { Cursor } from "./text.js";
import { addItem, emptyUnit, share, type Unit, wordsIn } from "./units.js";

/** In characters. */
const LONG = 4000;
const COMMA = /[,;#"'/]/g;

/** The parts of a unit, which is its own only part unless it is a long enum. */
export function partsOf(unit: Unit, pass: Pass): Unit[] {
  if (!isLongPlainEnum(unit, pass)) return [unit];
  const { text } = pass.file;
  const partOf = `#enum ${unit.items[0]?.table}`;
  const { builds, hasDeclaration } = unit;
  const parts = cutAtCommas(text, unit).map((span) => ({
    ...emptyUnit({ ...span, isFrame: false }),
    builds,
    hasDeclaration,
    partOf,
  }));
  const homes = new Map<string, Unit>();
  let at = 0;
  for (const item of unit.items) {
    while (item.place.span.start >= (parts[at] as Unit).end) at++;
    addItem(parts[at] as Unit, item);
    homes.set(item.name, parts[at] as Unit);
  }
  const homeOf = (name: string): Unit => homes.get(name.slice(name.lastIndexOf(":") + 1)) ?? (parts[0] as Unit);
  for (const name of unit.asks) homeOf(name).asks.add(name);
  for (const name of unit.gives) homeOf(name).gives.add(name);
  for (const part of parts) {
    // An alias points at its row's item, so they are read again together.
    for (const word of wordsIn(text.slice(part.start, part.end))) if (homes.has(word)) share(part, detached(word));
    part.asks.add(partOf);
    if (part === parts[0] || part === parts.at(-1) || !isLoose(part, text)) part.gives.add(partOf);
  }
  return parts;
}

/** Each of its rows has a value of its own, and no macro hides what that depends on. */
function isLongPlainEnum(unit: Unit, { outline, program }: Pass): boolean {
  const { items, builds, asks, isFrame } = unit;
  const isPlain = ({ kind, table, place, flaw }: CItem): boolean =>
    kind === "enum" && table === items[0]?.table && place.id.kind === "written" && !flaw;
  const isMacro = (name: string): boolean => program.builds.directives.definitions.has(name);
  const isOneDeclaration = builds.length > 0 && items.length > 0 && !isFrame;
  return isOneDeclaration && outline.bounds.lengthOf(unit) > LONG && items.every(isPlain) && ![...asks].some(isMacro);
}

/** One row that every build has, with a value that an enum of any type holds. */
function isLoose({ items: [item, other], start, end }: Unit, text: string): boolean {
  const isAlone = item && !other && item.place.span.end < end && text[start] !== "#" && text[end - 1] === ",";
  return Boolean(isAlone && !item.otherIds && Number(item.id) >= 0 && Number(item.id) < 2 ** 31);
}

/** An `#if` stays in one piece. */
function cutAtCommas(text: string, { start, end }: Span): Span[] {
  const cursor = new Cursor(text.slice(start, end));
  const spans: Span[] = [];
  for (let depth = 0, from = 0; !cursor.isDone(); cursor.skipBlanks()) {
    if (depth === 0) from = cursor.at;
    if (cursor.isAtDirective()) {
      const command = /^#\s*(if|endif)/.exec(cursor.takeDirective())?.[1];
      if (command) depth += command === "if" ? 1 : -1;
    } else cursor.nextMark(COMMA);
    if (depth === 0) spans.push({ start: start + from, end: start + cursor.at });
  }
  return spans.at(-1)?.end === end ? spans : [{ start, end }];
}
