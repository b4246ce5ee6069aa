// A pattern such as `(?<id>\d+).*` matches `3` in `3 + 0x100`, and must not take that for the ID.
import type { Span } from "../layout.js";

const OPERATOR = String.raw`(?:<<|>>|\*\*|[-+*/%|&^?])`;
const GAP = String.raw`(?:[ \t]|/\*.*?\*/)*`;
const OPERAND_BEFORE = new RegExp(String.raw`(?:[\w.]+\)*[ \t]*${OPERATOR}[ \t(]*|[\w.~!-])*$`);
const REST_OF_WORD = /^\w*(?:[.']\d\w*)*/;
/** Neither a comment, nor a dash before some words of prose. */
const GOES_ON = new RegExp(
  String.raw`^(\)*)(?! - [A-Za-z]+ [A-Za-z])${GAP}(?!//|--|/\*)(${OPERATOR})${GAP}(?:[\w(~!'$-]|$)`,
);
const TOKEN = /\/\*.*?\*\/|\/\/|--|[ \t]+|\w+|./g;
/** Bounds the work on a line that holds a whole table. */
const REACH = { before: 100, after: 1000 };

/** The expression of which a number in a text is a part. It stays within `room`, which holds no other group. */
export function expressionAround(text: string, id: Span, room: Span, between: string): Span {
  const before = lastLine(text.slice(Math.max(room.start, id.start - REACH.before), id.start));
  const after = text.slice(id.end, Math.min(room.end, id.end + REACH.after)).split("\n", 1)[0] as string;
  const word = REST_OF_WORD.exec(after)?.[0] ?? "";
  const [, closers = "", operator] = GOES_ON.exec(after.slice(word.length)) ?? [];
  // In `| add | 1 | note |`, what stands between the name and the ID is a separator.
  const isOperator = (sign: string): boolean => between.trim().replace(/[`"'\s]/g, "") !== sign;
  // Brackets that stand apart belong to the value, and those of `Add(3)` do not.
  const opened = /\s(\(+)$/.exec(before)?.[1]?.length ?? 0;
  const goesOn = operator !== undefined && isOperator(operator) && closers.length <= opened;
  const head = OPERAND_BEFORE.exec(before)?.[0] || (goesOn ? "(".repeat(opened) : "");
  const depth = head.split("(").length - head.split(")").length;
  return {
    start: id.start - head.length,
    end: id.end + (goesOn || depth > 0 ? lengthOfRest(after, depth) : word.length),
  };
}

function lastLine(text: string): string {
  return text.slice(text.lastIndexOf("\n") + 1);
}

/** Up to a separator, a comment, a bracket that it did not open, or a second word in a row. */
function lengthOfRest(text: string, open: number): number {
  let [depth, end, wasWord] = [open, 0, true];
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if (/^(\s|\/\*)/.test(token)) continue;
    const isWord = /^\w/.test(token);
    if ("([{".includes(token)) depth++;
    else if (")]}".includes(token) && --depth < 0) break;
    else if (/^(\/\/|--|#)$/.test(token)) break;
    else if (depth === 0 && (/^[,;"]/.test(token) || (isWord && wasWord && index > end))) break;
    [end, wasWord] = [index + token.length, isWord];
  }
  return end;
}
