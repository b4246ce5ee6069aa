import { firstWhere } from "../../core/search.js";
import type { ParsedLedger } from "../ledger/format.js";
import type { Ledger } from "../ledger/model.js";

export interface Span {
  start: number;
  end: number;
}

/**
 * How a number is given. A `written` one has a span, which lies inside any quotes, and may hold an expression. One that
 * `follows` is one more than the enumerator before it. A `position` is the row's place in its table. An `implied` one
 * is of a row that has no text of its own: its span is that of the macro, the `#include` or the other row that gives it.
 */
export type NumberPlace = { kind: "written"; span: Span } | { kind: "follows" | "position" | "implied" };

export interface RowPlace {
  /** The row's own text: with YAML's dash or TOML's header, and with no indent, comma or comment around it. */
  span: Span;
  id: NumberPlace;
}

export interface CounterPlace extends RowPlace {
  table: string;
  name: string;
  value: bigint;
}

export type Constant = Pick<CounterPlace, "table" | "name" | "value">;

/** Where things stand in a file's text as it is stored, BOM and line ends included. */
export interface TableLayout {
  /** One for each of the ledger's rows. */
  rows: readonly RowPlace[];
  counters: readonly CounterPlace[];
  /** What else has a number in a table that has rows: aliases, sentinels and what the policy ignores. */
  marks: readonly CounterPlace[];
  /** Every constant that has a number of its own, row or not, since the groups that they form are only guesses. */
  constants?: readonly Constant[];
}

export interface TableLedger extends Ledger {
  /** Worked out on first use, since it may take a slower parser. */
  layout(): TableLayout;
  /** Reads another version of the file, beside the same included files. */
  reread(bytes: Uint8Array): ParsedLedger;
}

/** Moves a layout from the decoded text, which has no BOM and no CRLF, to the text as it is stored. */
export function asStored(layout: TableLayout, stored: string): TableLayout {
  const bom = stored.startsWith("\ufeff") ? 1 : 0;
  const lostReturns = [...stored.matchAll(/\r\n/g)].map(({ index }, before) => index - bom - before);
  const offset = (at: number): number => at + bom + countBelow(lostReturns, at);
  const span = ({ start, end }: Span): Span => ({ start: offset(start), end: offset(end) });
  const move = <Place extends RowPlace>(place: Place): Place => ({
    ...place,
    span: span(place.span),
    id: place.id.kind === "written" ? { kind: "written", span: span(place.id.span) } : place.id,
  });
  return { ...layout, rows: layout.rows.map(move), counters: layout.counters.map(move), marks: layout.marks.map(move) };
}

/** Finds the lines of many offsets in one text. */
export function lineIndex(text: string): (offset: number) => number {
  const lineEnds: number[] = [];
  for (let at = text.indexOf("\n"); at !== -1; at = text.indexOf("\n", at + 1)) lineEnds.push(at);
  return (offset) => countBelow(lineEnds, offset) + 1;
}

export function countBelow(ascending: readonly (number | bigint)[], limit: number | bigint): number {
  return firstWhere(ascending, (value) => value >= limit);
}
