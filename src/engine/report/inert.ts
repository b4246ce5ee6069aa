// Findings quote file names, shards and commit subjects, which anyone who can open a pull request can write.

/** Control characters but tab and line feed, the Unicode line separators, and the marks that reorder text. */
const UNSEEN = /[^\P{Cc}\t\n]|[\u2028\u2029\u202a-\u202e\u2066-\u2069\ufffe\uffff]/gu;

/** GitHub Actions, Azure Pipelines and TeamCity obey `##[`, `##vso[` and `##teamcity[` anywhere in a line. */
const INLINE_COMMAND = /##(?=(?:vso|teamcity)?\[)/gi;

function escaped(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

/** Text that a terminal and a CI runner can only display. GitHub Actions also obeys a line that starts with `::`. */
export function inertText(text: string): string {
  return text
    .replace(UNSEEN, escaped)
    .replace(INLINE_COMMAND, "##\\")
    .replace(/^([^\S\n]*)::/gm, "$1\\::");
}

/** As `inertText`, on one line. */
export function inertLine(text: string): string {
  return inertText(text.replaceAll("\n", "\\n"));
}

/** As `inertText`, for text or a quoted attribute in HTML or XML. XML 1.0 cannot hold most control characters at all. */
export function inertMarkup(text: string): string {
  return inertText(text).replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** JSON that parses to the same value, and is as harmless in a log as `inertText`. */
export function inertJson(value: unknown): string {
  return `${JSON.stringify(value, null, 2).replace(UNSEEN, escaped).replace(INLINE_COMMAND, "#\\u0023")}\n`;
}
