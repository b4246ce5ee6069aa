import { InvalidInput } from "../../../../../core/errors.js";
import { lineAt, listSome } from "../../../../../core/text.js";
import type { TableSpec } from "../../../table.js";
import { idTitles, nameTitles } from "../detection/titles.js";
import { parseId } from "../numbers.js";
import { snippet } from "../reading.js";
import { type CsvRecord, recordsOf } from "./records.js";

export interface Heading {
  separator: string;
  titles: readonly string[];
  /** Where the rows may start. */
  end: number;
}

const SEPARATORS = ["\t", ",", ";", "|"];
/** A title, or a licence in comments, may stand above the heading. */
const MAX_LINES_ABOVE = 100;

/** The first line that has a title for the ID, whatever separates its cells; `undefined` if the file holds nothing. */
export function headingOf(text: string, path: string, spec: TableSpec): Heading | undefined {
  const top = text.split("\n", MAX_LINES_ABOVE).join("\n");
  const lines = SEPARATORS.flatMap((separator) =>
    [...recordsOf(top, separator, path)].map((record) => {
      const titles = record.cells.map((cell) => cell.text);
      return { ...record, separator, titles, width: titles.filter(Boolean).length };
    }),
  )
    .filter(({ width, isBroken }) => width > 1 && !isBroken)
    .sort((a, b) => a.start - b.start || b.width - a.width);
  const hasNumber = ({ titles }: Heading): boolean => titles.some((title) => parseId(title) !== undefined);
  const hasId = ({ titles }: Heading): boolean => (spec.id ? own(spec.id, titles) : idTitles(titles)).length > 0;
  const hasName = ({ titles }: Heading): boolean =>
    (spec.name ? own(spec.name, titles) : nameTitles(titles)).length > 0;
  const wordy = lines.filter((line) => !hasNumber(line));
  const plain = lines.filter(({ isComment }) => !isComment);
  const firstRow = plain.find(hasNumber);
  // Of the lines above the rows, the nearest is the likeliest heading, unless it is a comment.
  const above = wordy.filter(({ start }) => start < (firstRow?.start ?? top.length)).sort((a, b) => b.start - a.start);
  const nearest = [...above.filter(({ isComment }) => !isComment), ...above];
  const heading =
    wordy.find((line) => !line.isComment && hasId(line) && hasName(line)) ?? nearest.find(hasId) ?? nearest[0];
  if (heading && !(heading.isComment && !hasId(heading))) return heading;
  if (!/\S/.test(text)) return undefined;

  // A name beside a number needs no heading.
  const titles = firstRow?.titles.map((cell) => (parseId(cell) === undefined ? "name" : "id"));
  if (firstRow && titles?.length === 2 && titles.includes("name")) return { ...firstRow, titles, end: firstRow.start };
  const help =
    "add a first line that names the columns, such as: id,name; or give the policy's [[ledger]] a pattern as `row`";
  throw new InvalidInput({ path, line: 1, message: "the file has no heading that names its columns", help });
}

/** Those of the policy's titles that a heading has, as it spells them. */
export function own(keys: readonly string[], titles: readonly string[]): string[] {
  return keys.flatMap((key) => titles.filter((title) => title.toLowerCase() === key.toLowerCase()));
}

/** The title of the IDs and that of the names. Throws where the heading leaves a doubt. */
export function keyTitles(
  { titles, end }: Heading,
  rows: readonly CsvRecord[],
  { text, path, spec }: { text: string; path: string; spec: TableSpec },
): { id: string; name: string; numeric: string[] } {
  const share = (column: number): number => {
    const cells = rows.map(({ cells }) => cells[column]?.text).filter((cell): cell is string => Boolean(cell));
    return cells.filter((cell) => /^[-+]?\d/.test(cell)).length / cells.length;
  };
  const numeric = titles.filter((title, column) => title && share(column) >= 0.5);
  const wordy = titles.filter((title) => title && !numeric.includes(title));
  const choose = (key: "id" | "name", likeliest: readonly string[] = [], fallback: readonly string[]): string => {
    const given = spec[key];
    const found = given ? own([given.find((one) => own([one], titles)[0]) ?? ""], titles).filter(Boolean) : likeliest;
    if (found.length === 1) return found[0] as string;
    const quoted = (some: readonly string[]): string =>
      listSome(
        some.map((title) => `\`${snippet(title)}\``),
        8,
      );
    const what = key === "id" ? "IDs" : "names";
    const cause =
      found.length > 1
        ? `each of the columns ${quoted(found)} could hold the ${what}`
        : `the heading has no column ${given ? quoted(given) : `whose title says that it holds the ${what}`}; it has ${quoted(titles)}`;
    const example = JSON.stringify(snippet(found[0] ?? fallback[0] ?? "TITLE"));
    const help = `name the column in the policy's [[ledger]] for this file, as in: ${key} = ${example}`;
    throw new InvalidInput({ path, line: lineAt(text, end), message: cause, help });
  };
  const id = choose("id", idTitles(numeric)[0] ?? idTitles(titles)[0], numeric);
  const others = wordy.filter((title) => title !== id);
  return { id, name: choose("name", nameTitles(others)[0] ?? others, others), numeric };
}
