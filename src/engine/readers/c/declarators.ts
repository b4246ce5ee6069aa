// Takes a declaration apart, as `int a, *b[2]`, without knowing which words are types.
import { isBuiltIn, isQualifier } from "./scope.js";
import {
  type Group,
  groupsOf,
  headOf,
  looksLikeAttribute,
  looksLikeMacro,
  spell,
  type Token,
  ungrouped,
  withoutAttributes,
} from "./tokens.js";

export interface Declarator {
  /** A bit-field or a parameter may have none. */
  name?: Token;
  /** All of it but its name, its attributes and its value. */
  type: Token[];
  /** The type that its `*` and `[]` apply to. */
  base: Token[];
  isPointer: boolean;
  lengths: Token[][];
  width?: Token[];
  value?: Token[];
  attributes: Token[][];
}

/** A function's head, or a constructor's. */
export interface Signature {
  returns: Token[];
  name: Token[];
  parameters: Declarator[];
  /** What follows its parameters, with its body. */
  after: Group[];
}

/** What may stand before brackets in a type. */
const TYPE_OPERATOR = /^(decltype|typeof|__typeof__|__typeof|_Atomic|_BitInt|explicit)$/;
const KEYWORD = /^(const|volatile|(un)?signed|char|short|int|long|float|double)$/;
const SYNONYM =
  /\bunsigned\b(?! (?:char|short|int|long|__int128))|(?<=\b(?:short|long)) int\b|\bsigned (?=int|short|long)|\bstd::(?=\w+_t\b)/g;

const textAt = (groups: readonly Group[], at: number): string => headOf(groups[at]);
const inside = (group: readonly Token[]): Token[] => group.slice(1, -1);

