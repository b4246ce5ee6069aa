import { syntaxError } from "../../../core/document.js";
import { InvalidInput } from "../../../core/errors.js";
import { lineAt } from "../../../core/text.js";
import { UNNAMED_TABLE } from "../../ledger/model.js";
import type { NumberPlace } from "../layout.js";
import { parseId } from "../numbers.js";
import type { Item, TableReader } from "../reading.js";
import { idTitles, isSpare } from "../titles.js";
import { among, type Heading, headingOf, keyTitles, numericTitles } from "./heading.js";
import { type CsvRecord, recordsOf } from "./records.js";

/** Reads CSV and TSV, whose one table has a row on each line below the heading. */
export const csvReader: TableReader = {
  read(text, path, spec) {
    const heading = headingOf(text, path, spec);
    if (!heading) return [];
    const { titles, end } = heading;
    const rows = rowsBelow(heading, text, path);
    const numeric = numericTitles(heading, rows);
    const [id, name] = keyTitles(heading, numeric, spec, (message, help) => {
      throw new InvalidInput({ path, line: lineAt(text, end), message, help });
    });
    const aliases = among(spec.aliases ?? ["alias", "aliases"], titles);
    const columns = { titles, aliases, idAt: titles.indexOf(id), nameAt: titles.indexOf(name) };

    const place = { span: { start: end, end }, id: { kind: "implied" } } as const;
    const unguarded = "a column of numbers that are not read as IDs";
    const passedOver = idTitles(numeric.filter((title) => title !== id)).flat();
    return [
      ...passedOver.map((title) => ({ table: UNNAMED_TABLE, name: title, unguarded, place })),
      ...rows.flatMap((row) => itemOf(row, columns, text) ?? []),
    ];
  },
};

function rowsBelow({ separator, titles, end }: Heading, text: string, path: string): CsvRecord[] {
  const records = [...recordsOf(text, separator, path)].filter(({ start }) => start >= end);
  const broken = records.find(({ isBroken }) => isBroken);
  // An empty line, or the heading once more, has no cell of its own.
  if (!broken) return records.filter(({ cells }) => cells.some((cell, n) => cell.text && cell.text !== titles[n]));
  const message = 'invalid CSV: a cell that starts with a quote must end with one, and any inside it is written ""';
  throw syntaxError(path, text, lineAt(text, broken.start), message, broken.end >= text.length);
}

type Columns = { titles: readonly string[]; aliases: readonly string[]; idAt: number; nameAt: number };

function itemOf({ cells, start, end, isComment }: CsvRecord, columns: Columns, text: string): Item | undefined {
  const { titles, aliases } = columns;
  const [id, name] = [cells[columns.idAt], cells[columns.nameAt]?.text];
  const field = (key: string): string[] =>
    among([key], titles).flatMap((one) => cells[titles.indexOf(one)]?.text || []);
  const idPlace: NumberPlace = id ? { kind: "written", span: { start: id.start, end: id.end } } : { kind: "implied" };
  const place = { span: { start, end }, id: idPlace };
  const item: Item = { table: UNNAMED_TABLE, name: name || text.slice(start, end), field, place };
  // Some programs save a column that has a gap as `1.0`, `2.0` and so on.
  const number = parseId(id?.text.replace(/\.0$/, "") ?? "");
  if (isComment) return number !== undefined && name ? { ...item, unguarded: "in a comment" } : undefined;
  if (cells.slice(titles.length).some((cell) => cell.text))
    return { ...item, flaw: "has more cells than the heading; a cell that holds the separator needs quotes" };
  if (!id?.text) return { ...item, unguarded: "has no ID" };
  if (!name) return { ...item, unguarded: "has no name" };
  if (isSpare(name)) return { ...item, name: `${name} ${id.text}`, unguarded: "not given out" };
  item.aliases = aliases.flatMap(field).flatMap((list) => list.match(/[^\s,;|]+/g) ?? []);
  if (number !== undefined) return Object.assign(item, { id: number });
  const heldAs = id.text.replace(/\s/g, "");
  const [first = Number.NaN, last = Number.NaN, more] = heldAs.split(/-|\.\./).map((end) => Number(parseId(end)));
  return Object.assign(item, { heldAs }, first < last && more === undefined && { reserves: [first, last] });
}
