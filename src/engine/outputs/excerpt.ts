import { diffArrays } from "diff";
import { lineAt } from "../../core/text.js";

/** A full diff of two large files can take minutes, and the first change is all that we show. */
const WINDOW_LINES = 60;
const SHOWN_LINES = 3;
const WIDTH = 110;

/** Where `to` first departs from `from`, and that change as a diff. */
export function firstChange(from: string, to: string): { line: number; excerpt: string[] } {
  const start = from.slice(0, commonLength(from, to)).lastIndexOf("\n") + 1;
  const window = (text: string): string[] => text.slice(start).split("\n", WINDOW_LINES);
  const changes = diffArrays(window(from), window(to)).slice(0, 2);
  const removed = changes.find((change) => change.removed)?.value ?? [];
  const added = changes.find((change) => change.added)?.value ?? [];
  const column = commonLength(removed[0] ?? "", added[0] ?? "");
  const show = (sign: string, lines: string[]): string[] =>
    lines.slice(0, SHOWN_LINES).map((line, index) => `${sign} ${clip(line, index === 0 ? column : 0)}`);
  return { line: lineAt(to, start), excerpt: [...show("-", removed), ...show("+", added)] };
}

function commonLength(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a.charCodeAt(length) === b.charCodeAt(length)) length++;
  return length;
}

function clip(line: string, column: number): string {
  const from = column < WIDTH - 20 ? 0 : column - WIDTH / 2;
  const shown = line.slice(from, from + WIDTH).replace("\ufeff", "<BOM>");
  return `${from > 0 ? "…" : ""}${shown}${from + WIDTH < line.length ? "…" : ""}`;
}
