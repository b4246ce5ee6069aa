// Takes a declaration apart, as `int a, *b[2]`, without knowing which words are types.
import { isBuiltIn, isQualifier } from "./scope.js";
import { type Group, groupsOf, looksLikeAttribute, looksLikeMacro, type Token, withoutAttributes } from "./tokens.js";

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

const textAt = (groups: readonly Group[], at: number): string => groups[at]?.[0].text ?? "";
const inside = (group: readonly Token[]): Token[] => group.slice(1, -1);

/** `undefined` unless the tokens, which have no attributes, declare a function. */
export function signatureOf(tokens: readonly Token[]): Signature | undefined {
  const groups = groupsOf(tokens);
  const operator = groups.findIndex(([{ text }]) => text === "operator");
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
    const parameters = partsOf(groupsOf(inside(groups[at] as Group))).map((part) => declaratorOf(part, []));
    const [returns, name] = [groups.slice(0, start).flat(), groups.slice(start, at).flat()];
    return { returns, name, parameters: parameters.filter(({ type }) => type.length > 0), after: groups.slice(at + 1) };
  }
  return undefined;
}

/** `shared` is the type, if it does not stand in the tokens. */
export function declaratorsOf(tokens: readonly Token[], shared: Token[] = []): Declarator[] {
  const declarators: Declarator[] = [];
  for (const part of partsOf(groupsOf(tokens))) {
    const attributes: Token[][] = [];
    const own = groupsOf(withoutAttributes(part.flat(), attributes));
    declarators.push(declaratorOf([...groupsOf(declarators[0]?.base ?? shared), ...own], attributes));
  }
  return declarators;
}

/** The comma in `= pair<int, int>()` ends no declarator. */
function partsOf(groups: readonly Group[]): Group[][] {
  const parts: Group[][] = [[]];
  const lastAngle = groups.findLastIndex(([{ text }]) => text === ">" || text === ">>");
  let angles = 0;
  for (const [at, group] of groups.entries()) {
    const { text } = group[0];
    if (text === "<" && group.length === 1 && at < lastAngle) angles++;
    else if (text === ">" || text === ">>") angles = Math.max(0, angles - text.length);
    if (text === "," && angles === 0) parts.push([]);
    else parts.at(-1)?.push(group);
  }
  return parts;
}

function declaratorOf(part: readonly Group[], attributes: Token[][]): Declarator {
  const groups: Group[] = [];
  let value: Token[] | undefined;
  for (let at = 0; at < part.length && !value; at++) {
    const group = part[at] as Group;
    if (group[0].text === "=") value = part.slice(at + 1).flat();
    else if (group[0].text === "{") value = inside(group);
    else if (isAttribute(part, at))
      attributes.push([...group, ...(textAt(part, at + 1) === "(" ? (part[++at] ?? []) : [])]);
    else groups.push(group);
  }
  const colon = groups.findIndex(([{ text }]) => text === ":");
  const own = colon === -1 ? groups : groups.slice(0, colon);
  const pointer = own.findIndex((_, at) => pointerName(own, at));
  const last = own.findLastIndex(([{ text }]) => text !== "[");
  const name = pointer !== -1 ? pointerName(own, pointer) : isName(own, last) ? own[last]?.[0] : undefined;
  const endOfBase = own.findIndex(
    ([token], at) => token === name || at === pointer || /^(\*|&&?|\[)$/.test(token.text),
  );
  const arrays = (pointer === -1 ? own : groupsOf(inside(own[pointer] as Group))).filter(([{ text }]) => text === "[");
  return {
    name,
    type: groups.flat().filter((token) => token !== name),
    base: (endOfBase === -1 ? own : own.slice(0, endOfBase)).flat(),
    isPointer: pointer !== -1 || own.some(([{ text }]) => /^(\*|&&?)$/.test(text)),
    lengths: arrays.map(inside),
    width: colon === -1 ? undefined : groups.slice(colon + 1).flat(),
    value: value?.[0]?.text === "{" ? inside(value) : value,
    attributes,
  };
}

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
  if (token?.kind !== "word" || textAt(groups, at - 1) === "::" || /^(const|volatile)$/.test(token.text)) return false;
  const isKeyword = /^((un)?signed|char|short|int|long|float|double)$/.test(token.text);
  return !isKeyword && groups.slice(Math.max(0, at - 8), at).some(([before]) => !isQualifier(before));
}

/** Whether a word is a macro after the name, as in `int a __aligned(8)`, or else before the type. */
function isAttribute(groups: readonly Group[], at: number): boolean {
  const [token, before] = [groups[at]?.[0], groups[at - 1]?.[0]];
  if (!looksLikeMacro(token)) return false;
  const isCall = textAt(groups, at + 1) === "(";
  if (looksLikeAttribute(token) && isCall && (at === 0 || groups[at + 2]?.[0].kind === "word")) return true;
  if (before?.text === "[" || (before?.text === "(" && at > 2 && textAt(groups, at - 2) === "(")) return true;
  if (!before || !isName(groups, at - 1) || isBuiltIn(before) || before.text.endsWith("_t")) return false;
  const isTyped = groups
    .slice(Math.max(0, at - 9), at - 1)
    .some(([word]) => isBuiltIn(word) || !(isQualifier(word) || looksLikeMacro(word)));
  return looksLikeAttribute(token) ? isTyped || !looksLikeMacro(before) : isTyped && !looksLikeMacro(before);
}
