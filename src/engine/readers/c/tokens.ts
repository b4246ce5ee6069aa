import type { Span } from "../layout.js";

export interface Token extends Span {
  kind: "word" | "number" | "quoted" | "symbol";
  text: string;
  startsLine?: boolean;
  /** It came from a macro, and has the span of the macro's use. */
  expanded?: boolean;
  /** It named a macro within that macro's own expansion, and so is never expanded. */
  isInert?: boolean;
}

// The repetitions are bounded, since each takes room on the matcher's stack.
export const COMMENT = String.raw`//[^\n]*(?:(?<=\\)\n[^\n]*){0,9999}|/\*[^]*?(?:\*/|$)`;
const quotedBy = (mark: string): string => String.raw`${mark}[^${mark}\\\n]*(?:\\[^][^${mark}\\\n]*){0,99999}${mark}?`;
/** One that is not closed ends with its line. The mark in `1'000` opens none. */
export const QUOTED = String.raw`"(?<=R")(?<mark>\w{0,16})\([^]*?(?:\)\k<mark>"|$)|${quotedBy('"')}|(?=')(?<!\b\d[\w']{0,80})${quotedBy("'")}`;
/** An `#include` that could not be followed is one word. */
const WORD = String.raw`[A-Za-z_$\xa1-\uffff][\w$\xa1-\uffff]*|#include ["<].*`;
const NUMBER = String.raw`\.?\d(?:[eEpP][+-]|[\w.]|'(?=\w)){0,200}`;
const SYMBOL = String.raw`::|<<|>>|[<>=!]=|&&|\|\||\+\+|--|->|##|\.\.\.|[^]`;
const LEXEME = new RegExp(
  String.raw`(\s+|\\\n|${COMMENT})|(${NUMBER})|((?:u8|[uUL])?R?(?:${QUOTED}))|(${WORD})|${SYMBOL}`,
  "y",
);
/** Most of a header is these, and a pattern with no groups is several times quicker. */
const PLAIN = /[ \t\n]+|(?:[A-Za-z_]\w*|\d\w{0,99})(?=[ \n,;()])|[;,*(){}[\]]|=(?!=)/y;

export function tokenize(text: string): Token[] {
  const tokens: Token[] = [];
  let startsLine = true;
  for (let start = 0, end = 0; start < text.length; start = end) {
    PLAIN.lastIndex = LEXEME.lastIndex = start;
    const isPlain = PLAIN.test(text);
    const kind = isPlain ? kindOfPlain(text[start] as string) : kindOfMatch(LEXEME.exec(text) as RegExpExecArray);
    end = isPlain ? PLAIN.lastIndex : LEXEME.lastIndex;
    const own = text.slice(start, end);
    if (kind) tokens.push({ kind, text: own, start, end, startsLine, expanded: false, isInert: false });
    startsLine = !kind && (startsLine || own.includes("\n"));
  }
  return tokens;
}

/** Blanks and comments are of no kind. */
function kindOfMatch(match: RegExpExecArray): Token["kind"] | undefined {
  if (match[1]) return undefined;
  return match[5] ? "word" : match[2] ? "number" : match[3] ? "quoted" : "symbol";
}

function kindOfPlain(first: string): Token["kind"] | undefined {
  if (first <= " ") return undefined;
  return ";,*(){}[]=".includes(first) ? "symbol" : first <= "9" ? "number" : "word";
}

/** +1 for a token that opens a bracket, and -1 for one that closes it. */
export function nesting({ text }: Token): number {
  if (text === "(" || text === "[" || text === "{") return 1;
  return text === ")" || text === "]" || text === "}" ? -1 : 0;
}

