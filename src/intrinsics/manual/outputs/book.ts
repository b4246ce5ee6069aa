import { abridge } from "../cases.js";
import type { Link, Manual } from "../model.js";
import { allPages, HOME, type Page, paginate } from "../pages.js";
import { escapeHtml, htmlBlocks } from "./html-blocks.js";

/** The files of `assets/manual/` that the book needs. */
export const BOOK_ASSETS = ["content.css", "book.css"];

/** No variant's anchor has a full stop. */
const idOf = (path: string): string => `page.${path.replace("/", ".")}`;

/**
 * The manual as one HTML document for Chromium to print. `pageOf` gives the sheet on which an element's ID fell in an
 * earlier printing; the contents keep room for the numbers, so filling them in moves nothing.
 */
export function renderBook(manual: Manual, style: string): (pageOf: ReadonlyMap<string, number>) => string {
  const home = paginate(manual);
  const hrefOf = ({ page, anchor }: Pick<Link, "page" | "anchor">): string => `#${anchor ?? idOf(page)}`;
  const body = allPages(home).map((page) => {
    const blocks = page === home ? manual.introduction : abridge(page.blocks);
    const [tag, title] = [page.topic ? "h2" : "h1", page === home ? "Introduction" : page.title];
    if (blocks.length === 0 && page === home) return "";
    return `<${tag} id="${idOf(page.path)}">${escapeHtml(title)}</${tag}>\n${htmlBlocks(blocks, { hrefOf, paper: true })}`;
  });

  return (pageOf) => {
    const line = ({ path, title, topic }: Page): string =>
      `<a class="${topic ? "operation" : "part"}" href="#${idOf(path)}"><span>${escapeHtml(title)}</span>` +
      `<span class="number">${pageOf.get(idOf(path)) ?? ""}</span></a>`;
    const contents = allPages(home).filter(({ path }) => path !== HOME);
    return `<!doctype html>
<html lang="en">
<head><meta charset="utf-8"><title>${escapeHtml(manual.title)}</title><style>${style}</style></head>
<body>
<div class="title-page"><p class="title">${escapeHtml(manual.title)}</p><p>${escapeHtml(manual.edition)}</p></div>
<h1>Contents</h1>
<div class="contents">${contents.map(line).join("\n")}</div>
${body.join("\n")}
</body>
</html>
`;
  };
}
