const BREAKS = /[\s\p{Cc}\p{Cf}]{2,}|[^ \P{Z}]|[\p{Cc}\p{Cf}]/gu;

/** Text on one line, with no control character: none ends a line comment or turns the direction of writing. */
function oneLine(text: string): string {
  return (/[^ -~]| {2}/.test(text) ? text.replace(BREAKS, " ") : text).trim();
}

/** A block comment, because a backslash at the end of a C line comment would swallow the next line. */
export function cComment(text: string): string {
  return `/* ${oneLine(text).replace(/\*(?=\/)|\/(?=\*)|\?(?=\?)/g, "$& ")} */`;
}

export function llvmComment(text: string): string {
  return `; ${oneLine(text)}`;
}

const PLAIN = /^[A-Za-z][A-Za-z\d,.;()-]*(?: [A-Za-z\d,.;()-]+)*$/;

/** Prose as lines of Markdown that hold text and code spans alone: no link, heading, list or doctest. */
export function rustdocLines(prose: string, marker: "///" | "//!"): string {
  if (PLAIN.test(prose)) return `${marker} ${prose}\n`;
  return prose
    .split(/\n\s*\n/)
    .map(oneLine)
    .filter(Boolean)
    .map((paragraph) => `${marker} ${escapeMarkdown(paragraph)}\n`)
    .join(`${marker}\n`);
}

function escapeMarkdown(paragraph: string): string {
  return paragraph
    .replace(/(?<!`)`[^`]+`(?!`)|[\\`*<[\]~]|(?<!\w)_|:(?=\/\/)/g, (found) => (found.length > 1 ? found : `\\${found}`))
    .replace(/^(\d+)(?=[.)])|^(?=[#>+=|-])/, "$1\\");
}
