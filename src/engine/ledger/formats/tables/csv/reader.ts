import { syntaxError } from "../../../../../core/document.js";
import { lineAt } from "../../../../../core/text.js";
import { UNNAMED_TABLE } from "../../../model.js";
import { idTitles, isSpare } from "../detection/titles.js";
import { parseId } from "../numbers.js";
import type { Item, TableReader } from "../reading.js";
import { headingOf, keyTitles, own } from "./heading.js";
import { type CsvRecord, recordsOf } from "./records.js";

/** Reads CSV and TSV, whose one table has a row on each line below the heading. */
export const csvReader: TableReader = {
  read(text, path, spec) {
    const heading = headingOf(text, path, spec);
    if (!heading) return [];
    const { titles, separator, end } = heading;
    const records = [...recordsOf(text, separator, path)].filter(({ start }) => start >= end);
    const broken = records.find(({ isBroken }) => isBroken);
    if (broken) {
      const message = 'invalid CSV: a cell that starts with a quote must end with one, and any inside it is written ""';
      throw syntaxError(path, text, lineAt(text, broken.start), message, broken.end >= text.length);
    }
    // An empty line, or the heading once more, has no cell of its own.
    const rows = records.filter(({ cells }) => cells.some((cell, n) => cell.text && cell.text !== titles[n]));
    const keys = keyTitles(
      heading,
      rows.filter(({ isComment }) => !isComment),
      { text, path, spec },
    );
    const [idAt, nameAt] = [titles.indexOf(keys.id), titles.indexOf(keys.name)];
    const aliasTitles = own(spec.aliases ?? ["alias", "aliases"], titles);

    const itemOf = ({ cells, start, end, isComment }: CsvRecord): Item | [] => {
      const [id, name] = [cells[idAt], cells[nameAt]?.text];
      const field = (title: string): string[] =>
        own([title], titles).flatMap((one) => cells[titles.indexOf(one)]?.text || []);
      const item: Item = {
        table: UNNAMED_TABLE,
        name: name || text.slice(start, end),
        field,
        place: {
          span: { start, end },
          id: id ? { kind: "written", span: { start: id.start, end: id.end } } : { kind: "implied" },
        },
      };
      // A column with a gap in it is saved as `1.0` by some programs.
      const number = parseId(id?.text.replace(/\.0$/, "") ?? "");
      if (isComment) return number !== undefined && name ? { ...item, unguarded: "in a comment" } : [];
      if (cells.slice(titles.length).some((cell) => cell.text))
        return { ...item, flaw: "has more cells than the heading; a cell that holds the separator needs quotes" };
      if (!id?.text) return { ...item, unguarded: "has no ID" };
      if (!name) return { ...item, unguarded: "has no name" };
      if (isSpare(name)) return { ...item, name: `${name} ${id.text}`, unguarded: "not given out" };
      item.aliases = aliasTitles.flatMap(field).flatMap((list) => list.match(/[^\s,;|]+/g) ?? []);
      return Object.assign(item, number === undefined ? { heldAs: id.text.replace(/\s/g, "") } : { id: number });
    };
    const passedOver = idTitles(keys.numeric.filter((title) => title !== keys.id)).flat();
    const place = { span: { start: end, end }, id: { kind: "implied" } } as const;
    const unguarded = "a column of numbers that are not read as IDs";
    return [...passedOver.map((name) => ({ table: UNNAMED_TABLE, name, unguarded, place })), ...rows.flatMap(itemOf)];
  },
};
