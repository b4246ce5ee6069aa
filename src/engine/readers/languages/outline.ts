// A file is cut into statements by its brackets alone, and a grammar sees only the values in its tables. So syntax that
// is newer than the grammar can neither hide a table nor cut one short.
import { InvalidInput } from "../../../core/errors.js";
import { MAX_NESTING, tooDeep } from "../../../core/structure-limits.js";
import { lineAt } from "../../../core/text.js";

export interface Lexicon {
  /** Finds each bracket, `comment` and `string`, and whatever else is `open`: a start with no end, unless `endOf` finds one. */
  tokens: RegExp;
  /** For what nests, as Rust's comments do. */
  endOf?(text: string, start: number): number | undefined;
}

interface File {
  path: string;
  text: string;
  /** The text with spaces for its comments, and `"___"` for its strings. */
  code: string;
  /** Where each bracket closes, by where it opens. */
  closers: ReadonlyMap<number, number>;
}

export type Parts = Record<string, Piece | undefined>;

export const NAME = String.raw`[\w$\x80-\uffff]+`;

/** A pattern for `Piece.match`, in which `NAME` stands for an identifier. */
export const shape = (...parts: RegExp[]): RegExp =>
  new RegExp(parts.map(({ source }) => source.replaceAll("NAME", () => NAME)).join(""), "ds");

export const tokensOf = (kinds: Record<"comment" | "string" | "open", RegExp[]>): RegExp => {
  const groups = Object.entries(kinds).map(([kind, all]) => `(?<${kind}>${all.map(({ source }) => source).join("|")})`);
  return new RegExp([...groups, /[()[\]{}]/.source].join("|"), "g");
};

/** The whole of a file. One whose brackets or quotes do not close is refused. `plain` has the same offsets as `text`. */
export function outline(text: string, path: string, { tokens, endOf }: Lexicon, plain = text): Piece {
  const closers = new Map<number, number>();
  const open: number[] = [];
  let [code, at] = ["", 0];
  for (;;) {
    tokens.lastIndex = at;
    const { 0: token, index: start, groups = {} } = tokens.exec(plain) ?? { 0: "", index: text.length };
    code += plain.slice(at, start);
    if (!token) break;
    const end = groups.open ? endOf?.(plain, start) : start + token.length;
    if (end === undefined) throw malformed({ text, path }, start, `this ${token} is never closed`);
    at = end;
    if (groups.comment || groups.open === "/*") code += blank(text.slice(start, end));
    else if (groups.string || groups.open) code += `"${"_".repeat(Math.max(end - start - 2, 0))}"`.slice(start - end);
    else {
      code += token;
      if ("([{".includes(token)) open.push(start);
      else if (text[open.at(-1) ?? -1] === "([{"[")]}".indexOf(token)]) closers.set(open.pop() as number, start);
      else throw malformed({ text, path }, start, `this ${token} closes nothing`);
    }
  }
  for (const start of open) throw malformed({ text, path }, start, `this ${text[start]} is never closed`);
  return new Piece({ path, text, code, closers }, 0, text.length);
}

/** A backslash joins two lines. A comment does not. */
function blank(comment: string): string {
  return comment[0] === "\\" ? "  " : comment.replace(/[^\n]+/g, (line) => " ".repeat(line.length));
}

function malformed({ text, path }: Pick<File, "text" | "path">, at: number, message: string): InvalidInput {
  return new InvalidInput({ path, line: lineAt(text, at), message, help: "correct it, or restore the file from Git" });
}

/** A stretch of a file in which every bracket closes. */
export class Piece {
  constructor(
    readonly file: File,
    readonly start: number,
    readonly end: number,
    private knownFlat?: string,
  ) {}

  get text(): string {
    return this.file.text.slice(this.start, this.end);
  }

  get code(): string {
    return this.file.code.slice(this.start, this.end);
  }

  /** Its code with nothing in its brackets: `f(a, b), c` is `f(    ), c`. */
  get flat(): string {
    if (this.knownFlat !== undefined) return this.knownFlat;
    const [code, opener] = [this.code, /[([{]/g];
    let flat = "";
    while (opener.test(code)) {
      const close = (this.file.closers.get(this.start + opener.lastIndex - 1) as number) - this.start;
      flat += code.slice(flat.length, opener.lastIndex) + " ".repeat(close - opener.lastIndex);
      opener.lastIndex = close;
    }
    this.knownFlat = flat + code.slice(flat.length);
    return this.knownFlat;
  }

  /** Its text in one spelling, whatever its layout, comments, quotes and trailing commas. */
  get spelt(): string {
    const { text } = this;
    const strings = [...this.code.matchAll(/"_*"/g)].map(({ 0: { length }, index }) =>
      text.slice(index, index + length).replace(/^'([^'"]*)'$/, '"$1"'),
    );
    let next = 0;
    return tidy(this.code).replace(/"_*"/g, () => strings[next++] as string);
  }

  /** A part of it, by offsets from its start, without the space around. */
  slice(from: number, to = this.end - this.start): Piece {
    const flat = this.flat.slice(from, to).trimEnd();
    const start = this.start + from + flat.length - flat.trimStart().length;
    return new Piece(this.file, start, this.start + from + flat.length, flat.trimStart());
  }

  /** Cuts it outside its brackets, and drops the empty parts. */
  split(separator = /,/g): Piece[] {
    const parts: Piece[] = [];
    let from = 0;
    for (const { 0: cut, index } of this.flat.matchAll(separator)) {
      parts.push(this.slice(from, index));
      from = index + cut.length;
    }
    return [...parts, this.slice(from)].filter(({ start, end }) => start < end);
  }

  /** The named groups of a `shape` in its flat code. */
  match(pattern: RegExp): Parts | undefined {
    const groups = pattern.exec(this.flat)?.indices?.groups;
    return groups && Object.fromEntries(Object.entries(groups).map(([name, at]) => [name, at && this.slice(...at)]));
  }

  /** What each of its outermost brackets of one kind holds. */
  insides(opener = /[([{]/g): Piece[] {
    return [...this.flat.matchAll(opener)].map(({ index }) => {
      const at = this.start + index;
      return new Piece(this.file, at + 1, this.file.closers.get(at) as number).slice(0);
    });
  }

  /** What its last brackets hold. */
  get inside(): Piece {
    return this.insides().at(-1) ?? this.slice(0, 0);
  }

  malformed(message: string): InvalidInput {
    return malformed(this.file, this.start, message);
  }

  /** The depth of the scope that it opens. */
  deeper(depth: number): number {
    if (depth >= MAX_NESTING) throw tooDeep(this.file.path, lineAt(this.file.text, this.start), MAX_NESTING);
    return depth + 1;
  }
}

export function tidy(code: string): string {
  return code
    .replace(/\s+/g, " ")
    .replace(/(?<!\w) | (?!\w)/g, "")
    .replace(/,(?=[)\]}>])/g, "")
    .replace(/(?<=[\w)\]"])([-+*/%|&^]+|<<)/g, " $1 ");
}
