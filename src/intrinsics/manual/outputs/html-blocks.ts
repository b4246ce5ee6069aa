import { caseLabel } from "../cases.js";
import { gridsOf } from "../layout-picture.js";
import type { Bars, Block, Heatmap, Link, Picture, Span, Table, Text, Variant } from "../model.js";
import { printable } from "../prose.js";
import { longestBar, variantTable } from "./tables.js";

const ENTITIES: Readonly<Record<string, string>> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

export function escapeHtml(text: string): string {
  return /[^ !#-%'-;=?-~]/.test(text) ? printable(text).replace(/[&<>"]/g, (mark) => ENTITIES[mark] ?? "") : text;
}

/** What differs between a page of the site and a part of the printed book. */
export interface Medium {
  hrefOf(link: Pick<Link, "page" | "anchor">): string;
  /** On paper, nothing can be chosen, and only chapters and operations may become bookmarks. */
  paper: boolean;
}

function htmlText(text: Text, medium: Medium): string {
  let html = "";
  for (const span of text) html += htmlSpan(span, medium);
  return html;
}

function htmlSpan(span: Span, medium: Medium): string {
  if (typeof span === "string") return escapeHtml(span);
  if ("code" in span) return `<code>${escapeHtml(span.code)}</code>`;
  if ("strong" in span) return `<strong>${escapeHtml(span.strong)}</strong>`;
  if ("url" in span) return `<a href="${span.url}"><code>${span.url}</code></a>`;
  const label = escapeHtml(span.label);
  return `<a href="${medium.hrefOf(span)}">${span.monospace ? `<code>${label}</code>` : label}</a>`;
}

export function htmlBlocks(blocks: readonly Block[], medium: Medium): string {
  return blocks.map((block) => htmlBlock(block, medium)).join("\n");
}

function htmlBlock(block: Block, medium: Medium): string {
  switch (block.kind) {
    case "heading":
      return medium.paper ? `<p class="heading">${escapeHtml(block.text)}</p>` : `<h2>${escapeHtml(block.text)}</h2>`;
    case "paragraph":
      return `<p>${htmlText(block.text, medium)}</p>`;
    case "code":
      return `<pre>${escapeHtml(block.code)}</pre>`;
    case "listings": {
      const rows = block.listings.map(({ label, code }) => `<dt>${escapeHtml(label)}</dt><dd>${escapeHtml(code)}</dd>`);
      return `<dl class="listings">${rows.join("")}</dl>`;
    }
    case "list":
      return `<ul>${block.items.map((item) => `<li>${htmlBlocks(item, medium)}</li>`).join("\n")}</ul>`;
    case "note":
      return `<aside><strong>${escapeHtml(block.label)}</strong>${htmlBlocks(block.blocks, medium)}</aside>`;
    case "index": {
      const items = block.variants.map(({ variant: { anchor, abiId, name, retired }, page }) => {
        const link = htmlSpan({ page, anchor, label: name, monospace: true }, medium);
        return `<li${medium.paper ? "" : ` id="${anchor}"`}>${abiId ?? ""} ${link}${retired ? " (retired)" : ""}</li>`;
      });
      return `<ul class="index">${items.join("\n")}</ul>`;
    }
    case "variants":
      return variants(block.variants, medium);
    case "table":
      return `<div class="scroll">${grid(block, medium)}</div>`;
    case "layout":
      return medium.paper ? printedLayout(block.picture) : liveLayout(block.picture);
    case "heatmap":
      return heatmap(block, medium);
    case "bars":
      return bars(block, medium);
    case "case": {
      const anchors = block.variants.map(({ anchor }) => anchor).join(" ");
      const label = `<p class="for">For ${htmlText(caseLabel(block), medium)}:</p>`;
      return `<div class="case" data-for="${anchors}">${label}${htmlBlocks(block.blocks, medium)}</div>`;
    }
  }
}

function headRow(head: readonly string[]): string {
  return head.length > 0
    ? `<thead><tr>${head.map((title) => `<th>${escapeHtml(title)}</th>`).join("")}</tr></thead>`
    : "";
}

function grid({ head, rows }: Table, medium: Medium): string {
  const body = rows.map((cells) => `<tr>${cells.map((cell) => `<td>${htmlText(cell, medium)}</td>`).join("")}</tr>`);
  return `<table${head.length > 0 ? "" : ' class="facts"'}>${headRow(head)}<tbody>${body.join("\n")}</tbody></table>`;
}

function variants(list: readonly Variant[], medium: Medium): string {
  const { head, rows } = variantTable(list);
  const classes = head.map((title) => title.toLowerCase().replace(" ", "-"));
  const body = list.map(({ anchor, retired }, n) => {
    const cells = (rows[n] ?? []).map((cell, column) => {
      const html = htmlText(cell, medium);
      const linked = classes[column] === "name" && !medium.paper;
      return `<td class="${classes[column]}">${linked ? `<a href="#${anchor}">${html}</a>` : html}</td>`;
    });
    return `<tr id="${anchor}"${retired ? ' class="retired"' : ""}>${cells.join("")}</tr>`;
  });
  const titles = head.map((title, n) => `<th class="${classes[n]}">${title}</th>`).join("");
  return `<div class="scroll variants"><table><thead><tr>${titles}</tr></thead><tbody>${body.join("\n")}</tbody></table></div>`;
}

/** `assets/manual/layouts.js` draws it. */
function liveLayout(picture: Picture): string {
  return `<figure class="layout" data-picture='${JSON.stringify(picture)}'></figure>`;
}

const PRINTED_COLUMNS = 16;

function printedLayout(picture: Picture): string {
  const grids = gridsOf(picture, PRINTED_COLUMNS).map(({ caption, columns, rows }) => {
    const body = rows.map(({ label, cells }) => {
      const held = cells.map(
        ({ thread, elements }) => `<td style="--thread:${thread}">T${thread}<small>${elements}</small></td>`,
      );
      return `<tr><th>${label}</th>${held.join("")}</tr>`;
    });
    return `<table><caption>${caption}</caption>${headRow(["", ...columns])}<tbody>${body.join("\n")}</tbody></table>`;
  });
  return `<figure class="layout"><div class="grids">${grids.join("")}</div></figure>`;
}

function heatmap({ columns, rows }: Heatmap, medium: Medium): string {
  const body = rows.map(({ link, total, counts }) => {
    const family = link.page.split("/")[0];
    const cells = counts.map((count, n) => {
      if (count === 0) return "<td></td>";
      const target = escapeHtml(columns[n] ?? "");
      const says = `${escapeHtml(link.label)}: ${count} of ${total} on ${target}`;
      const mark = count === total ? "●" : `${count}`;
      const query = `?family=${family}&amp;target=${target}`;
      const content = medium.paper ? mark : `<a href="${query}" title="${says}" aria-label="${says}">${mark}</a>`;
      return `<td class="${count === total ? "all" : "some"}">${content}</td>`;
    });
    return `<tr><th>${htmlSpan(link, medium)} <small>${total}</small></th>${cells.join("")}</tr>`;
  });
  const head = columns.map((column) => `<th><span>${escapeHtml(column)}</span></th>`).join("");
  return `<div class="scroll"><table class="heatmap"><thead><tr><td></td>${head}</tr></thead><tbody>${body.join("\n")}</tbody></table></div>`;
}

function bars(chart: Bars, medium: Medium): string {
  const longest = longestBar(chart);
  const part = (count: number, n: number): string =>
    count > 0 ? `<span class="part-${n}" style="width:${((count / longest) * 100).toFixed(1)}%"></span>` : "";
  const head = chart.series.map((name, n) => `<th><span class="key part-${n}"></span>${escapeHtml(name)}</th>`);
  const body = chart.rows.map(({ label, counts }) => {
    const numbers = counts.map((count) => `<td>${count || ""}</td>`).join("");
    return `<tr><th>${htmlText(label, medium)}</th>${numbers}<td><div class="bar">${counts.map(part).join("")}</div></td></tr>`;
  });
  return `<div class="scroll"><table class="bars"><thead><tr><td></td>${head.join("")}<td></td></tr></thead><tbody>${body.join("\n")}</tbody></table></div>`;
}
