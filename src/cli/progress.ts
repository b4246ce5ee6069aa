import { inertLine } from "../engine/report/inert.js";

const CLEAR_LINE = "\r\x1b[K";
const INTERVAL_MS = 100;

let shown = false;
let shownAt = 0;

/**
 * A callback for a command's `onProgress`. It keeps one line on stderr up to date, and does nothing unless that is a
 * terminal. The line is erased before the report is printed.
 */
export function progress(label: string): (done: number, total?: number) => void {
  return (done, total) => {
    if (!process.stderr.isTTY || process.env.TERM === "dumb" || Date.now() - shownAt < INTERVAL_MS) return;
    const line = inertLine(`${label} ${done}${total === undefined ? "" : ` of ${total}`}`);
    process.stderr.write(CLEAR_LINE + line.slice(0, (process.stderr.columns || 80) - 1));
    shown = true;
    shownAt = Date.now();
  };
}

/** The same, for work that names each of its steps. */
export function stepProgress(done: number, total: number, step: string): void {
  progress(step)(done, total);
}

export function clearProgress(): void {
  if (shown) process.stderr.write(CLEAR_LINE);
  shown = false;
}
