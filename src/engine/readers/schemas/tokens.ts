import { InvalidInput } from "../../../core/errors.js";
import { detached } from "../../../core/memo.js";
import { MAX_NESTING, tooDeep } from "../../../core/structure-limits.js";
import { lineAt } from "../../../core/text.js";
import type { SourceFile } from "../includes.js";
import type { Span } from "../layout.js";
import type { Memory, Piece } from "../memory.js";
import { snippet } from "../reading.js";

export interface Token extends Span {
  text: string;
}

/** `pattern` is global. Of a string, a block comment or a block of code, it matches only the opening mark. */
export interface Lexicon {
  pattern: RegExp;
  nestsComments?: boolean;
}

/** That of Protobuf and of FlatBuffers. A number's sign is a token of its own. */
const SCHEMA: Lexicon = {
  pattern: /\/\/[^\n]*|\/\*|0x[\da-f.]+p[-+]?\d+|\.?\d[\d.]*e[-+]\d+|\.?\d[\w.]*|\w+|\S/gi,
};

const CLOSERS: Record<string, string> = { "(": ")", "[": "]", "{": "}" };
const MAX_TOKENS = 2_000_000;

const CLOSING_MARKS = new Map([
  ["/*", /\*\//g],
  ["[{", /\}\]/g],
  ['"', /\\.|"/g],
  ["'", /\\.|'/g],
]);

/** The first token from an offset on, past any comments. */
function tokenAt(file: SourceFile, { pattern, nestsComments }: Lexicon, from: number): Token | undefined {
  pattern.lastIndex = from;
  for (let match = pattern.exec(file.text); match; match = pattern.exec(file.text)) {
    const { 0: text, index: start } = match;
    const mark = text === "/*" && nestsComments ? /\/\*|\*\//g : CLOSING_MARKS.get(text);
    if (mark) pattern.lastIndex = endOf(file, start, pattern.lastIndex, mark);
    const end = pattern.lastIndex;
    if (text !== "/*" && !text.startsWith("//")) return { text: detached(file.text.slice(start, end)), start, end };
  }
  return undefined;
}

/** The tokens from an offset on, to the end of the file or to one that `isLast`. */
export function tokenize(file: SourceFile, lexicon: Lexicon, from = 0, isLast?: (text: string) => boolean): Token[] {
  const tokens: Token[] = [];
  for (let token = tokenAt(file, lexicon, from); token; token = tokenAt(file, lexicon, token.end)) {
    if (tokens.push(token) > MAX_TOKENS) throw tooManyTokens(file, token.start);
    if (isLast?.(token.text)) break;
  }
  return tokens;
}

const tooManyTokens = (file: SourceFile, at: number): InvalidInput =>
  refusal(file, at, "the file holds more than the limit of 2,000,000 tokens", "split it");

/**
 * Parses each top-level statement of a schema by itself, unless `memory` has it. One ends at a `;` or a `}` in no
 * bracket. The next is not looked at until the caller has had this one, so `context` may depend on that.
 */
export function* statementsOf<Statement>(
  file: SourceFile,
  parse: (cursor: Cursor) => Statement,
  memory: Memory,
  context: () => string = () => "",
): Generator<Statement> {
  const parseAt = (start: number): Piece<{ statement: Statement; tokens: number }> => {
    let depth = 0;
    const tokens = tokenize(file, SCHEMA, start, (text) => {
      if (text.length === 1) depth += "([{".includes(text) ? 1 : ")]}".includes(text) ? -1 : 0;
      return depth === 0 && (text === ";" || text === "}");
    });
    const cursor = new Cursor(file, tokens);
    const value = { statement: parse(cursor), tokens: tokens.length };
    // One that only the file's end has ended would run on into what a later version adds.
    if (!/^[;}]$/.test(cursor.peek(-1))) cursor.fail("`;`");
    return memory.keep({ start, end: cursor.spanFrom(start).end, context: context(), value, spans: cursor.spans });
  };
  memory.startVersion(file.text);
  let total = 0;
  for (let first = tokenAt(file, SCHEMA, 0); first; ) {
    const { value, end }: ReturnType<typeof parseAt> = memory.take(first.start, context()) ?? parseAt(first.start);
    total += value.tokens;
    if (total > MAX_TOKENS) throw tooManyTokens(file, first.start);
    yield value.statement;
    first = tokenAt(file, SCHEMA, end);
  }
}

