// What a table's names tell of its owners' habits. A wrong guess leaves a row unguarded, so each test is narrow.
import { groupBy } from "../../../../../core/group.js";
import type { TableSpec } from "../../../table.js";
import type { Item } from "../reading.js";
import { anyGlob } from "../selectors.js";
import { mostly } from "./guess.js";

type Habits = Pick<TableSpec, "counters" | "ignore" | "placeholder" | "shared_ids" | "allocate">;
type Row = Item & { id: number | bigint };

const ENDS = /^(num|nr|count|max|maximum|last|end|size|total|next|highest|limit|sentinel)$/;
/** By itself, each of these is more often a row than a counter. */
const PLAIN_WORDS = /^(size|next|highest|limit|maximum)$/;
/** Beside a row `Min`, `Max` is a row too. */
const OPPOSITES = new Map([
  ["max", "min"],
  ["end", "begin"],
  ["last", "first"],
]);
const MARKS = /^(first|last|begin|start|end|min|max)$/;
const NOTHING = /^(invalid|unknown|none|force|dword|uint|int|\d+)$/;
const FILLERS =
  /^(k|e|id|ids|op|ops|opcode|opcodes|code|codes|enum|value|values|entry|of|number|type|types|kind|plus|one)$/;
const PLACEHOLDER = /^(.*(?:reserved|unused|placeholder))_?[A-Z]?\d*$/i;
/** A value that only widens an enum, or stands for no ID. */
const HUGE = 0x7fff_ffff;

export function habitsOf(items: readonly Item[]): Habits {
  const rows = items.filter((item): item is Row => item.id !== undefined);
  const tables = [...groupBy(rows, ({ table }) => table).values()].map(sortTable);
  const counters = tables.flatMap((table) => table.counters);
  const sentinels = tables.flatMap((table) => table.sentinels);
  const plain = tables.map((table) => table.plain.filter(({ aliasOf }) => !aliasOf));
  const placeholders = plain.flat().filter(({ name }) => PLACEHOLDER.test(name));
  const byEnding = sharedEndings(sentinels, rows);
  const stem = ({ name }: Row): string => `${PLACEHOLDER.exec(name)?.[1]}*`;
  return {
    ignore: selectors(sentinels, rows, (row) => {
      const isNothing = row.aliasOf && tables.some(({ nothings }) => nothings.has(row.aliasOf as Item));
      return isNothing ? `value = ${row.aliasOf?.name}` : byEnding(row);
    }),
    placeholder: selectors(placeholders, rows, stem),
    counters: selectors(counters, rows, (row) => familyOf(row, counters)),
    // A file with a field for aliases may once have given them as rows.
    shared_ids: sharesIds(plain) || rows.some(({ aliases }) => aliases?.length) || undefined,
    allocate: plain.some(isSparse) ? "any" : undefined,
  };
}

interface SortedTable {
  counters: Row[];
  sentinels: Row[];
  plain: Row[];
  /** Rows such as `NONE`, which the names that have no ID of their own are given. */
  nothings: Set<Item>;
}

function sortTable(rows: readonly Row[]): SortedTable {
  const ownWords = ownWordsOf(rows);
  const says = (row: Row, kind: RegExp): boolean => {
    const words = ownWords(row).filter((word) => kind.test(word) || !FILLERS.test(word));
    return words.length > 0 && words.every((word) => kind.test(word));
  };
  const byId = groupBy(
    rows.filter(({ beside }) => !beside),
    ({ id }) => String(id),
  );
  const loneWords = new Set([...byId.values()].flatMap(([row, sharer]) => (sharer ? [] : ownWords(row).join(" "))));
  const isEnd = (row: Row): boolean => {
    const phrase = ownWords(row).join(" ");
    if (!row.beside && (PLAIN_WORDS.test(phrase) || loneWords.has(OPPOSITES.get(phrase) ?? "?"))) return false;
    return says(row, ENDS) || /^(num|nr)\b/.test(phrase);
  };
  const inside = rows.filter(({ beside }) => !beside);
  const ordinary = inside.filter((row) => !isEnd(row) && !says(row, NOTHING) && !row.aliasOf && row.id < HUGE);
  const highest = ordinary.reduce((top, { id }) => Math.max(top, Number(id)), -1);
  const ends = rows.filter((row) => isEnd(row) && row.id >= highest && row.id < HUGE);
  const counters = rows.filter((row) =>
    ends.some((end) => end === row || (isEnd(row) && row.name.startsWith(`${end.name}_`))),
  );

  const nothings = new Set<Item>(
    inside.filter((row) => says(row, NOTHING) && (byId.get(String(row.id))?.length ?? 0) > 2),
  );
  const isSentinel = (row: Row): boolean => {
    const words = ownWords(row);
    if (row.aliasOf && nothings.has(row.aliasOf)) return true;
    if (row.id >= HUGE && /^[7f]f+$/.test(row.id.toString(16)))
      return words.some((word) => ENDS.test(word) || /^(invalid|unknown|force)$/.test(word));
    if (says(row, NOTHING) && row.id > highest && row.place?.id.kind === "follows") return words.includes("invalid");
    const isShared = (byId.get(String(row.id))?.length ?? 0) > 1;
    return isShared && [words[0], words.at(-1)].some((word) => MARKS.test(word ?? ""));
  };
  const others = inside.filter((row) => !counters.includes(row));
  return { counters, sentinels: others.filter(isSentinel), plain: others.filter((row) => !isSentinel(row)), nothings };
}