/** The index of the bracket that closes the one at `open`, which may be a `<`; the length, if none does. */
export function closerOf(tokens: readonly Token[], open: number): number {
  const isAngle = tokens[open]?.text === "<";
  for (let at = open, depth = 0, angles = 0; at < tokens.length; at++) {
    const token = tokens[at] as Token;
    depth += nesting(token);
    if (isAngle && depth === 0 && token.text === "<") angles++;
    else if (isAngle && depth === 0 && /^>>?$/.test(token.text)) angles -= token.text.length;
    if (depth <= 0 && angles <= 0) return at;
  }
  return tokens.length;
}

/** Cuts at each comma that is in no bracket. */
export function splitAtCommas(tokens: readonly Token[]): Token[][] {
  const parts: Token[][] = [[]];
  let depth = 0;
  for (const token of tokens) {
    depth += nesting(token);
    if (depth === 0 && token.text === ",") parts.push([]);
    else parts.at(-1)?.push(token);
  }
  return parts;
}

/** A token, or brackets with all that is in them. */
export type Group = [Token, ...Token[]];

/** The tokens of one level. A template's arguments are a group too, unless they may be a comparison in a value. */
export function groupsOf(tokens: readonly Token[]): Group[] {
  const groups: Group[] = [];
  let isValue = false;
  for (let at = 0; at < tokens.length; at++) {
    const start = at;
    const token = tokens[at] as Token;
    isValue ||= token.text === "=" || token.text === "operator";
    if (nesting(token) > 0 || (token.text === "<" && !isValue)) at = closerOf(tokens, at);
    groups.push(at === start ? [token] : (tokens.slice(start, at + 1) as Group));
  }
  return groups;
}

/** The text that a group starts with. */
export const headOf = (group: Group | undefined): string => (group ? group[0].text : "");

/** The tokens of some groups. `flat` takes ten times as long. */
export const ungrouped = (groups: readonly (readonly Token[])[]): Token[] => {
  const tokens: Token[] = [];
  for (let at = 0; at < groups.length; at++) for (const token of groups[at] as Group) tokens.push(token);
  return tokens;
};

/** The words that are macros by custom: those in capitals, and the compiler's own. */
export function looksLikeMacro(token: Token | undefined): boolean {
  return token?.kind === "word" && /^(__\w+|_*[A-Z][A-Z\d_]{2,})$/.test(token.text);
}

/** A macro that is not known, and whose name says that it stands for an attribute. */
export function looksLikeAttribute(token: Token | undefined): boolean {
  const words = /deprecated|availab|attr|unused|obsolete|visib|nodiscard|packed|align|guarded_by|counted_by/i;
  return looksLikeMacro(token) && words.test(token?.text ?? "");
}

const ATTRIBUTE = /^(__attribute__|__attribute|__declspec|alignas|_Alignas|_Pragma|__pragma|asm|__asm__)$/;

/** `dropped` gets the attributes. */
export function withoutAttributes(tokens: readonly Token[], dropped: Token[][] = []): Token[] {
  const kept: Token[] = [];
  for (let at = 0; at < tokens.length; at++) {
    const start = at;
    const token = tokens[at] as Token;
    const next = tokens[at + 1]?.text;
    if (token.text === "[" && next === "[") at = closerOf(tokens, at);
    else if (next === "(" && ATTRIBUTE.test(token.text)) at = closerOf(tokens, at + 1);
    if (at === start) kept.push(token);
    else dropped.push(tokens.slice(start, at + 1));
  }
  return kept;
}

export function spanOf(tokens: readonly Token[]): Span {
  return { start: tokens[0]?.start ?? 0, end: tokens.at(-1)?.end ?? 0 };
}

/** One spelling, whatever the spaces and comments between the tokens. */
export function spell(tokens: readonly Pick<Token, "kind" | "text">[]): string {
  if (tokens.length === 1) return (tokens[0] as Token).text;
  const isWordLike = (at: number): boolean => at >= 0 && tokens[at]?.kind !== "symbol";
  return tokens.map(({ text }, at) => (isWordLike(at) && isWordLike(at - 1) ? ` ${text}` : text)).join("");
}