function endOf(file: SourceFile, start: number, inside: number, mark: RegExp): number {
  mark.lastIndex = inside;
  for (let depth = 1; depth > 0; ) {
    const [found] = mark.exec(file.text) ?? [];
    if (!found) throw refusal(file, start, "this comment or string is never closed; the file may be truncated");
    if (found[0] !== "\\") depth += found === "/*" ? 1 : -1;
  }
  return mark.lastIndex;
}

export function refusal(
  { path, text }: SourceFile,
  at: number,
  message: string,
  help = "correct it, or restore the file from Git",
): InvalidInput {
  return new InvalidInput({ path, line: lineAt(text, at), message, help });
}

export const isString = (text: string): boolean => /^["']/.test(text);

/** Walks a file's tokens. What does not fit the grammar is refused, as the language's compiler would refuse it. */
export class Cursor {
  /** All that `spanFrom` has given. */
  readonly spans: Span[] = [];
  private at = 0;
  private depth = 0;

  constructor(
    private readonly file: SourceFile,
    private readonly tokens: readonly Token[],
  ) {}

  /** Empty at the end of the file. */
  peek(ahead = 0): string {
    return this.tokens[this.at + ahead]?.text ?? "";
  }

  get start(): number {
    return (this.tokens[this.at] ?? this.tokens.at(-1))?.start ?? 0;
  }

  /** Up to the end of the last token that was taken. */
  spanFrom(start: number): Span {
    const span = { start, end: this.tokens[this.at - 1]?.end ?? start };
    this.spans.push(span);
    return span;
  }

  next(): string {
    return (this.tokens[this.at++] ?? this.fail("more")).text;
  }

  take(...texts: string[]): string | undefined {
    return texts.includes(this.peek()) ? this.next() : undefined;
  }

  expect(text: string): void {
    if (!this.take(text)) this.fail(`\`${text}\``);
  }

  /** Takes the `;` after a statement. */
  ended<T>(statement: T): T {
    this.expect(";");
    return statement;
  }

  word(): string {
    return /^\d*[a-z_]/i.test(this.peek()) ? this.next() : this.fail("a name");
  }

  /** `a.b.C` or `.a.C`. */
  dottedName(): string {
    const name = (this.take(".") ?? "") + this.word();
    return this.peek() === "." ? name + this.nested(() => this.dottedName()) : name;
  }

  /** A number with its sign, a name or a string. */
  literal(): string {
    const sign = this.take("-", "+") === "-" ? "-" : "";
    return sign + (/^([\d"']|\.\d)/.test(this.peek()) ? this.next() : this.dottedName());
  }

  /** Reads up to a closing mark, and takes that. A last separator is allowed. */
  until<T>(closer: string, read: () => T, separator?: string): T[] {
    return this.nested(() => {
      const found: T[] = [];
      while (!this.take(closer)) {
        if (!this.peek()) this.fail(`\`${closer}\``);
        found.push(read());
        if (separator && this.peek() !== closer) this.expect(separator);
      }
      return found;
    });
  }

  /** Takes one token, or brackets with all that is in them, and spells that in one way. */
  skip(): string {
    if (/^[)\]}]$/.test(this.peek())) this.fail("brackets that match");
    const text = this.next();
    const closer = text.length === 1 && CLOSERS[text];
    return closer ? text + this.until(closer, () => this.skip()).join(" ") + closer : text;
  }

  nested<T>(read: () => T): T {
    if (++this.depth > MAX_NESTING) throw tooDeep(this.file.path, lineAt(this.file.text, this.start), MAX_NESTING);
    const found = read();
    this.depth--;
    return found;
  }

  fail(wanted: string): never {
    const found = this.peek() ? `\`${snippet(this.peek())}\`` : "the end; the file may be truncated";
    throw refusal(this.file, this.start, `expected ${wanted}, and found ${found}`);
  }
}