/** `undefined` unless the tokens, which have no attributes, declare a function. */
export function signatureOf(tokens: readonly Token[]): Signature | undefined {
  if (!tokens.some(({ text }) => text === "(")) return undefined;
  const groups = groupsOf(tokens);
  const operator = groups.findIndex((group) => headOf(group) === "operator");
  for (let at = 1; at < groups.length; at++) {
    const isOperator = operator !== -1 && at > operator;
    if (!isOperator && /^[=:{]$/.test(textAt(groups, at))) return undefined;
    if (textAt(groups, at) !== "(" || (isOperator && at === operator + 1)) continue;
    if (!isOperator && pointerName(groups, at)) return undefined;
    const isMacroType =
      at === 1 &&
      looksLikeMacro(tokens[0]) &&
      /^[\w*]/.test(textAt(groups, 2)) &&
      !/^(const|noexcept)$/.test(textAt(groups, 2));
    const isType = TYPE_OPERATOR.test(textAt(groups, at - 1)) || isMacroType;
    if (!isOperator && (isType || isAttribute(groups, at - 1))) continue;
    const start = isOperator ? operator : at - (textAt(groups, at - 2) === "~" ? 2 : 1);
    const parameters = partsOf(inside(groups[at] as Group)).map((part) => declaratorOf(groupsOf(part), []));
    const [returns, name] = [ungrouped(groups.slice(0, start)), ungrouped(groups.slice(start, at))];
    return { returns, name, parameters: parameters.filter(({ type }) => type.length > 0), after: groups.slice(at + 1) };
  }
  return undefined;
}

/** One spelling for a type, with `unsigned int` for `unsigned`, and with no names for a function's parameters. */
export function spellType(type: readonly Token[]): string {
  const [pointer, last] = type.at(-1)?.text === ")" ? groupsOf(type).slice(-2) : [];
  if (!last || headOf(pointer) !== "(")
    return spell(type).replace(SYNONYM, (found) => (found === "unsigned" ? "unsigned int" : ""));
  const parameters = partsOf(inside(last)).map((part) => spellType(declaratorOf(groupsOf(part), []).type));
  return `${spellType(type.slice(0, -last.length))}(${parameters.join(",")})`;
}

/** `shared` is the type, if it does not stand in the tokens. */
export function declaratorsOf(tokens: readonly Token[], shared: Token[] = []): Declarator[] {
  const declarators: Declarator[] = [];
  for (const part of partsOf(tokens)) {
    const attributes: Token[][] = [];
    const own = groupsOf(withoutAttributes(part, attributes));
    declarators.push(declaratorOf(groupsOf(declarators[0]?.base ?? shared).concat(own), attributes));
  }
  return declarators;
}

/** The comma in `= pair<int, int>()` ends no declarator. */
function partsOf(tokens: readonly Token[]): (readonly Token[])[] {
  if (!tokens.some(({ text }) => text === ",")) return [tokens];
  const groups = groupsOf(tokens);
  const parts: Group[][] = [[]];
  const lastAngle = groups.findLastIndex((group) => headOf(group) === ">" || headOf(group) === ">>");
  let angles = 0;
  groups.forEach((group, at) => {
    const text = headOf(group);
    if (text === "<" && group.length === 1 && at < lastAngle) angles++;
    else if (text === ">" || text === ">>") angles = Math.max(0, angles - text.length);
    if (text === "," && angles === 0) parts.push([]);
    else parts.at(-1)?.push(group);
  });
  return parts.map(ungrouped);
}

function declaratorOf(part: readonly Group[], attributes: Token[][]): Declarator {
  const groups: Group[] = [];
  let value: Token[] | undefined;
  for (let at = 0; at < part.length && !value; at++) {
    const group = part[at] as Group;
    if (headOf(group) === "=") value = ungrouped(part.slice(at + 1));
    else if (headOf(group) === "{") value = inside(group);
    else if (isAttribute(part, at))
      attributes.push([...group, ...(textAt(part, at + 1) === "(" ? (part[++at] ?? []) : [])]);
    else groups.push(group);
  }
  const colon = groups.map(headOf).indexOf(":");
  const own = colon === -1 ? groups : groups.slice(0, colon);
  const heads = own.map(headOf);
  const pointer = heads.includes("(") ? own.findIndex((_, at) => pointerName(own, at)) : -1;
  const last = heads.findLastIndex((text) => text !== "[");
  const name = pointer !== -1 ? pointerName(own, pointer) : isName(own, last) ? own[last]?.[0] : undefined;
  const endOfBase = heads.findIndex(
    (text, at) => own[at]?.[0] === name || at === pointer || text === "[" || pointsOrRefers(text),
  );
  const withLengths = pointer === -1 ? own : groupsOf(inside(own[pointer] as Group));
  return {
    name,
    type: ungrouped(groups).filter((token) => token !== name),
    base: ungrouped(endOfBase === -1 ? own : own.slice(0, endOfBase)),
    isPointer: pointer !== -1 || heads.some(pointsOrRefers),
    lengths: withLengths.filter((group) => headOf(group) === "[").map(inside),
    width: colon === -1 ? undefined : ungrouped(groups.slice(colon + 1)),
    value: value?.[0]?.text === "{" ? inside(value) : value,
    attributes,
  };
}

const pointsOrRefers = (text: string): boolean => text === "*" || text === "&" || text === "&&";

/** The name in `(*name)`, when parameters or a length follow. */
function pointerName(groups: readonly Group[], at: number): Token | undefined {
  const group = groups[at] as Group;
  if (group[0].text !== "(" || !/^[([]$/.test(textAt(groups, at + 1))) return undefined;
  const star = group.findIndex(({ text }) => /^[*&^]$/.test(text));
  const isLast = (index: number): boolean => /^[)[]$/.test(group[index + 1]?.text ?? "");
  return star === -1 ? undefined : group.find(({ kind }, index) => index > star && kind === "word" && isLast(index));
}

/** Whether a word is the declared name: it is no keyword, and a type stands before it. */
function isName(groups: readonly Group[], at: number): boolean {
  const token = groups[at]?.[0];
  if (token?.kind !== "word" || textAt(groups, at - 1) === "::" || KEYWORD.test(token.text)) return false;
  return groups.slice(Math.max(0, at - 8), at).some((before) => !isQualifier(before[0]));
}

/** Whether a word is a macro after the name, as in `int a __aligned(8)`, or else before the type. */
function isAttribute(groups: readonly Group[], at: number): boolean {
  const token = groups[at]?.[0];
  if (!looksLikeMacro(token)) return false;
  const before = groups[at - 1]?.[0];
  const isCall = textAt(groups, at + 1) === "(";
  if (looksLikeAttribute(token) && isCall && (at === 0 || groups[at + 2]?.[0].kind === "word")) return true;
  if (before?.text === "[" || (before?.text === "(" && at > 2 && textAt(groups, at - 2) === "(")) return true;
  if (!before || !isName(groups, at - 1) || isBuiltIn(before) || before.text.endsWith("_t")) return false;
  const isTyped = groups
    .slice(Math.max(0, at - 9), at - 1)
    .map((group) => group[0])
    .some((word) => isBuiltIn(word) || !(isQualifier(word) || looksLikeMacro(word)));
  return looksLikeAttribute(token) ? isTyped || !looksLikeMacro(before) : isTyped && !looksLikeMacro(before);
}
