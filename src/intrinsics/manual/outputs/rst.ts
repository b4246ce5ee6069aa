import { caseLabel } from "../cases.js";
import type { Block, Manual, Span, Table, Text } from "../model.js";
import { allPages, BANNER, type Page, paginate } from "../pages.js";
import { printable } from "../prose.js";
import { alignListings, chartTable, pictureTables, variantTable } from "./tables.js";

/** A Sphinx project: the pages, and a `conf.py` that builds them as they stand. */
export function renderRst(manual: Manual): Map<string, string> {
  const settings = [
    `# ${BANNER}`,
    `project = ${JSON.stringify(manual.title)}`,
    "smartquotes = False",
    "html_show_copyright = False",
  ];
  const pages = allPages(paginate(manual)).map((page) => [`${page.path}.rst`, renderPage(page)] as const);
  return new Map([["conf.py", `${settings.join("\n")}\n`], ...pages]);
}

function renderPage({ title, blocks, children }: Page): string {
  const parts = [`.. ${BANNER}`, titled(title, "="), all(blocks)];
  if (children.length > 0) {
    parts.push(`.. toctree::\n   :hidden:\n\n${children.map((child) => `   /${child.path}`).join("\n")}`);
  }
  return `${parts.join("\n\n")}\n`;
}

function all(blocks: readonly Block[]): string {
  // Without a comment between them, two lists would be read as one.
  return blocks
    .map((block, n) => (block.kind === "list" && blocks[n - 1]?.kind === "list" ? "..\n\n" : "") + render(block))
    .join("\n\n");
}

function render(block: Block): string {
  switch (block.kind) {
    case "heading":
      return titled(block.text, "-");
    case "paragraph":
      return inline(block.text);
    case "code":
      return code(block.code);
    case "listings":
      return code(alignListings(block.listings));
    case "list":
      return block.items.map((item) => hanging("- ", all(item))).join("\n\n");
    case "note":
      return `.. admonition:: ${inline([block.label])}\n\n${hanging("   ", all(block.blocks) || "\\ ")}`;
    case "index":
      return block.variants
        .map(({ variant: { anchor, abiId, name, retired }, page }) => {
          const link = { page, anchor, label: name };
          return `- ${inline([abiId ? `${abiId} ` : "", link, retired ? " (retired)" : ""])}`;
        })
        .join("\n");
    case "variants": {
      const labels = block.variants.map(({ anchor }) => `.. _${label(anchor)}:\n\n`);
      return grid(variantTable(block.variants), labels);
    }
    case "table":
      return grid(block);
    case "layout":
      return all(pictureTables(block.picture));
    case "heatmap":
    case "bars":
      return grid(chartTable(block));
    case "case":
      return `${inline([{ strong: "For" }, " ", ...caseLabel(block), ":"])}\n\n${all(block.blocks)}`;
  }
}

/** A label that starts with an underscore would be an anonymous target. */
const label = (anchor: string): string => anchor.replace(/^_/, "builtin_");

function titled(title: string, rule: string): string {
  const line = inline([title]) || "Untitled";
  // No character is wider on screen than it is long in UTF-8.
  return `${line}\n${rule.repeat(Math.max(4, Buffer.byteLength(line)))}`;
}

function hanging(marker: string, body: string): string {
  return marker + body.replace(/\n(?=.)/g, `\n${" ".repeat(marker.length)}`);
}

function code(text: string): string {
  return `.. code-block:: text\n\n${hanging("   ", printable(text))}`;
}

function grid({ head, rows }: Table, labels: readonly string[] = []): string {
  const row = (cells: readonly string[]): string =>
    hanging("   * ", cells.map((cell) => hanging("- ", cell).trimEnd()).join("\n"));
  const body = rows.map((cells, n) => row(cells.map((cell, at) => (at === 0 ? (labels[n] ?? "") : "") + inline(cell))));
  if (body.length === 0) return "";
  const top = head.length > 0 ? `   :header-rows: 1\n\n${row(head.map((title) => inline([title])))}\n` : "\n";
  return `.. list-table::\n${top}${body.join("\n")}`;
}

function inline(text: Text): string {
  const spans = text.filter((span) => span !== "");
  const line = spans
    .map((span, n) => {
      if (typeof span === "string") return escapeRst(span);
      // Markup is only recognised between spaces or punctuation; an escaped space is one that does not show.
      const [before, after] = [spans[n - 1], spans[n + 1]];
      const opens = before === undefined || (typeof before === "string" && before.endsWith(" "));
      const closes = after === undefined || (typeof after === "string" && /^[ .,:;)]/.test(after));
      return `${opens ? "" : "\\ "}${markup(span)}${closes ? "" : "\\ "}`;
    })
    .join("")
    .trim();
  // Text that starts like a list, a field, a directive or a rule is kept a paragraph in the same way.
  const risky = typeof spans[0] === "string" && /^([^\p{L}\d]|\w+[.)]( |$))/u.test(line);
  return risky ? `\\ ${line}` : line;
}

function markup(span: Exclude<Span, string>): string {
  if ("strong" in span) return `**${escapeRst(span.strong).trim()}**`;
  if ("url" in span) return `\`<${span.url}>\`__`;
  if ("code" in span) {
    const text = oneLine(span.code).trim();
    return text.includes("`") ? `:literal:\`${text.replace(/[\\`]/g, "\\$&")}\`` : `\`\`${text}\`\``;
  }
  const text = oneLine(span.label)
    .trim()
    .replace(/[\\`<]|^!/g, "\\$&");
  return span.anchor ? `:ref:\`${text} <${label(span.anchor)}>\`` : `:doc:\`${text} </${span.page}>\``;
}

function escapeRst(text: string): string {
  return oneLine(text).replace(/[\\`*|@]|_(?![a-z\d])|(?<=:):|:(?=\S)/gi, "\\$&");
}

function oneLine(text: string): string {
  return printable(text.replace(/\s+/g, " "));
}
