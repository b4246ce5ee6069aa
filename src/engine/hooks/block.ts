// Our lines in a file that is not ours stand between two markers, so that they can be replaced and removed. Texts
// here are Latin-1, one character for each byte.

const OPEN = "# >>> intrinsic-ledger";
const CLOSE = "# <<< intrinsic-ledger";

export function asBytes(text: string): string {
  return Buffer.from(text).toString("latin1");
}

export function asText(bytes: string): string {
  return Buffer.from(bytes, "latin1").toString();
}

export function block(folder: string, lines: readonly string[]): string {
  return `${opening(folder)}${asBytes(lines.join("\n"))}\n${CLOSE}\n`;
}

function opening(folder: string): string {
  return asBytes(`${OPEN}${folder === "." ? "" : ` ${JSON.stringify(folder)}`}\n`);
}

/** The text before a catalog's block, the block, and the text after it. */
export function findBlock(text: string, folder: string): [string, string, string] | undefined {
  const start = `\n${text}`.indexOf(`\n${opening(folder)}`);
  const close = text.indexOf(`\n${CLOSE}`, start);
  if (start === -1 || close === -1) return undefined;
  const end = text.indexOf("\n", close + 1) + 1 || text.length;
  return [text.slice(0, start), text.slice(start, end), text.slice(end)];
}

export function withoutBlock(text: string, folder: string): string {
  const found = findBlock(text, folder);
  return found ? found[0] + found[2] : text;
}

/** Replaces the catalog's block, or else adds it at an offset. */
export function withBlock(text: string, folder: string, added: string, at = text.length): string {
  const [before, , after] = findBlock(text, folder) ?? [text.slice(0, at), "", text.slice(at)];
  return `${before}${before === "" || before.endsWith("\n") ? "" : "\n"}${added}${after}`;
}

const EVERY_BLOCK = new RegExp(`^${OPEN}[^]*?^${CLOSE}.*\\n?`, "gm");

/** The text without the block of any catalog. */
export function withoutBlocks(text: string): string {
  return text.replace(EVERY_BLOCK, "");
}

export function hasBlocks(text: string): boolean {
  return text.includes(OPEN);
}
