import { countOf, type Digit, type Dimension, type Layout, weighted } from "../ptx/layout.js";
import type { Picture, Strip } from "./model.js";

/** A layout as a grid. Neighbours in the matrix that are neighbours in one thread too share a cell. */
export function pictureOf({ size, thread, element }: Layout): Picture {
  const [lowest] = element;
  const run = lowest?.step === 1 && lowest.dimension !== "copy" ? lowest : undefined;
  const strips = (dimension: Dimension): Strip[] => {
    const width = run?.dimension === dimension ? run.size : 1;
    return Array.from({ length: size[dimension] / width }, (_, n) => ({
      label: spanLabel(n * width, width),
      thread: numberAt(thread, dimension, n * width),
      element: numberAt(element, dimension, n * width),
    }));
  };
  return { rows: strips("row"), columns: strips("column"), copies: strips("copy"), run: run?.size ?? 1 };
}

/** What a place along one dimension adds to the number that these digits spell. */
function numberAt(digits: readonly Digit[], along: Dimension, place: number): number {
  return weighted(digits)
    .filter(({ dimension }) => dimension === along)
    .reduce((sum, { step, size, weight }) => sum + (Math.floor(place / step) % size) * weight, 0);
}

const spanLabel = (first: number, count: number): string => (count > 1 ? `${first}–${first + count - 1}` : `${first}`);

const MOST_ROWS = 32;

export interface Grid {
  /** Which of several matrices, or which part of a large one, this is. Empty for a lone whole one. */
  caption: string;
  columns: readonly string[];
  rows: readonly { label: string; cells: readonly { thread: number; elements: string }[] }[];
}

/** For an output that cannot scroll: each matrix, or its top left corner if it is large. */
export function gridsOf({ rows, columns, copies, run }: Picture, mostColumns: number): Grid[] {
  const [top, left] = [rows.slice(0, MOST_ROWS), columns.slice(0, mostColumns)];
  const cut = top.length < rows.length || left.length < columns.length;
  return copies.map((copy) => ({
    caption: [
      copies.length > 1 ? `Matrix ${copy.label}.` : "",
      cut ? "The top left corner; the formulas give the rest." : "",
    ]
      .join(" ")
      .trim(),
    columns: left.map(({ label }) => label),
    rows: top.map((row) => ({
      label: row.label,
      cells: left.map((column) => ({
        thread: copy.thread + row.thread + column.thread,
        elements: spanLabel(copy.element + row.element + column.element, run),
      })),
    })),
  }));
}

/** Where element `i` of thread `t` lies along one dimension, as an expression in C or Rust. */
export function formulaOf({ thread, element }: Layout, along: Dimension): string {
  const terms = (variable: string, digits: readonly Digit[]): { step: number; text: string }[] =>
    weighted(digits)
      .filter(({ dimension }) => dimension === along)
      .map(({ weight, size, step }) => {
        const highest = weight * size === countOf(digits);
        const digit = `${variable}${weight > 1 ? ` / ${weight}` : ""}${highest ? "" : ` % ${size}`}`;
        return { step, text: step > 1 ? `${digit} * ${step}` : digit };
      });
  const all = [...terms("t", thread), ...terms("i", element)].sort((a, b) => b.step - a.step);
  return all.map(({ text }) => text).join(" + ") || "0";
}
