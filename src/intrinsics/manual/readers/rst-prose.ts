import { type Block, paragraph, type Span, type Text, table } from "../model.js";

const BULLET = /^[-*+] +/;
const RULE = /^([-=^~"#*+])\1{2,}\S?$/;
const MAX_DEPTH = 8;

const indentOf = (line: string): number => line.search(/\S/);

/**
 * Reads the reStructuredText that vendors write in comments: paragraphs, lists, grid tables, admonitions and literal
 * blocks. Much of it is not valid, so nothing is refused, and what is not understood stays as text.
 */
export function rstBlocks(text: string): Block[] {
  const lines = text.split("\n").map((line) => line.replaceAll("\t", "    ").trimEnd());
  return blocksOf(lines, 0);
}

export function rstText(text: string): Text {
  return text
    .trim()
    .replace(/\s+/g, " ")
    .split(/(``[^`\s][^`]{0,500}``|`[^`<]{1,200} <[^`>]{1,500}>`_{1,2}|\*\*[a-z][^*]{0,200}\*\*)/i)
    .flatMap((part, n): Span[] => {
      if (n % 2 === 0) return part === "" ? [] : [part];
      if (part.startsWith("**")) return [{ strong: part.slice(2, -2).trim() }];
      return [part.startsWith("``") ? { code: part.slice(2, -2) } : part.replace(/^`(.*) <(.*)>`_+$/, "$1 ($2)")];
    });
}

function dedent(lines: readonly string[]): string[] {
  const least = lines.reduce((most, line) => (line === "" ? most : Math.min(most, indentOf(line))), Infinity);
  return lines.map((line) => line.slice(least));
}

const literal = (lines: readonly string[]): Block[] => {
  const code = dedent(lines).join("\n").replace(/^\n+/, "").trimEnd();
  return code === "" ? [] : [{ kind: "code", code }];
};

function blocksOf(indented: readonly string[], depth: number): Block[] {
  if (depth > MAX_DEPTH) return literal(indented);
  const lines = dedent(indented);
  const blocks: Block[] = [];
  let at = 0;
  const takeWhile = (wanted: (line: string) => boolean): string[] => {
    const start = at;
    while (at < lines.length && wanted(lines[at] ?? "")) at++;
    return lines.slice(start, at);
  };
  const takeIndented = (): string[] => takeWhile((line) => indentOf(line) !== 0);

  while (at < lines.length) {
    const line = lines[at] ?? "";
    if (line === "" || RULE.test(line)) {
      at++;
    } else if (RULE.test(lines[at + 1] ?? "")) {
      blocks.push(paragraph({ strong: line.trim().replaceAll("``", "") || line.trim() }));
      at += 2;
    } else if (/^\.\.( |$)/.test(line)) {
      at++;
      blocks.push(...directive(line, takeIndented(), depth));
    } else if (/^\+[-=]/.test(line)) {
      blocks.push(...gridTable(takeWhile((row) => /^[+|]/.test(row))));
    } else if (BULLET.test(line)) {
      const items: Block[][] = [];
      while (BULLET.test(lines[at] ?? "")) {
        const first = (lines[at++] ?? "").replace(BULLET, "");
        // A wrapped line is often aligned with a word of the first, and not with its start.
        const wrapped = takeWhile((next) => indentOf(next) > 0 && !BULLET.test(next.trim()));
        items.push([paragraph(...rstText([first, ...wrapped].join(" "))), ...blocksOf(takeIndented(), depth + 1)]);
      }
      blocks.push({ kind: "list", items });
    } else if (indentOf(line) > 0) {
      const quoted = takeIndented();
      blocks.push(...(/^([-*+] |\+[-=])/.test(line.trim()) ? blocksOf(quoted, depth + 1) : literal(quoted)));
    } else {
      at++;
      // What is indented below a colon is a listing; elsewhere, it is a wrapped line.
      const goesOn = (next: string): boolean =>
        next !== "" &&
        !/^([-*+] |\+[-=]|arg\d+\b.{0,3}:)/.test(next.trim()) &&
        !(indentOf(next) > 0 && lines[at - 1]?.endsWith(":"));
      blocks.push(paragraph(...rstText([line, ...takeWhile(goesOn)].join(" ").replace(/::$/, ":"))));
    }
  }
  return blocks;
}

function directive(line: string, body: readonly string[], depth: number): Block[] {
  const [, name, argument = ""] = line.match(/^\.\. ([\w-]+)::\s*(.*)/) ?? [];
  if (name === undefined || name === "contents") return [];
  if (/code|literal/.test(name)) return literal(body);
  const blocks = [...(argument ? [paragraph(...rstText(argument))] : []), ...blocksOf(body, depth + 1)];
  return blocks.length > 0 ? [{ kind: "note", label: name.charAt(0).toUpperCase() + name.slice(1), blocks }] : [];
}

function gridTable(lines: readonly string[]): Block[] {
  const cellsOf = (line: string): string[] =>
    line
      .split("|")
      .slice(1, -1)
      .map((cell) => cell.trim());
  const [head = [], ...body] = lines.filter((line) => line.startsWith("|")).map(cellsOf);
  // A cell that spans rows or columns only reads well as it was drawn.
  const hasSpans = body.some((row) => row.length !== head.length || !row[0]);
  if (head.length === 0 || body.length === 0 || hasSpans) return literal(lines);
  const rows = body.map((row) => row.map(rstText));
  return [table(head, rows)];
}
