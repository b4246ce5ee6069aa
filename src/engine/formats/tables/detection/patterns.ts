import { type Guess, type Guesses, mostlyDistinct } from "../../../readers/guess.js";

const ID = String.raw`(?<id>-?(?:0[xX][0-9a-fA-F]+|\d+))\b`;
const NAME = String.raw`(?<name>[A-Za-z_][\w.]*)`;

/** The usual ways to write a row. Each means the same to RE2 and to JavaScript. */
const PATTERNS = [
  String.raw`\["(?<name>[^"]+)"\]\s*=\s*${ID}`,
  String.raw`^\s*["'](?<name>[^"']+)["']\s*(?::|=>?)\s*${ID}`,
  String.raw`^\s*#\s*define\s+${NAME}\s+\(?${ID}\)?`,
  String.raw`^\s*${NAME}\s*[:=]\s*${ID}`,
  String.raw`^\s*(?:\w+\s+)*${NAME}\s*:\s*\w+\s*=\s*${ID}`,
  String.raw`^\s*(?:\w+\s+)+${NAME}\s*=\s*${ID}`,
  String.raw`^\s*\w+\(\s*"?${NAME}"?\s*,\s*${ID}.*`,
  String.raw`^\s*\w+\(\s*${ID}\s*,\s*"?${NAME}.*`,
  String.raw`^\s*\|\s*${ID}\s*\|\s*\x60?${NAME}.*`,
  String.raw`^\s*\|\s*\x60?${NAME}\x60?\s*\|\s*${ID}.*`,
  String.raw`^\s*${NAME}[\s,;]+${ID}.*`,
  String.raw`^\s*${ID}[\s,;:=]+${NAME}.*`,
  // A spreadsheet's export, with the names in quotes, and perhaps the IDs too.
  String.raw`^\s*"${NAME}"[\s,;]+"?${ID}.*`,
  String.raw`^\s*"?${ID}"?[\s,;]+"${NAME}.*`,
];

/** JavaScript's patterns can be slow on a long line, and no row is one. */
const MAX_LINE = 300;

/** How many lines of a text are rows by a pattern; 0 if their IDs or names repeat too much to be a table's. */
function countRows(lines: readonly string[], pattern: string): number {
  const expression = new RegExp(pattern);
  const rows = lines
    .map((line) => expression.exec(line.slice(0, MAX_LINE))?.groups)
    .filter((groups) => groups !== undefined);
  const areDistinct = ["id", "name"].every((group) => mostlyDistinct([rows.map((row) => row[group])]));
  return areDistinct ? rows.length : 0;
}

export function guessPattern(text: string): Guesses {
  const lines = text.split("\n");
  const ranked = PATTERNS.map((row) => ({ row, count: countRows(lines, row) }))
    .filter(({ count }) => count > 0)
    .sort((a, b) => b.count - a.count);
  const candidates = ranked.map(({ row }): Guess => ({ format: "pattern", row }));
  return { sure: (ranked[0]?.count ?? 0) > 1 ? candidates[0] : undefined, candidates };
}