/** A name's words, without those of its table's name, or those with which most of its neighbours start. */
function ownWordsOf(rows: readonly Row[]): (row: Row) => string[] {
  const words = new Map(rows.map((row) => [row, wordsOf(row.name)]));
  const all = [...words.values()];
  const common = new Set(wordsOf(rows[0]?.table ?? ""));
  const typical = all.length > 2 ? (all[all.length >> 1] as string[]) : [];
  for (const [at, word] of typical.slice(0, -1).entries()) {
    if (!mostly(all, (name) => name[at] === word)) break;
    common.add(word);
  }
  return (row) => (words.get(row) ?? []).filter((word) => !common.has(word) && !common.has(word.replace(/s$/, "")));
}

function wordsOf(name: string): string[] {
  return (name.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+/g) ?? []).map((word) => word.toLowerCase());
}

/** `*_Force32`, where several of the chosen rows end so, and no other does. */
function sharedEndings(chosen: readonly Row[], all: readonly Row[]): (row: Row) => string {
  const endingOf = ({ name }: Row): string =>
    /(_?MAX_ENUM\w*|_[^_]+|[A-Z][a-z]+\d*)$/.exec(name.slice(-40))?.[0] ?? name;
  const shared = [...groupBy(chosen, endingOf)].filter(
    ([ending, rows]) => rows.length > 2 && all.filter(({ name }) => name.endsWith(ending)).length === rows.length,
  );
  return (row) => (shared.some(([ending]) => ending === endingOf(row)) ? `*${endingOf(row)}` : row.name);
}

/** `NumOpCodes*`, for `NumOpCodes` and `NumOpCodes_1_0`. */
function familyOf({ name }: Row, counters: readonly Row[]): string {
  const head = counters.find((other) => name.startsWith(`${other.name}_`))?.name ?? name;
  return counters.some((other) => other.name.startsWith(`${head}_`)) ? `${head}*` : name;
}

/** Selects the chosen rows and no others: by `general` where that is exact, else in one table, else one by one. */
function selectors(chosen: readonly Row[], all: readonly Row[], general: (row: Row) => string): string[] | undefined {
  const isChosen = new Set(chosen);
  const others = all.filter((row) => !isChosen.has(row));
  const found = [...groupBy(chosen, general)].flatMap(([glob, rows]) => {
    const fits = anyGlob([glob]);
    const caught = new Set(others.filter(({ name }) => fits(name)).map(({ table }) => table));
    return caught.size === 0 ? glob : rows.map(({ table, name }) => `${table}/${caught.has(table) ? name : glob}`);
  });
  return found.length > 0 ? [...new Set(found)] : undefined;
}

/** Two rows with one ID are the very fault that is looked for, unless there are several, and they are named alike. */
function sharesIds(tables: readonly Row[][]): boolean {
  const shared = tables.flatMap((rows) =>
    [...groupBy(rows, ({ id }) => String(id)).values()].filter((same) => same[1]),
  );
  const areAlike = ([first, second]: Row[]): boolean => {
    const [one, other] = [wordsOf(first?.name ?? ""), wordsOf(second?.name ?? "")];
    return one.length > 1 && mostly(one, (word) => other.includes(word));
  };
  return shared.length >= 3 && shared.filter(areAlike).length * 2 >= shared.length;
}

/** IDs that are given out in ranges. */
function isSparse(rows: readonly Row[]): boolean {
  const ids = rows.map(({ id }) => Number(id)).sort((a, b) => a - b);
  return ids.filter((id, at) => id - (ids[at - 1] ?? id) > 100).length >= 2;
}
