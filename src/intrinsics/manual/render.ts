import { readFileSync } from "node:fs";
import { packagePath } from "../../core/package.js";
import { printToPdf, requireChromium } from "../toolchain/chromium.js";
import type { Manual } from "./model.js";
import { BOOK_ASSETS, renderBook } from "./outputs/book.js";
import { renderMarkdown } from "./outputs/markdown.js";
import { readDestinations } from "./outputs/pdf-destinations.js";
import { renderRst } from "./outputs/rst.js";
import { renderSite, SITE_ASSETS } from "./outputs/site.js";
import type { Files } from "./publish.js";

export type Output = "html" | "md" | "rst" | "pdf";

export interface RenderOptions {
  /** The browser that prints a PDF. Default: found on `PATH`. */
  chromium?: string;
  /** `step` names any work other than printing. */
  onProgress?: (done: number, total?: number, step?: string) => void;
}

interface Rendered {
  files: Files;
  /** The file to open. */
  start: string;
  notes?: string[];
}

export async function render(manual: Manual, output: Output, options: RenderOptions): Promise<Rendered> {
  switch (output) {
    case "html":
      return { files: renderSite(manual, siteAssets()), start: "index.html" };
    case "md":
      return { files: renderMarkdown(manual), start: "README.md" };
    case "rst":
      return { files: renderRst(manual), start: "index.rst" };
    case "pdf":
      return printBook(manual, options);
  }
}

/** The book is printed twice, because only a first printing shows on which page each chapter falls. */
async function printBook(manual: Manual, options: RenderOptions): Promise<Rendered> {
  const { onProgress } = options;
  const chromium = requireChromium(options.chromium);
  const book = renderBook(manual, BOOK_ASSETS.map(asset).join("\n"));
  onProgress?.(0, 2);
  const pageOf = readDestinations(await printToPdf(chromium, book(new Map()), { bookmarks: false }));
  onProgress?.(1, 2);
  const pdf = await printToPdf(chromium, book(pageOf), { bookmarks: true });
  onProgress?.(2, 2);
  const unnumbered = `the contents have no page numbers: they could not be read from what ${chromium} printed`;
  return { files: new Map([["manual.pdf", pdf]]), start: "manual.pdf", notes: pageOf.size > 0 ? [] : [unnumbered] };
}

function siteAssets(): Map<string, string> {
  // The build bundles it from `search/matcher.ts`.
  const matcher = readFileSync(packagePath("dist", "bin", "site-matcher.js"), "utf8");
  return new Map(SITE_ASSETS.map((name) => [name, asset(name)])).set("matcher.js", matcher);
}

function asset(name: string): string {
  return readFileSync(packagePath("assets", "manual", name), "utf8");
}
