// Reads a version of a JSON file by how it differs from the one before. Each run of rows that stands in both, letter
// for letter, is cut down to a single `0`, and the parser reads the little that is left. If each `0` turns out to be an
// item of the table that its rows came from, then those rows are there.
import { InvalidInput } from "../../../core/errors.js";
import type { RowPlace, Span } from "../layout.js";
import type { Item, Reading } from "../reading.js";

/** Rows that follow one another in both versions. The span is theirs in the new one. */
interface Run extends Span {
  items: [Item, ...Item[]];
}

/** Each row that is not found costs a search of the whole text. */
const MAX_MISSES = 300;
const COMMA = /\s*,\s*/y;

/** `undefined` where the whole text must be read. The earlier items are moved to their new places, and not copied. */
export function readJsonChanges(text: string, earlier: Reading, read: (text: string) => Item[]): Item[] | undefined {
  const runs = findRuns(text, earlier);
  if (!runs) return undefined;
  const { short, marks } = cutDown(text, runs);
  const rest = readUnlessBroken(short, read);

  const runAt = new Map(runs.map((run, index) => [marks[index], run]));
  const runOf = (item: Item): Run | undefined => {
    const run = runAt.get(spanOf(item).start);
    return run?.items[0].table === item.table && item.field ? run : undefined;
  };
  const met = rest?.map(runOf).filter((run) => run !== undefined) ?? [];
  if (!rest || met.length !== runs.length || new Set(met).size !== runs.length) return undefined;
  // A row that holds a `0` would have other fields than the one that was read.
  const holdsMark = ({ start, end }: Span): boolean => marks.some((mark) => mark > start && mark < end);
  if (rest.map(spanOf).some(holdsMark)) return undefined;

  const inText = (offset: number): number => {
    const before = marks.findLastIndex((mark) => mark < offset);
    return before === -1 ? offset : offset - (marks[before] as number) - 1 + (runs[before] as Run).end;
  };
  return rest.flatMap((item) => {
    const run = runOf(item);
    const shift = run ? run.start - spanOf(run.items[0]).start : inText(spanOf(item).start) - spanOf(item).start;
    const items = run?.items ?? [item];
    for (const each of items) move(each, shift);
    return items;
  });
}

/** The text with a `0` in the place of each run, and the offset of each of those marks in it. */
function cutDown(text: string, runs: readonly Run[]): { short: string; marks: number[] } {
  const marks: number[] = [];
  let short = "";
  let at = 0;
  for (const { start, end } of runs) {
    short += text.slice(at, start);
    marks.push(short.length);
    short += "0";
    at = end;
  }
  return { short: short + text.slice(at), marks };
}

function findRuns(text: string, earlier: Reading): Run[] | undefined {
  const runs: Run[] = [];
  let misses = 0;
  let previous: Span = { start: 0, end: 0 };
  let open: Run | undefined;
  for (const item of earlier.items.toSorted((a, b) => spanOf(a).start - spanOf(b).start)) {
    const span = spanOf(item);
    // A table may lie inside another's row, and would be cut out with it.
    if (span.start < previous.end || misses > MAX_MISSES) return undefined;
    COMMA.lastIndex = previous.end;
    const isNext = COMMA.test(earlier.text) && COMMA.lastIndex === span.start;
    const withComma = earlier.text.slice(previous.end, span.end);
    previous = span;
    if (earlier.text[span.start] !== "{" || item.place?.id.kind !== "written") open = undefined;
    else if (open && isNext && text.slice(open.end, open.end + withComma.length) === withComma) {
      open.items.push(item);
      open.end += withComma.length;
    } else {
      const start = text.indexOf(earlier.text.slice(span.start, span.end), runs.at(-1)?.end);
      open = start === -1 ? undefined : { start, end: start + span.end - span.start, items: [item] };
      if (open) runs.push(open);
      else misses++;
    }
  }
  return runs;
}

function readUnlessBroken(text: string, read: (text: string) => Item[]): Item[] | undefined {
  try {
    return read(text);
  } catch (error) {
    if (error instanceof InvalidInput) return undefined;
    throw error;
  }
}

function spanOf({ place }: Item): Span {
  return (place as RowPlace).span;
}

/** The place of its ID is left behind, since a layout is always worked out afresh. */
function move(item: Item, shift: number): void {
  const { span, id } = item.place as RowPlace;
  item.place = { span: { start: span.start + shift, end: span.end + shift }, id };
  if (item.nameAt !== undefined) item.nameAt += shift;
}
