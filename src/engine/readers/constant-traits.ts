// What the names and the numbers of constants say, where their file does not say which belong together.
import { runsOf } from "../../core/group.js";
import { byCopiedText, memoize } from "../../core/memo.js";
import { mostly } from "./guess.js";
import { Derived } from "./memory.js";
import type { Item } from "./reading.js";
import { wordsOf } from "./roles.js";

/** The end of a version's name, as its words with spaces between them. */
const VERSION = /\b(version( \d+| complete| number)*|ver|major|minor|micro|patch|patchlevel|revision|rev)$/;
/** The last words of a size's name, and the words that make a setting's wherever they stand. */
const SIZE = /^(size|sz|len|length|width|align|alignment|timeout|limit|capacity|count|cnt|num|nr|max|min)$/;
const SETTING = /^(max|min|default|num|nr|has|have|use|enable|sizeof)$/;
/** Any sign of a size, a version or an inner detail, even within a word. */
export const MEASURE = /^_|max|min|siz|sz|len|ver|rel|bits|shift|align|def|time|num|cnt|last|pad|delay/i;
/** So many numbers that count on are a list of IDs, whatever they are called. */
export const LONG_RUN = 8;

export const areCodes = (ids: readonly number[], length = 3): boolean =>
  runsOf(ids, (id, previous) => id === previous + 1).some((run) => run.length >= length);

export const isVersion = memoize(({ name }: Item): boolean => saysVersion(name));
export const isNamedAsSetting = memoize(({ name }: Item): boolean => saysSetting(name));
const saysVersion = byCopiedText((name) => VERSION.test(wordsOf(name).join(" ")));
export const saysSetting = byCopiedText((name) => {
  const words = wordsOf(name);
  // `PLIP_GET_TIMEOUT` is a command, and no time.
  const isCommand = words.slice(0, -1).some((word) => word === "get" || word === "set");
  return saysVersion(name) || (SIZE.test(words.at(-1) ?? "") && !isCommand) || words.some((word) => SETTING.test(word));
});

/** How a value is written, unless as a plain decimal number: `0x`, `1<<`, `_IO` or `BASE+`. */
export const formOf = memoize((item: Item): string => {
  const value = (item.field?.("value")[0] ?? "").replaceAll(" ", "");
  return /^\(*(?:\w+\)(?=1\w*<<))?(0x|1\w*<<|\w*IO(?=[RW]*\()|\w+[(+|])/i.exec(value)?.[1] ?? "";
});

/** Whether a number is one away from another, or the next bit. */
export function countsOn(previous: Item | undefined, item: Item | undefined): boolean {
  const a = Number(previous?.id);
  const b = Number(item?.id);
  return Math.abs(a - b) === 1 || (b === a * 2 && a > 0 && a < 16);
}

export function sharedWords(a: Item, b: Item): number {
  const first = wordsOf(a.name);
  const second = wordsOf(b.name);
  const differs = first.findIndex((word, at) => word !== second[at]);
  return differs === -1 ? first.length : differs;
}

const starts = new Derived<string>();

export function startOf(group: readonly Item[]): string {
  return starts.of(group.at(-1) as Item, group.slice(), () => sharedStart(group.map(({ name }) => name)));
}

/** What all the names start with, or else the first word of most. */
function sharedStart(names: readonly string[]): string {
  const starts = startsOf(names[0] ?? "");
  const ofAll = starts.findLast((start) => names.every((name) => name.startsWith(start)));
  return ofAll ?? starts.slice(0, 1).find((start) => mostly(names, (name) => name.startsWith(start))) ?? "";
}

/** Each start of a name up to an underscore or a `::`, or in camel case up to a capital. The shortest comes first. */
export const startsOf = byCopiedText((name): readonly string[] =>
  [...name.slice(0, 200).matchAll(/(?<=_|::)|(?<=[a-z])(?=[A-Z])/g)].map(({ index }) => name.slice(0, index)),
);
