// The one scanner of TOML. smol-toml gives values and no positions. toml-eslint-parser gives both, but is too slow and
// too large for a ledger, which a gate scans to give a finding its line: docs/development/architecture.md has the figures.

export type KeyPath = readonly PropertyKey[];

/** A table header or a key with its value. Offsets cover the statement itself, with no comment or line end. */
export interface Statement {
  kind: "table" | "key";
  /** The full path; the tables of an array are numbered from 0, as in `["entry", 3, "status"]`. */
  path: (string | number)[];
  start: number;
  /** Where a key's value starts; for a table, the same as `end`. */
  valueStart: number;
  end: number;
}

const BLANK = /(?:[ \t\r\n\ufeff]+|#[^\n]*)/y;
const KEY = /[ \t]*(?:([\w-]+)|("[^"\\\n]*(?:\\.[^"\\\n]*)*")|'([^'\n]*)')[ \t]*(\.?)/y;
const VALUE_TOKEN =
  /"""[^"\\]*(?:(?:\\[\s\S]|"(?!""))[^"\\]*)*"{3,5}|'''[\s\S]*?'{3,5}|"[^"\\\n]*(?:\\.[^"\\\n]*)*"|'[^'\n]*'|#[^\n]*|[^\s"'#[\]{},=]+|[\s\S]/y;

/**
 * Visits the tokens of the value that starts at an offset: strings, comments, bare words and single characters. A
 * token's depth counts the brackets around it, and not its own. Gives the offset at which the value ends.
 */
export function scanValue(text: string, start: number, visit?: (token: string, depth: number) => void): number {
  let end = start;
  for (let at = start, depth = 0; at < text.length && (depth > 0 || text[at] !== "\n"); ) {
    VALUE_TOKEN.lastIndex = at;
    const token = VALUE_TOKEN.exec(text)?.[0] ?? "";
    at += token.length;
    if (token === "]" || token === "}") depth--;
    visit?.(token, depth);
    if (token === "[" || token === "{") depth++;
    if (!/^[\s#]/.test(token)) end = at;
  }
  return end;
}

/** Where each statement of a valid TOML text stands. */
export function scanToml(text: string): Statement[] {
  const statements: Statement[] = [];
  const lastIndex = new Map<string, number>();
  let table: (string | number)[] = [];
  let at = 0;

  const take = (pattern: RegExp): RegExpExecArray | null => {
    pattern.lastIndex = at;
    const match = pattern.exec(text);
    if (match) at = pattern.lastIndex;
    return match;
  };
  const takeKeys = (): string[] => {
    const keys: string[] = [];
    for (let key = take(KEY); key; key = key[4] ? take(KEY) : null)
      keys.push(key[1] ?? key[3] ?? unquote(key[2] ?? ""));
    return keys;
  };

  while (at < text.length) {
    if (take(BLANK)) continue;
    const start = at;
    const brackets = take(/\[\[?/y)?.[0];
    const keys = takeKeys();
    if (brackets) {
      table = [];
      keys.forEach((key, depth) => {
        const name = JSON.stringify([...table, key]);
        if (brackets === "[[" && depth === keys.length - 1) lastIndex.set(name, (lastIndex.get(name) ?? -1) + 1);
        const index = lastIndex.get(name);
        table.push(...(index === undefined ? [key] : [key, index]));
      });
      take(/\]\]?/y);
      statements.push({ kind: "table", path: table, start, valueStart: at, end: at });
    } else {
      take(/=[ \t]*/y);
      const valueStart = at;
      at = scanValue(text, valueStart);
      statements.push({ kind: "key", path: [...table, ...keys], start, valueStart, end: at });
    }
  }
  return statements;
}

function unquote(quoted: string): string {
  try {
    return JSON.parse(quoted);
  } catch {
    return quoted.slice(1, -1);
  }
}

/** Finds the line of a key, or else of the nearest thing that holds it. The text is scanned on first use. */
export function lineFinder(text: string): (path: KeyPath) => number {
  let lines: Map<string, number> | undefined;
  return (path) => {
    lines ??= firstLines(text);
    for (let n = path.length; n > 0; n--) {
      const line = lines.get(path.slice(0, n).join("\0"));
      if (line !== undefined) return line;
    }
    return 1;
  };
}

function firstLines(text: string): Map<string, number> {
  const lines = new Map<string, number>();
  let line = 1;
  let at = 0;
  for (const { path, start } of scanToml(text)) {
    for (; at < start; at++) if (text[at] === "\n") line++;
    for (let n = path.length; n > 0; n--) {
      const name = path.slice(0, n).join("\0");
      if (lines.has(name)) break;
      lines.set(name, line);
    }
  }
  return lines;
}
