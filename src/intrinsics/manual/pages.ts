import { posix } from "node:path";
import { plural } from "../../core/text.js";
import {
  type Block,
  type Chapter,
  heading,
  type Manual,
  paragraph,
  type Text,
  type Topic,
  table,
  type Variant,
} from "./model.js";
import { slugger } from "./slugs.js";

/** What every output renders: the manual, cut into pages. */
export interface Page {
  /** With no extension. */
  path: string;
  title: string;
  blocks: readonly Block[];
  children: readonly Page[];
  topic?: Topic;
}

export const HOME = "index";
const NAME_INDEX = "names";

export const chapterPath = (slug: string): string => `${slug}/index`;

/** Gives the path of each of a chapter's operations, when it is called with their names in order. */
export function topicPaths(slug: string): (name: string) => string {
  const slugOf = slugger();
  return (name) => `${slug}/${slugOf(name)}`;
}

export function variantsOf(chapter: Chapter): Variant[] {
  return chapter.topics.flatMap((topic) => topic.variants);
}

/** The first page. Its children are the chapters, then the appendices; a chapter's are its operations. */
export function paginate(manual: Manual): Page {
  const chapters = manual.chapters.map(chapterPage);
  const appendices = [
    ...manual.appendices.map(({ slug, title, blocks }) => leaf(slug, title, blocks)),
    ...indexPages(chapters),
    ...(manual.licence ? [leaf("licence", "Licence notice", [{ kind: "code", code: manual.licence }])] : []),
  ];
  const rows = manual.chapters.map((chapter) => [
    [{ page: chapterPath(chapter.slug), label: chapter.title }],
    [firstFew(chapter.topics.map((topic) => topic.name))],
    [String(variantsOf(chapter).length)],
  ]);
  const blocks: Block[] = [
    paragraph(manual.edition),
    ...manual.introduction,
    heading("Chapters"),
    table(["Chapter", "Operations", "Entries"], rows),
    heading("Appendices"),
    { kind: "list", items: appendices.map(({ path, title }) => [paragraph({ page: path, label: title })]) },
  ];
  return { path: HOME, title: manual.title, blocks, children: [...chapters, ...appendices] };
}

/** A page and all below it, in reading order. */
export function allPages(page: Page): Page[] {
  return [page, ...page.children.flatMap(allPages)];
}

/** The path from one page to a file, both relative to the manual's folder. */
export function relativePath(from: string, to: string): string {
  const folder = posix.dirname(from);
  if (folder === ".") return to;
  return to.startsWith(`${folder}/`) ? to.slice(folder.length + 1) : `../${to}`;
}

function topicBlocks({ summary, variants, sections }: Topic): Block[] {
  return [
    ...(summary.length > 0 ? [paragraph(...summary)] : []),
    { kind: "variants", variants },
    ...sections.flatMap(({ title, blocks }) => (blocks.length > 0 ? [heading(title), ...blocks] : [])),
  ];
}

function leaf(path: string, title: string, blocks: readonly Block[]): Page {
  return { path, title, blocks, children: [] };
}

function chapterPage({ slug, title, introduction, topics, notes }: Chapter): Page {
  const pathOf = topicPaths(slug);
  const children = topics.map((topic) => ({
    ...leaf(pathOf(topic.name), topic.name, topicBlocks(topic)),
    topic,
  }));
  const summarised = topics.some((topic) => gist(topic).length > 0);
  const rows = children.map(({ path, topic }) => [
    [{ page: path, label: topic.name, monospace: true as const }],
    summarised ? gist(topic) : [topic.variants[0]?.targets ?? ""],
    [String(topic.variants.length)],
  ]);
  const operations = [
    heading("Operations"),
    table(["Operation", summarised ? "Summary" : "Targets", "Variants"], rows),
  ];
  const blocks = [...introduction, ...(rows.length > 0 ? operations : []), ...notes];
  return { path: chapterPath(slug), title, blocks, children };
}

/** An operation's own summary, or else that of its first variant. */
function gist({ summary, variants: [first, second] }: Topic): Text {
  if (summary.length > 0 || !first?.summary.length) return summary;
  return second ? ["For example, ", { code: first.name }, ": ", ...first.summary] : first.summary;
}

function indexPages(chapters: readonly Page[]): Page[] {
  const order = new Intl.Collator("en", { numeric: true });
  const variants = chapters
    .flatMap((chapter) => chapter.children)
    .flatMap(({ path, topic }) => topic?.variants.map((variant) => ({ variant, page: path })) ?? [])
    .sort((a, b) => order.compare(a.variant.anchor, b.variant.anchor));
  const byId = variants.some(({ variant }) => variant.abiId);
  const index = leaf(NAME_INDEX, byId ? "Index of ABI IDs" : "Index of names", [{ kind: "index", variants }]);

  const bare = variants.filter(({ variant }) => variant.undocumented);
  if (bare.length === 0) return [index];
  const links = bare.map(({ variant, page }) => [
    paragraph({ page, anchor: variant.anchor, label: variant.name, monospace: true }),
  ]);
  const count = `The source has no prose for ${bare.length} of its ${plural(variants.length, "entry")}.`;
  const blocks: Block[] = [
    paragraph(`${count} Their pages give what it does declare.`),
    { kind: "list", items: links },
  ];
  return [index, leaf("undocumented", "Entries with no description", blocks)];
}

/** As many names as fit on a line, and a count of the rest. */
function firstFew(names: readonly string[]): string {
  let length = 0;
  const shown = names.filter((name, n) => {
    length += name.length + 2;
    return n === 0 || length <= 70;
  });
  return shown.join(", ") + (shown.length < names.length ? ` and ${names.length - shown.length} more` : "");
}

/** Heads every file of a manual. It differs from the banner of `generate`, which must never take these for orphans. */
export const BANNER = "Built by intrinsic-ledger manual. DO NOT EDIT: change the source and build it again.";
