import { InvalidInput } from "../../../core/errors.js";
import type { TableSpec } from "../../ledger/table.js";
import { mostly } from "../guess.js";
import { parseId } from "../numbers.js";
import { snippet } from "../reading.js";
import { idTitles, nameTitles } from "../titles.js";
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
const MAX_COLUMNS = 1000;

/** The line that names the columns, whatever separates its cells; `undefined` if the file holds nothing. */
export function headingOf(text: string, path: string, spec: TableSpec): Heading | undefined {
  if (!/\S/.test(text)) return undefined;
  const lines = topLines(text, path);
  const hasNumber = ({ titles }: Heading): boolean => titles.some((title) => parseId(title) !== undefined);
  const hasId = ({ titles }: Heading): boolean => (spec.id ? among(spec.id, titles) : idTitles(titles)).length > 0;
  const hasBoth = (line: Heading): boolean =>
    hasId(line) && (spec.name ? among(spec.name, line.titles) : nameTitles(line.titles)).length > 0;
  const plain = lines.filter(({ isComment }) => !isComment);
  const firstRow = plain.find(hasNumber);
  const isAbove = ({ start }: CsvRecord): boolean => start < (firstRow?.start ?? text.length);
  const above = plain.filter(isAbove);
  const heading =
    above.find(hasBoth) ??
    above.findLast(hasId) ??
    // A line such as `Version,3` may stand above it, or it may be written as a comment.
    plain.find((line) => !hasNumber(line) && hasBoth(line)) ??
    above.at(-1) ??
    lines.findLast((line) => isAbove(line) && !hasNumber(line) && hasId(line));
  if (heading) return heading;

  // A name beside a number needs no heading.
  const titles = firstRow?.titles.map((cell) => (parseId(cell) === undefined ? "name" : "id"));
  if (firstRow && titles?.length === 2 && titles.includes("name")) return { ...firstRow, titles, end: firstRow.start };
  const help = "add a first line such as `id,name`, or give the policy's [[ledger]] a pattern as `row`";
  throw new InvalidInput({ path, line: 1, message: "the file has no heading that names its columns", help });
}

/** The first lines that have several cells, each cut at the separator that gives it the most. */
function topLines(text: string, path: string): (CsvRecord & Heading)[] {
  const top = text.split("\n", MAX_LINES_ABOVE).join("\n");
  const cuts = SEPARATORS.flatMap((separator) =>
    [...recordsOf(top, separator, path)].map((line) => ({
      ...line,
      separator,
      titles: line.cells.map(({ text }) => text),
    })),
  );
  // Tabs that only line up the cells of `id,\tname` would leave a comma in each.
  const width = ({ titles }: Heading): number => titles.filter((title) => /[^,;|]$/.test(title)).length;
  return cuts
    .filter((line) => !line.isBroken && width(line) > 1 && line.titles.length <= MAX_COLUMNS)
    .sort((a, b) => a.start - b.start || width(b) - width(a))
    .filter(({ start }, n, all) => start !== all[n - 1]?.start);
}

/** Those of some titles that a heading has, as it spells them. */
export function among(wanted: readonly string[], titles: readonly string[]): string[] {
  return wanted.flatMap((one) => titles.filter((title) => title.toLowerCase() === one.toLowerCase()));
}

/** The titles of the columns that hold mostly numbers, or ranges of them. */
export function numericTitles({ titles }: Heading, rows: readonly CsvRecord[]): string[] {
  const sample = rows.filter(({ isComment }) => !isComment).slice(0, 1000);
  return titles.filter((title, column) => {
    const cells = sample.flatMap(({ cells }) => cells[column]?.text || []);
    return title && mostly(cells, (cell) => /^-?(0x|\d[\d\s.-]*$)/i.test(cell));
  });
}

/** The title of the IDs and that of the names. `refuse` is called where the heading leaves a doubt. */
export function keyTitles(
  { titles }: Heading,
  numeric: readonly string[],
  spec: TableSpec,
  refuse: (message: string, help: string) => never,
): [id: string, name: string] {
  const quoted = (some: readonly string[]): string =>
    some
      .slice(0, 12)
      .map((one) => `\`${snippet(one)}\``)
      .join(", ");
  const choose = (key: "id" | "name", what: string, guessed: readonly string[], example = "TITLE"): string => {
    const given = spec[key];
    const found = given ? (given.map((one) => among([one], titles)).find(([title]) => title) ?? []) : guessed;
    if (found.length === 1) return found[0] as string;
    const line = `${key} = ${JSON.stringify(snippet(found[0] ?? example))}`;
    const help = `name the column in the policy's [[ledger]] for this file, as in: ${line}`;
    if (found.length > 1) return refuse(`each of the columns ${quoted(found)} could hold the ${what}`, help);
    const missing = given ? quoted(given) : `whose title says that it holds the ${what}`;
    return refuse(`the heading has no column ${missing}; it has ${quoted(titles.filter(Boolean))}`, help);
  };
  const id = choose("id", "IDs", idTitles(numeric)[0] ?? idTitles(titles)[0] ?? [], numeric[0]);
  const words = titles.filter((title) => title && title !== id && !numeric.includes(title));
  return [id, choose("name", "names", nameTitles(words)[0] ?? words, words[0])];
}
