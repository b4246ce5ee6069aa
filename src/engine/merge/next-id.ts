// A comment such as `// Next ID: 7`, which tells people what a table's next row is to get.

import { groupBy } from "../../core/group.js";
import { mapSides, SIDES, type Sides } from "../../core/merge/sides.js";
import { firstWhere } from "../../core/search.js";
import type { Span } from "../readers/layout.js";
import { COMMENTS } from "./pieces.js";
import { ascending } from "./sorted.js";
import { inTable, numberOf, type Version } from "./versions.js";

/** The source of a regular expression, which ends at the number. */
export const NEXT_ID = String.raw`\bnext (?:available |free |unused )?(?:id|tag|(?:field |tag )?number|value)(?: to use)?(?: is|:| =)? *(\d+)(?!\w|\.\d)`;

export interface Edit {
  span: Span;
  text: string;
}

/**
 * The edits to each side that bring such comments up to date, given the tables' merged IDs. A comment counts only where all
 * three versions have it one above the highest ID of the table beside it, since it may otherwise mean anything.
 */
export function nextIdEdits(sides: Sides<Version>, idsIn: (table: string) => bigint[]): Sides<Edit[]> {
  const comments = mapSides(sides, currentComments);
  const kept = [...comments.base].filter(([key]) => SIDES.every((side) => comments[side].get(key)?.length === 1));
  return mapSides(comments, (own) =>
    kept.flatMap(([key]) =>
      (own.get(key) ?? []).map(({ table, span }) => ({ span, text: `${nextAfter(idsIn(table))}` })),
    ),
  );
}

/** Those that are right, by their table and by whether they stand above, among or below its rows. */
function currentComments({ text, rows }: Version) {
  const inOrder = [...rows.values()].sort((a, b) => a.span.start - b.span.start);
  const numbers = [...text.matchAll(COMMENTS)].flatMap(({ 0: comment, index }): Span[] => {
    const [start, end] = new RegExp(NEXT_ID, "di").exec(comment)?.indices?.[1] ?? [];
    return start === undefined || end === undefined ? [] : [{ start: index + start, end: index + end }];
  });
  const found = numbers.flatMap((span) => {
    const at = firstWhere(inOrder, (entry) => entry.span.start > span.start);
    const [above, below] = [inOrder[at - 1], inOrder[at]];
    // Within a row, it is a part of that row's text.
    if (above && above.span.end > span.start) return [];
    const isRight = (table: string): boolean =>
      `${nextAfter(inTable(rows, table).flatMap(({ row }) => numberOf(row) ?? []))}` ===
      text.slice(span.start, span.end);
    const tables = [above, below].map((entry) => entry?.row.table);
    return [...new Set(tables)].flatMap((table) =>
      table !== undefined && isRight(table)
        ? { table, span, key: `${table} ${tables.map((own) => own === table)}` }
        : [],
    );
  });
  return groupBy(found, ({ key }) => key);
}

function nextAfter(ids: readonly bigint[]): bigint {
  return (ascending(ids).at(-1) ?? -1n) + 1n;
}
