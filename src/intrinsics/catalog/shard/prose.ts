/** Text as it is meant, however it was wrapped: one space between words, and one blank line between paragraphs. */
export function prose(text: string): string {
  if (!/[^\S ]|^ | $| {2}/.test(text)) return text;
  return text
    .split(/\n\s*\n/)
    .map((paragraph) => paragraph.replace(/\s+/g, " ").trim())
    .filter(Boolean)
    .join("\n\n");
}
