import { gridsOf } from "../layout-picture.js";
import {
  type Bars,
  type Block,
  type Heatmap,
  type Listing,
  type Picture,
  paragraph,
  type Table,
  type Text,
  table,
  type Variant,
} from "../model.js";

/** The variants of an operation, without the columns that say nothing of any of them. */
export function variantTable(variants: readonly Variant[]): Table {
  const columns: [string, (variant: Variant) => Text][] = [
    ["ABI ID", ({ abiId }) => (abiId ? [abiId] : [])],
    ["Name", ({ name, retired }) => (retired ? [{ code: name }, " ", { strong: "(retired)" }] : [{ code: name }])],
    ["Summary", ({ summary }) => summary],
    ["Targets", ({ targets }) => (targets ? [targets] : [])],
  ];
  const used = columns.filter(([, cell]) => variants.some((variant) => cell(variant).length > 0));
  return table(
    used.map(([title]) => title),
    variants.map((variant) => used.map(([, cell]) => cell(variant))),
  );
}

const BAR_WIDTH = 24;
const SHADES = "█▒░";

/** A chart, for the outputs that are plain text. */
export function chartTable(chart: Heatmap | Bars): Table {
  if (chart.kind === "heatmap") {
    const mark = (count: number, total: number): string => (count === 0 ? "·" : count === total ? "all" : `${count}`);
    return table(
      ["Family", "Entries", ...chart.columns],
      chart.rows.map(({ link, total, counts }) => [[link], [`${total}`], ...counts.map((n) => [mark(n, total)])]),
    );
  }
  const longest = longestBar(chart);
  const bar = (counts: readonly number[]): string =>
    counts.map((count, n) => SHADES.charAt(n).repeat(Math.ceil((count / longest) * BAR_WIDTH))).join("");
  return table(
    ["Group", ...chart.series.map((name, n) => `${SHADES.charAt(n)} ${name}`), "Chart"],
    chart.rows.map(({ label, counts }) => [label, ...counts.map((count) => [`${count}`]), [bar(counts)]]),
  );
}

/** A layout, for the outputs that are plain text. */
export function pictureTables(picture: Picture, mostColumns = 16): Block[] {
  return gridsOf(picture, mostColumns).flatMap(({ caption, columns, rows }) => {
    const body = rows.map(({ label, cells }) => [
      [label],
      ...cells.map(({ thread, elements }) => [`T${thread}:${elements}`]),
    ]);
    return [...(caption ? [paragraph(caption)] : []), table(["Row", ...columns], body)];
  });
}

export function longestBar({ rows }: Bars): number {
  return Math.max(1, ...rows.map(({ counts }) => counts.reduce((sum, count) => sum + count, 0)));
}

/** Listings as lines of text, each beside its label. */
export function alignListings(listings: readonly Listing[]): string {
  const width = Math.max(...listings.map(({ label }) => label.length)) + 2;
  return listings
    .map(({ label, code }) => label.padEnd(width) + code.replaceAll("\n", `\n${" ".repeat(width)}`))
    .join("\n");
}
