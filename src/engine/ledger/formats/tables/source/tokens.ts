import { InvalidInput } from "../../../../../core/errors.js";
import { lineAt } from "../../../../../core/text.js";
import type { Span } from "../layout.js";

/** A token of C, C++ or FlatBuffers. A whole line for the preprocessor is one `directive`. */
export interface Token extends Span {
  kind: "word" | "number" | "quoted" | "directive" | "symbol";
  text: string;
  /** It came from a macro, and has the span of the macro's use. */
  expanded?: boolean;
}

const SPACE = /(?:\s|\\\n)+/y;
const LEXEMES: readonly [Token["kind"], RegExp][] = [
  ["word", /[\p{L}_$][\p{L}\p{N}_$]*/uy],
  ["number", /\d(?:[\w.]|'(?=\w))*/y],
  ["symbol", /::|<<|>>|[<>=!]=|&&|\|\||##|\.\.\.|[\s\S]/y],
];

export function tokenize(text: string, path: string): Token[] {
  const tokens: Token[] = [];
  for (let at = skipBlanks(text, 0, path); at < text.length; ) {
    const isFirstOnLine = (): boolean => tokens.length === 0 || text.slice(tokens.at(-1)?.end, at).includes("\n");
    const token = text[at] === "#" && isFirstOnLine() ? directiveAt(text, at, path) : tokenAt(text, at);
    tokens.push(token);
    at = skipBlanks(text, token.end, path);
  }
  return tokens;
}

function tokenAt(text: string, start: number): Token {
  const end = endOfQuoted(text, start);
  if (end > start) return { kind: "quoted", text: text.slice(start, end), start, end };
  for (const [kind, lexeme] of LEXEMES) {
    lexeme.lastIndex = start;
    if (lexeme.test(text)) return { kind, text: text.slice(start, lexeme.lastIndex), start, end: lexeme.lastIndex };
  }
  throw new Error("any character is a symbol");
}

function directiveAt(text: string, start: number, path: string): Token {
  let end = start;
  while (end < text.length && text[end] !== "\n") {
    if (text.startsWith("\\\n", end)) end += 2;
    else end = Math.max(end + 1, endOfComment(text, end, path), endOfQuoted(text, end));
  }
  return { kind: "directive", text: text.slice(start, end), start, end };
}

function skipBlanks(text: string, start: number, path: string): number {
  for (let at = start; ; ) {
    SPACE.lastIndex = at;
    if (SPACE.test(text)) at = SPACE.lastIndex;
    const end = endOfComment(text, at, path);
    if (end === at) return at;
    at = end;
  }
}

/** `start` itself, if no comment starts there. */
function endOfComment(text: string, start: number, path: string): number {
  if (text.startsWith("//", start)) {
    let end = text.indexOf("\n", start);
    while (text[end - 1] === "\\") end = text.indexOf("\n", end + 1);
    return end === -1 ? text.length : end;
  }
  if (!text.startsWith("/*", start)) return start;
  const end = text.indexOf("*/", start + 2);
  if (end !== -1) return end + 2;
  const message = "this comment is never closed; the file may be truncated";
  throw new InvalidInput({ path, line: lineAt(text, start), message, help: "close it, or restore the file from Git" });
}

/** `start` itself, if no string or character starts there. One that is not closed ends with its line. */
function endOfQuoted(text: string, start: number): number {
  if (text.startsWith('R"', start)) {
    const delimiter = /^(\w*)\(/.exec(text.slice(start + 2, start + 20))?.[1];
    const end = delimiter === undefined ? undefined : text.indexOf(`)${delimiter}"`, start);
    if (end !== undefined) return end === -1 ? text.length : text.indexOf('"', end) + 1;
  }
  const quote = text[start];
  if (quote !== '"' && quote !== "'") return start;
  let at = start + 1;
  while (at < text.length && text[at] !== quote && text[at] !== "\n") at += text[at] === "\\" ? 2 : 1;
  return Math.min(text[at] === quote ? at + 1 : at, text.length);
}

/** The word after a directive's `#`, such as `ifdef`. It is empty for any other token. */
export function commandOf({ kind, text }: Token): string {
  return kind === "directive" ? (/^#\s*(\w*)/.exec(text)?.[1] ?? "") : "";
}

/** +1 for a token that opens a bracket, and -1 for one that closes it. */
export function nesting({ text }: Token): number {
  if (text === "(" || text === "[" || text === "{") return 1;
  return text === ")" || text === "]" || text === "}" ? -1 : 0;
}

/** The index of the bracket that closes the one at `open`; the length, if none does. */
export function closerOf(tokens: readonly Token[], open: number): number {
  for (let at = open, depth = 0; at < tokens.length; at++) {
    depth += nesting(tokens[at] as Token);
    if (depth <= 0) return at;
  }
  return tokens.length;
}

/** Cuts at each separator that is in no bracket. */
export function splitAt(tokens: readonly Token[], separator: string): Token[][] {
  const parts: Token[][] = [[]];
  let depth = 0;
  for (const token of tokens) {
    depth += nesting(token);
    if (depth === 0 && token.text === separator) parts.push([]);
    else parts.at(-1)?.push(token);
  }
  return parts;
}

const ATTRIBUTE = /^(__attribute__|__attribute|__declspec|alignas|_Alignas)$/;

export function withoutAttributes(tokens: readonly Token[]): Token[] {
  const kept: Token[] = [];
  for (let at = 0; at < tokens.length; at++) {
    const [token, next] = [tokens[at] as Token, tokens[at + 1]?.text];
    if (token.text === "[" && next === "[") at = closerOf(tokens, at);
    else if (next === "(" && ATTRIBUTE.test(token.text)) at = closerOf(tokens, at + 1);
    else kept.push(token);
  }
  return kept;
}

export function spanOf(tokens: readonly Token[]): Span {
  return { start: tokens[0]?.start ?? 0, end: tokens.at(-1)?.end ?? 0 };
}

/** One spelling, whatever the spaces and comments between the tokens. */
export function spell(tokens: readonly Token[]): string {
  const isWordLike = (token?: Token): boolean => token !== undefined && token.kind !== "symbol";
  return tokens.map((token, at) => (isWordLike(token) && isWordLike(tokens[at - 1]) ? " " : "") + token.text).join("");
}
