// What can be told of C without making tokens of it, which is too slow for the whole of each version.
import { detached } from "../../../core/memo.js";
import { COMMENT, QUOTED } from "./tokens.js";

const BLANKS = new RegExp(String.raw`(?:\s+|\\\n|${COMMENT}){0,999}`, "y");
const COMMENT_OR_QUOTED = new RegExp(`${COMMENT}|${QUOTED}`, "y");
const COMMENTS_OR_QUOTED = new RegExp(COMMENT_OR_QUOTED, "g");
const STATEMENT_MARKS = /[{};#"'/]/g;
const LINE_MARKS = /[\n"'/]/g;
const CALL_MARKS = /[()#"'/]/g;

export class Cursor {
  at = 0;
  /** Where a comment starts that runs to the end of the text. */
  openComment: number | undefined;

  constructor(readonly text: string) {}

  isDone(): boolean {
    return this.at >= this.text.length;
  }

  isAtDirective(): boolean {
    return this.text[this.at] === "#";
  }

  skipBlanks(): void {
    for (let start = -1; start !== this.at; ) {
      start = this.at;
      this.pass(BLANKS);
    }
  }

  /** Passes the next of some marks that is in no comment or string, and gives it. It stops before a directive. */
  nextMark(marks = STATEMENT_MARKS): string | undefined {
    for (marks.lastIndex = this.at; marks.test(this.text); marks.lastIndex = this.at) {
      this.at = marks.lastIndex - 1;
      const mark = this.text[this.at] as string;
      if (mark === "#" && this.startsLine()) return undefined;
      if (mark !== "/" && mark !== '"' && mark !== "'" && mark !== "#") {
        this.at++;
        return mark;
      }
      if (!this.pass(COMMENT_OR_QUOTED)) this.at++;
    }
    this.at = this.text.length;
    return undefined;
  }

  takeDirective(): string {
    const start = this.at;
    let mark = this.nextMark(LINE_MARKS);
    while (mark && this.text[this.at - 2] === "\\") mark = this.nextMark(LINE_MARKS);
    if (mark) this.at--;
    return this.text.slice(start, this.at);
  }

  /** Passes what a sticky pattern matches here. */
  pass(pattern: RegExp): boolean {
    const { text, at: start } = this;
    pattern.lastIndex = start;
    if (!pattern.test(text)) return false;
    this.at = pattern.lastIndex;
    if (this.isDone()) {
      const last = [...text.slice(start).matchAll(COMMENTS_OR_QUOTED)].at(-1);
      if (last?.[0].startsWith("/*") && !last[0].slice(2).endsWith("*/")) this.openComment = start + last.index;
    }
    return true;
  }

  private startsLine(): boolean {
    let before = this.at - 1;
    while (this.text[before] === " " || this.text[before] === "\t") before--;
    return this.text[before] === "\n" || this.text.endsWith("*/", before + 1);
  }
}

const CALLEE = /(?!(?:__attribute__|__declspec|alignas|decltype)\b)[A-Za-z_]\w*[ \t]*\(/y;
const LONE_MACRO = /[A-Z_][A-Z\d_]+(?=[ \t]*(?:\n|\/[/*]))/y;
const END_OF_USE = /[ \t]*(?:[;,]|(?=\n|\/[/*]|$|[A-Z_][A-Z\d_]*\())/y;

/** Passes a statement that is only `NAME(...)`, or a line that is only `NAME`, if one stands here. */
export function isMacroUse(cursor: Cursor): boolean {
  const start = cursor.at;
  let depth = cursor.pass(CALLEE) ? 1 : 0;
  const isNamed = depth > 0 || cursor.pass(LONE_MACRO);
  for (let mark: string | undefined = ""; depth > 0 && mark !== undefined; ) {
    mark = cursor.nextMark(CALL_MARKS);
    if (mark) depth += mark === "(" ? 1 : -1;
  }
  // A bracket that is never closed must not be searched for again from each later statement.
  if (depth > 0 && cursor.at - start > 2000) return true;
  const isUse = isNamed && depth === 0 && cursor.pass(END_OF_USE);
  const end = cursor.at;
  if (isUse) cursor.skipBlanks();
  const isHead = /[{:(=]/.test(cursor.text[cursor.at] ?? "");
  cursor.at = isUse && !isHead ? end : start;
  return cursor.at > start;
}

/** Most of a header is prototypes and functions, which hold no table. */
export function mayDeclare(statement: string, isFunction: boolean): boolean {
  if (isFunction) return /const(expr|eval)/i.test(statement);
  return !statement.includes("(") || /[{=]|typedef|constexpr|^[\w\s:]*\bconst [\w\s:]+\(\d/.test(statement);
}

export function withoutComments(text: string): string {
  return text.replace(COMMENTS_OR_QUOTED, (found) => (found[0] === "/" ? " " : found));
}

/** What a `{` after some text adds to the namespace: `a::b::`, or nothing for `extern "C"`. Else `undefined`. */
export function scopeOpenedBy(head: string): string | undefined {
  if (!head.includes("namespace") && !head.includes("extern")) return undefined;
  const opener = /\bextern\s*"C(?:\+\+)?"\s*$|(\binline\s+)?\bnamespace\b\s*(?:\[\[[^\]]*\]\]\s*)?([\w:]*)[^;{}=]*$/;
  const [found, isInline, name] = opener.exec(withoutComments(head)) ?? [];
  if (found === undefined || (!name && /^namespace\s*[,)]/.test(found))) return undefined;
  return name && !isInline ? detached(`${name}::`) : "";
}
