// The policy's keys for a table's habits: its counters, its sentinels and placeholders, and how it gives out IDs.
import { groupBy } from "../../../../../core/group.js";
import type { TableSpec } from "../../../table.js";
import type { Item } from "../reading.js";
import { anyGlob } from "../selectors.js";
import { mostly } from "./guess.js";
import { type Row, rolesIn, wordsOf } from "./roles.js";

type Habits = Pick<TableSpec, "counters" | "ignore" | "placeholder" | "shared_ids" | "allocate">;

const PLACEHOLDER = /^(.*(?:reserved|unused|placeholder))_?[A-Z]?\d*$/i;

export function habitsOf(items: readonly Item[]): Habits {
  const rows = items.filter((item): item is Row => item.id !== undefined);
  const tables = [...groupBy(rows, ({ table }) => table).values()].map(rolesIn);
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
