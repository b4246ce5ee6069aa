// csv-parse does not say where a cell stands, and a merge must rewrite an ID in its place.
import { valueCounter } from "../data/limit.js";
import type { Span } from "../layout.js";

/** The span lies inside any quotes and spaces. */
export interface Cell extends Span {
  text: string;
}

export interface CsvRecord extends Span {
  cells: Cell[];
  /** It starts with `#` or `//`. Its first cell is without that. */
  isComment: boolean;
  /** It has a quote that does not end, or that is followed by more of its cell. */
  isBroken: boolean;
}

export function* recordsOf(text: string, separator: string, path: string): Generator<CsvRecord> {
  const plain = new RegExp(`[^${separator}\\n]*`, "y");
  // A lone `#` is a title or a name.
  const comment = new RegExp(` *(?:#+|//)(?![#${separator}])`, "y");
  const count = valueCounter(path);
  let at = 0;
  const take = (pattern: RegExp): string | undefined => {
    pattern.lastIndex = at;
    const found = pattern.exec(text)?.[0];
    at += found?.length ?? 0;
    return found;
  };
  const takeCell = (record: CsvRecord): Cell => {
    const isQuoted = !record.isComment && take(/ *"/y) !== undefined;
    const raw = isQuoted ? text.slice(at, closingQuote(text, at)) : (take(plain) as string);
    if (isQuoted) at += raw.length;
    const [own, start] = [raw.trim(), at - raw.trimStart().length];
    if (isQuoted && (!take(/"/y) || take(plain)?.trim())) record.isBroken = true;
    return { text: isQuoted ? own.replaceAll('""', '"') : own, start, end: start + own.length };
  };

  while (at < text.length) {
    const record: CsvRecord = { start: at, end: at, cells: [], isComment: Boolean(take(comment)), isBroken: false };
    do {
      count();
      record.cells.push(takeCell(record));
    } while (text[at++] === separator);
    record.end = at - 1;
    yield record;
  }
}

function closingQuote(text: string, from: number): number {
  let at = text.indexOf('"', from);
  while (at !== -1 && text[at + 1] === '"') at = text.indexOf('"', at + 2);
  return at === -1 ? text.length : at;
}
