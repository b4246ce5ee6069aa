import type { Link, Manual } from "../model.js";
import { allPages, BANNER, HOME, type Page, paginate, relativePath } from "../pages.js";
import { buildIndex } from "../search/build-index.js";
import { escapeHtml, htmlBlocks } from "./html-blocks.js";

/** The files of `assets/manual/` that a site needs. */
export const SITE_ASSETS = [
  "content.css",
  "site.css",
  "state.js",
  "search.js",
  "variants.js",
  "layouts.js",
  "chapter.js",
];

/** Where a title that is too long for a phone may break. */
const NAME_BREAK = /(?<=\w{12})_/g;

/** A static site that needs no server and no network. `assets` holds `SITE_ASSETS`, and `matcher.js`. */
export function renderSite(manual: Manual, assets: ReadonlyMap<string, string>): Map<string, string> {
  const home = paginate(manual);
  const form = searchForm(manual);
  const files = new Map([...assets].map(([name, text]) => [`assets/${name}`, `/* ${BANNER} */\n${text}`]));
  files.set("assets/entries.js", indexScript(manual));
  files.set(`${HOME}.html`, renderPage(home, home, home, form));
  for (const part of home.children) {
    for (const page of allPages(part)) files.set(`${page.path}.html`, renderPage(page, part, home, form));
  }
  return files;
}

function renderPage(page: Page, part: Page, home: Page, form: string): string {
  const root = page.path.includes("/") ? "../" : "";
  const hrefOf = (link: Pick<Link, "page" | "anchor">): string =>
    relativePath(page.path, `${link.page}.html`) + (link.anchor ? `#${link.anchor}` : "");
  const link = (to: Page): string =>
    `<a href="${hrefOf({ page: to.path })}"${to === page ? ' aria-current="page"' : ""}>${escapeHtml(menuLabel(to))}</a>`;
  const list = (pages: readonly Page[]): string =>
    `<ul>${pages.map((to) => `<li>${link(to)}${to === part ? neighbours() : ""}</li>`).join("")}</ul>`;
  const neighbours = (): string => (part.children.length > 0 ? list(around(part.children, page)) : "");
  const own = page.topic ? ["variants", "layouts"] : isChapter(page) ? ["chapter"] : [];
  const script = (when: string) => (name: string) => `<script ${when} src="${root}assets/${name}.js"></script>`;
  // The index is large, so nothing waits for it.
  const scripts = [...["state", "search", ...own].map(script("defer")), ...["matcher", "entries"].map(script("async"))];

  return `<!doctype html>
<!-- ${BANNER} -->
<html lang="en" data-root="${root}" data-page="${page.path}">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${escapeHtml(page === home ? home.title : `${page.title} · ${home.title}`)}</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="${root}assets/content.css">
<link rel="stylesheet" href="${root}assets/site.css">
${scripts.join("\n")}
</head>
<body>
<a class="skip" href="#content">Skip to the content</a>
<header><a class="brand" href="${root}${HOME}.html">${escapeHtml(home.title)}</a>${form}</header>
<main id="content" tabindex="-1">
<p id="notice" role="alert" hidden></p>
<section id="results" hidden><h1 role="status"></h1><div></div><ol></ol><button type="button">Show more</button></section>
<article>
${page.topic ? `<p class="crumb">${link(part)}</p>` : ""}<h1${page.topic ? ' class="operation"' : ""}>${escapeHtml(page.title).replace(NAME_BREAK, "$&<wbr>")}</h1>
${htmlBlocks(page.blocks, { hrefOf, paper: false })}
</article>
</main>
<nav aria-label="Chapters">${list(home.children.filter(isChapter))}${list(home.children.filter((to) => !isChapter(to)))}</nav>
</body>
</html>
`;
}

/** A prefix that a whole manual shares would fill the menu's width. */
const menuLabel = ({ title, topic }: Page): string =>
  topic ? title.replace(/^(__builtin_[a-z\d]+_|llvm\.\w+\.)(?=.)/, "") : title;

const isChapter = ({ path }: Page): boolean => path.includes("/");

const MOST_NEIGHBOURS = 30;

/** The menu shows a long chapter only near the current page, or the site would grow with the square of its length. */
function around(pages: readonly Page[], page: Page): readonly Page[] {
  const start = Math.max(0, Math.min(pages.indexOf(page) - MOST_NEIGHBOURS / 2, pages.length - MOST_NEIGHBOURS));
  return pages.slice(start, start + MOST_NEIGHBOURS);
}

function searchForm({ chapters, targets, ptxVersions }: Manual): string {
  const select = (name: string, label: string, options: readonly string[][]): string => {
    const all = [["", `Any ${label}`], ...options].map(
      ([value = "", text = ""]) => `<option value="${escapeHtml(value)}">${escapeHtml(text)}</option>`,
    );
    return options.length > 0 ? `<select name="${name}" aria-label="${label}">${all.join("")}</select>` : "";
  };
  const families = chapters.map(({ slug, title }) => [slug, title]);
  const targetOptions = targets.values.map((target) => [target, target]);
  const versions = ptxVersions.map((version) => [version, `PTX ${version}`]);
  return [
    '<form role="search" autocomplete="off">',
    '<input type="search" name="q" aria-label="Search" placeholder="A name, code or words ( / )" spellcheck="false" autocapitalize="off">',
    select("family", "family", families),
    select("target", targets.label, targetOptions),
    select("ptx", "PTX", versions),
    "</form>",
  ].join("");
}

/** A script, because a page opened from a file may not fetch JSON. Browsers read JSON in a string faster than as code. */
function indexScript(manual: Manual): string {
  const json = JSON.stringify(buildIndex(manual)).replace(/[\\']/g, "\\$&").replaceAll("<", "\\x3c");
  return `/* ${BANNER} */\nglobalThis.manualEntries = JSON.parse('${json}');\n`;
}
