/** A place in the manual. `page` is a path with no extension, such as `FAMILY/OPERATION`. */
export interface Link {
  page: string;
  anchor?: string;
  label: string;
  monospace?: true;
}

/** A string is always text. Only an output turns anything into markup, so no source can inject any. */
export type Span = string | { code: string } | { strong: string } | { url: string } | Link;
export type Text = readonly Span[];

export interface Listing {
  label: string;
  code: string;
}

export interface Table {
  kind: "table";
  /** Empty for a table whose first column names its rows. */
  head: readonly string[];
  rows: readonly (readonly Text[])[];
}

/** How many of each chapter's entries run on each target. */
export interface Heatmap {
  kind: "heatmap";
  columns: readonly string[];
  rows: readonly { link: Link; total: number; counts: readonly number[] }[];
}

/** One stacked bar per row, with a part for each of `series`. */
export interface Bars {
  kind: "bars";
  series: readonly string[];
  rows: readonly { label: Text; counts: readonly number[] }[];
}

/** A row or a column of a picture, or one of its matrices, with what it adds to the numbers in its cells. */
export interface Strip {
  label: string;
  thread: number;
  element: number;
}

/** Which thread holds which elements of a matrix. A cell stands for `run` consecutive elements of one thread. */
export interface Picture {
  rows: readonly Strip[];
  columns: readonly Strip[];
  copies: readonly Strip[];
  run: number;
}

/** Content that holds for some of an operation's variants. */
export interface Case {
  kind: "case";
  variants: readonly Variant[];
  blocks: readonly Block[];
  /** It has the same pattern as the cases beside it, so a long run of these may be cut short. */
  routine?: true;
}

export type Block =
  | { kind: "heading"; text: string }
  | { kind: "paragraph"; text: Text }
  | { kind: "code"; code: string }
  | { kind: "listings"; listings: readonly Listing[] }
  | { kind: "list"; items: readonly (readonly Block[])[] }
  | { kind: "note"; label: string; blocks: readonly Block[] }
  | { kind: "index"; variants: readonly { variant: Variant; page: string }[] }
  | { kind: "variants"; variants: readonly Variant[] }
  | { kind: "layout"; picture: Picture }
  | Table
  | Heatmap
  | Bars
  | Case;

/** One intrinsic or builtin. */
export interface Variant {
  /** Unique in the manual, and safe in a URL. */
  anchor: string;
  abiId?: string;
  name: string;
  /** Its other names, for search. */
  aliases: readonly string[];
  /** Its instructions, for search, as `search/operands.ts` describes them. */
  patterns?: readonly string[];
  summary: Text;
  /** Where it runs, in a few words. */
  targets: string;
  /** Where it runs, for the filters. Equal claims should share one array. */
  support: readonly { target: string; ptx?: string }[];
  maximumPtx?: string;
  retired?: true;
  /** The source has no prose for it. */
  undocumented?: true;
}

/** Variants that share a page. */
export interface Topic {
  name: string;
  /** What is true of them all. Empty where only each variant has one. */
  summary: Text;
  variants: readonly Variant[];
  sections: readonly Section[];
}

export interface Section {
  title: string;
  blocks: readonly Block[];
}

export interface Chapter {
  /** Its folder: unique, and safe as a file name. */
  slug: string;
  title: string;
  /** More words by which a search finds it. */
  keywords?: readonly string[];
  introduction: readonly Block[];
  topics: readonly Topic[];
  /** What follows the table of its operations. */
  notes: readonly Block[];
}

export interface Manual {
  title: string;
  /** Which version of which source this is. */
  edition: string;
  introduction: readonly Block[];
  chapters: readonly Chapter[];
  appendices: readonly { slug: string; title: string; blocks: readonly Block[] }[];
  /** What the target filter is called and what it offers. With no values there is no such filter. */
  targets: { label: string; values: readonly string[] };
  ptxVersions: readonly string[];
  /** Names that have no entry on purpose, with the reason that a search gives. */
  exclusions?: readonly { names: readonly string[]; reason: string }[];
  /** The source's licence notice, word for word. */
  licence?: string;
}

export const paragraph = (...text: Span[]): Block => ({ kind: "paragraph", text });

/** An address on the web. One that any output would have to escape stays text. */
export const webLink = (url: string): Span => (/^https:\/\/[\w./#%-]+$/.test(url) ? { url } : url);

export const heading = (text: string): Block => ({ kind: "heading", text });

export const table = (head: Table["head"], rows: Table["rows"]): Table => ({ kind: "table", head, rows });

/** A table with no head, in which each row is a label and what is said under it. */
export const factTable = (rows: Table["rows"]): Table => table([], rows);

export const listings = (list: readonly Listing[]): Block => ({ kind: "listings", listings: list });

export function plainText(text: Text): string {
  return text.map(spanText).join("");
}

function spanText(span: Span): string {
  if (typeof span === "string") return span;
  if ("url" in span) return span.url;
  if ("code" in span) return span.code;
  return "strong" in span ? span.strong : span.label;
}
