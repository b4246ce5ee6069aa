// Which attribute or child holds the ID, and which the name, for all the elements of one sort.
import { groupBy } from "../../../core/group.js";
import type { TableSpec } from "../../ledger/table.js";
import { mostlyDistinct } from "../guess.js";
import { idTitles, isMeasure, nameTitles } from "../titles.js";
import { type Element, valueIn } from "./elements.js";
import { firstOf } from "./item.js";

/** A row's ID is the first of `ids` that it has, and so is its name. */
export interface Columns {
  ids: readonly string[];
  names: readonly string[];
  /** All that hold numbers which could be IDs. */
  numbers: readonly string[];
}

/** These hold IDs even where many are alike. */
const SURE = /^(id|opcode|value)$/i;
/** Each that is tried costs a pass over the rows. */
const MAX_TITLES = 20;

export function columnsOf(kin: readonly Element[], spec: TableSpec): Columns {
  const [numeric, wordy] = [new Set<string>(), new Set<string>()];
  for (const { values } of kin) for (const { key, isNumber } of values) (isNumber ? numeric : wordy).add(key);
  // Some IDs may be expressions, and some names may be numbers, as Wayland's `90` is.
  for (const title of numeric) if (/name$/i.test(title)) numeric.delete(title);
  const numbers = [...numeric].filter((title) => !isMeasure(title));
  const ids = spec.id ?? guessIds(kin, numbers.slice(0, MAX_TITLES));
  // In `<param index="1" label="Radius">`, neither is much of a sign.
  const words = [...wordy].filter((title) => !numeric.has(title) && !(title === "label" && ids[0] === "index"));
  return { ids, names: spec.name ?? nameTitles(words).flat().slice(0, MAX_TITLES), numbers };
}

function guessIds(kin: readonly Element[], numbers: readonly string[]): string[] {
  const differ = (title: string, tables: Iterable<readonly Element[]>): boolean =>
    mostlyDistinct([...tables].map((table) => table.flatMap((row) => valueIn(row, title)?.text ?? [])));
  const titled = idTitles(numbers).flat();
  const tables = titled.length > 0 ? [...groupBy(kin, ({ parent }) => parent).values()] : [];
  const [likeliest] = idTitles(titled.filter((title) => SURE.test(title) || differ(title, tables)));
  // Some rows may have `value` and others `bitpos`. Of two that one row has, only the first is an ID.
  const isSecond = (title: string, n: number, titles: string[]): boolean =>
    n > 0 && kin.some((row) => valueIn(row, title) && firstOf(row, titles.slice(0, n)));
  if (likeliest) return likeliest.toSorted(bySureness).filter((...args) => !isSecond(...args));
  // Whatever its title, the one number that each row has for itself is its ID.
  const isOnly = numbers.length === 1 && kin.length > 1 && kin.every((row) => firstOf(row, numbers));
  return isOnly ? numbers.filter((title) => differ(title, [kin])) : [];
}

function bySureness(one: string, other: string): number {
  return Number(SURE.test(other)) - Number(SURE.test(one)) || (one < other ? -1 : 1);
}
