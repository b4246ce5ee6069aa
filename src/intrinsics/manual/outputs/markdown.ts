import { abridge, caseLabel } from "../cases.js";
import type { Block, Link, Manual, Table, Text } from "../model.js";
import { allPages, BANNER, HOME, type Page, paginate, relativePath } from "../pages.js";
import { codeBlock, escapeMarkdown, markdownTable, markdownText } from "./markdown-text.js";
import { alignListings, chartTable, pictureTables, variantTable } from "./tables.js";

/** GitHub shows a folder's README.md, and no index.md. */
const fileOf = (path: string): string => `${path.replace(/(^|\/)index$/, "$1README")}.md`;

/** GitHub does not render a very long page whole. */
const MOST_BYTES = 500_000;

export function renderMarkdown(manual: Manual): Map<string, string> {
  const home = paginate(manual);
  const parents = new Map(allPages(home).flatMap((page) => page.children.map((child) => [child, page])));
  return new Map(
    allPages(home).map((page) => {
      const parent = parents.get(page);
      const trail = parent ? [...new Set([home, parent])] : [];
      const whole = renderPage(page, trail);
      const fits = Buffer.byteLength(whole) <= MOST_BYTES;
      return [fileOf(page.path), fits ? whole : renderPage({ ...page, blocks: abridge(page.blocks) }, trail)];
    }),
  );
}

function renderPage(page: Page, trail: readonly Page[]): string {
  const hrefOf = (link: Link): string =>
    relativePath(page.path, fileOf(link.page)) + (link.anchor ? `#${link.anchor}` : "");
  const inline = (text: Text): string => markdownText(text, { hrefOf });
  const anchor = (name: string): string => `<a id="${name}"></a>`;
  const all = (blocks: readonly Block[]): string => blocks.map(render).join("\n\n");

  const grid = ({ head, rows }: Table, anchors: readonly string[] = []): string =>
    markdownTable(
      head.length > 0 ? head.map(escapeMarkdown) : (rows[0] ?? []).map(() => " "),
      rows.map((row, n) =>
        row.map((cell, column) => {
          const name = column === 0 ? anchors[n] : undefined;
          return (name ? anchor(name) : "") + (markdownText(cell, { hrefOf, inTable: true }) || " ");
        }),
      ),
    );

  function render(block: Block): string {
    switch (block.kind) {
      case "heading":
        return `## ${escapeMarkdown(block.text)}`;
      case "paragraph":
        return inline(block.text);
      case "code":
        return codeBlock(block.code);
      case "listings":
        return codeBlock(alignListings(block.listings));
      case "list":
        return block.items.map((item) => `- ${all(item).replace(/\n(?=.)/g, "\n  ")}`).join("\n");
      case "note":
        return `**${escapeMarkdown(block.label)}**\n\n${all(block.blocks)}`.replace(/^/gm, "> ");
      case "index":
        return block.variants
          .map(({ variant: { anchor: name, abiId, name: label, retired }, page }) => {
            const link = inline([{ page, anchor: name, label, monospace: true }]);
            return `- ${anchor(name)}${abiId ? `${abiId} ` : ""}${link}${retired ? " (retired)" : ""}`;
          })
          .join("\n");
      case "variants":
        return grid(
          variantTable(block.variants),
          block.variants.map((variant) => variant.anchor),
        );
      case "table":
        return grid(block);
      case "layout":
        return all(pictureTables(block.picture));
      case "heatmap":
      case "bars":
        return grid(chartTable(block));
      case "case":
        return `**For** ${inline(caseLabel(block))}:\n\n${all(block.blocks)}`;
    }
  }

  const crumbs = trail.map(({ path, title }) => inline([{ page: path, label: title }])).join(" › ");
  const top = page.path === HOME ? [] : [crumbs];
  return `${[`<!-- ${BANNER} -->`, ...top, `# ${escapeMarkdown(page.title)}`, all(page.blocks)].join("\n\n")}\n`;
}
