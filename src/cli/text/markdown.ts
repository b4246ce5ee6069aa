import { inertLine } from "../../engine/report/inert.js";

/** Text as a code span that can stand in a cell of a table. */
export function code(text: string | undefined): string {
  if (!text) return "";
  const longestRun = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  const fence = "`".repeat(longestRun + 1);
  const padding = fence.length > 1 ? " " : "";
  // A table is cut into cells before code is recognised, and a backslash before a bar would undo its escape.
  const escaped = inertLine(text).replace(/(?<!\\)\\*\|/g, (bar) => `${bar.slice(0, -1).repeat(2)}\\|`);
  return fence + padding + escaped + padding + fence;
}

/** Text that makes no markup, link or mention. */
export function prose(text: string): string {
  return inertLine(text)
    .replace(/[\\`*[\]<>|&~$!#]|(?<![a-z\d])_|_(?![a-z\d])/gi, "\\$&")
    .replace(/@|:(?=\/\/)/g, "$&&#8203;");
}

/** A shard's prose, in which backticks mark code. */
export function proseWithCode(text: string): string {
  return text
    .split(/`([^`]+)`/)
    .map((part, index) => (index % 2 === 1 ? code(part) : prose(part)))
    .join("");
}
