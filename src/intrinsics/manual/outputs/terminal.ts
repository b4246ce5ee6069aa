import { type Block, plainText, type Table, type Topic } from "../model.js";
import { alignListings, pictureTables } from "./tables.js";

const INDENT = "  ";
/** Room for `T127:10–11` and a gap. */
const LAYOUT_CELL = 12;

/** The page of a topic with one variant, in the manner of `man`. */
export function renderTerminal({ variants, sections }: Topic, columns: number): string {
  const width = columns - INDENT.length;
  const title = variants.map(({ name, abiId, retired }) => `${name} (${abiId}${retired ? ", retired" : ""})`).join();
  const parts = [
    [title, wrap(plainText(variants[0]?.summary ?? []), width)] as const,
    ...sections.map(({ title, blocks }) => [title.toUpperCase(), linesOf(blocks, width)] as const),
  ];
  return parts
    .filter(([, lines]) => lines.length > 0)
    .map(([title, lines]) => [title, ...lines.map((line) => (INDENT + line).trimEnd())].join("\n"))
    .join("\n\n");
}

function linesOf(blocks: readonly Block[], width: number): string[] {
  return blocks.flatMap((block, n) => [...(n > 0 ? [""] : []), ...blockLines(block, width)]);
}

function blockLines(block: Block, width: number): string[] {
  switch (block.kind) {
    case "paragraph":
      return wrap(plainText(block.text), width);
    case "code":
      return block.code.split("\n").map((line) => INDENT + line);
    case "listings":
      return alignListings(block.listings).split("\n");
    case "list":
      return block.items.flatMap((item) => linesOf(item, width - 2).map((line, n) => (n === 0 ? "- " : "  ") + line));
    case "table":
      return tableLines(block, width);
    case "layout":
      return linesOf(pictureTables(block.picture, Math.max(1, Math.floor(width / LAYOUT_CELL))), width);
    default:
      throw new Error(`a page about one entry has no ${block.kind}`);
  }
}

const NARROWEST = 28;

/** Columns are as wide as their content, and the last one wraps. */
function tableLines({ head, rows }: Table, width: number): string[] {
  const cells = [...(head.length > 0 ? [head] : []), ...rows.map((row) => row.map(plainText))];
  const widths = (cells[0] ?? []).slice(0, -1).map((_, n) => Math.max(...cells.map((row) => row[n]?.length ?? 0)) + 2);
  return cells.flatMap((row) => {
    const start = widths.map((size, n) => (row[n] ?? "").padEnd(size)).join("");
    const [first = "", ...rest] = wrap(row.at(-1) ?? "", Math.max(NARROWEST, width - start.length));
    return [start + first, ...rest.map((line) => " ".repeat(start.length) + line)];
  });
}

function wrap(text: string, width: number): string[] {
  const lines: string[] = [];
  for (const word of text.match(/\S+/g) ?? []) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + 1 + word.length <= width) lines[lines.length - 1] = `${last} ${word}`;
    else lines.push(word);
  }
  return lines;
}
