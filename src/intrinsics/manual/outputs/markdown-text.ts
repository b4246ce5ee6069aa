import type { Link, Span, Text } from "../model.js";
import { printable } from "../prose.js";

/** Text that GitHub shows as it stands. An underscore inside a word starts no emphasis, so names stay readable. */
export function escapeMarkdown(text: string): string {
  return printable(text.replace(/\s+/g, " ")).replace(/[\\`*[\]<>|&~$#]|(?<![a-z\d])_|_(?![a-z\d])|!$/gi, "\\$&");
}

/** Inside a link, some renderers obey a bracket even after a backslash. */
export function linkLabel(text: string): string {
  return escapeMarkdown(text).replace(/\\([[\]])/g, (_, bracket: string) => `&#${bracket.charCodeAt(0)};`);
}

export function codeSpan(code: string, inTable = false): string {
  if (!/[^ -_a-{]/.test(code)) return `\`${code}\``;
  const line = printable(code.replace(/\s+/g, " "));
  const text = inTable ? line.replaceAll("|", "\\|") : line;
  if (!text.includes("`")) return `\`${text}\``;
  const fence = fenceFor(text, 1);
  return `${fence} ${text} ${fence}`;
}

export function codeBlock(code: string, language = ""): string {
  const fence = fenceFor(code, 3);
  return `${fence}${language}\n${printable(code)}\n${fence}`;
}

function fenceFor(code: string, least: number): string {
  return "`".repeat((code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));
}

export interface InlineOptions {
  inTable?: boolean;
  hrefOf?: (link: Link) => string;
}

export function markdownText(text: Text, { inTable = false, hrefOf }: InlineOptions = {}): string {
  const render = (span: Span): string => {
    if (typeof span === "string") return escapeMarkdown(span);
    if ("code" in span) return codeSpan(span.code, inTable);
    if ("strong" in span) return `**${escapeMarkdown(span.strong)}**`;
    if ("url" in span) return `<${span.url}>`;
    const label = span.monospace ? codeSpan(span.label, inTable) : linkLabel(span.label);
    return hrefOf ? `[${label}](${hrefOf(span)})` : label;
  };
  const line = text.map(render).join("").trim();
  // At the start of a line, these would open a list or a rule.
  return inTable ? line : line.replace(/^(\d*)((?<=\d)[.)](?= |$)|(?<!\d)[-+=])/, "$1\\$2");
}

export function markdownTable(head: readonly string[], rows: readonly (readonly string[])[]): string {
  return [head, head.map(() => "-"), ...rows].map((cells) => `|${cells.join("|")}|`).join("\n");
}
