import { rawText } from "./text.js";

// A checkout may give a file other line ends than its blob has, so no comparison of files counts them.

type Content = string | Uint8Array;

/** The text with LF line ends. */
export function withLf(content: Content): string {
  const text = typeof content === "string" ? content : rawText(content);
  return text.includes("\r") ? text.replaceAll("\r\n", "\n") : text;
}

/** Whether two files are the same but for their line ends. Two that are absent are the same. */
export function sameText(a: Content | undefined, b: Content | undefined): boolean {
  if (a === undefined || b === undefined) return a === b;
  if (typeof a !== "string" && typeof b !== "string" && Buffer.compare(a, b) === 0) return true;
  return withLf(a) === withLf(b);
}

/** The text with the line ends of another. */
export function withLineEndsOf(model: string | undefined, text: string): string {
  if (!model?.includes("\n") || model.includes("\r\n") === text.includes("\r\n")) return text;
  return text.replace(/\r?\n/g, model.includes("\r\n") ? "\r\n" : "\n");
}
