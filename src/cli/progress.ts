import { inertLine } from "../engine/report/inert.js";

const CLEAR_LINE = "\r\x1b[K";
const INTERVAL_MS = 100;

let shown = false;
let shownAt = 0;

/**
 * A callback for a command's `onProgress`. It keeps one line on stderr up to date, and does nothing unless that is a
 * terminal. The line is erased before the report is printed. `label` serves where the command names no step.
 */
export function progress(label = ""): (done: number, total?: number, step?: string) => void {
  return (done, total, step = label) => {
    if (!process.stderr.isTTY || process.env.TERM === "dumb" || Date.now() - shownAt < INTERVAL_MS) return;
    const line = inertLine(`${step} ${done}${total === undefined ? "" : ` of ${total}`}`);
    process.stderr.write(CLEAR_LINE + line.slice(0, (process.stderr.columns || 80) - 1));
    shown = true;
    shownAt = Date.now();
  };
}

export function clearProgress(): void {
  if (shown) process.stderr.write(CLEAR_LINE);
  shown = false;
}
