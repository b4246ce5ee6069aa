import { type Block, paragraph, type Span, type Text } from "./model.js";

/** One line of a shard's prose, in which a pair of backticks marks code and nothing else is markup. */
export function proseText(prose: string): Text {
  return prose
    .trim()
    .replace(/\s+/g, " ")
    .split(/(?<!`)`([^`\s](?:[^`]*[^`\s])?)`(?!`)/)
    .flatMap((part, n): Span[] => (n % 2 === 1 ? [{ code: part }] : part === "" ? [] : [part]));
}

export function proseBlocks(prose: string): Block[] {
  return prose
    .split(/\n[ \t]*\n/)
    .filter((part) => part.trim() !== "")
    .map((part) => paragraph(...proseText(part)));
}

export function firstSentence(blocks: readonly Block[]): Text {
  const sentence: Span[] = [];
  for (const span of blocks.find((block) => block.kind === "paragraph")?.text ?? []) {
    const end = typeof span === "string" ? span.search(/(?<!\b(?:e\.g|i\.e))\.(\s|$)/) : -1;
    if (typeof span === "string" && end !== -1) return [...sentence, span.slice(0, end + 1)];
    sentence.push(span);
  }
  return sentence;
}

/** Replaces the characters that would steer a terminal, reorder a line or break one unseen. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]|[\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu, "\ufffd");
}
