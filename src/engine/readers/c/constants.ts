// Constants that are declared or defined, and the functions from which they may be worked out.
import type { Declarator, Signature } from "./declarators.js";
import { onlyName } from "./enums.js";
import { cast } from "./expression.js";
import { fits, INT, type IntType } from "./integers.js";
import { expand } from "./macros.js";
import { type Found, idOf, isBuiltIn, isQualifier, type Meaning, onlyField, type Scope } from "./scope.js";
import { headOf, looksLikeMacro, spanOf, spell, type Token, withoutAttributes } from "./tokens.js";

/** Declares it, and gives its row if it may be a whole number. */
export function readConstant(declarator: Declarator, statement: Token[], scope: Scope): Found | undefined {
  const { name, base, value, isPointer, lengths } = declarator;
  if (!name || !value?.length || isPointer || lengths.length > 0) return undefined;
  // A macro before the type is an attribute, as in `API const int`.
  const words = base.filter(
    (token, at) => !isQualifier(token) && (at === base.length - 1 || !looksLikeMacro(token) || isBuiltIn(token)),
  );
  const isAuto = spell(words) === "auto";
  const type = isAuto ? {} : scope.typeOf(words);
  const isUnknown = isAuto || type.isUnknown || type.sameAs !== undefined;
  if (!type.int && !isUnknown) return undefined;
  let meaning: Meaning = scope.settle(value);
  // Even if it is no row, it hides an outer constant of its name.
  scope.declare(name.text, {});
  if (type.int && meaning.value) meaning = { value: cast(meaning.value, type.int) };
  else if (!type.int && !meaning.value && !mayBeNumber(value, scope)) return undefined;
  // A type that is not known may be too narrow for the value, or unsigned.
  else if (!isAuto && meaning.value && (meaning.value.number < 0n || !fits(meaning.value.number, INT)))
    meaning = { heldAs: `(${spell(words)})${meaning.value.number}` };
  // `Color(1, 2)` may make an object, whereas `(u32)'a' << 8` is a number.
  const isCall = !type.int && !meaning.value && /,|\w>?\(/.test(spell(value));
  if (!isCall) scope.declare(name.text, meaning);
  if (type.int?.bits === 1) return undefined;
  const id = name.expanded ? ({ kind: "implied" } as const) : ({ kind: "written", span: spanOf(value) } as const);
  const field = onlyField("value", spell(value));
  const sameAs = onlyName(value, scope.path);
  const unguarded = isCall ? "a constant that a call gives" : undefined;
  return { name: name.text, ...idOf(meaning), unguarded, sameAs, field, place: { span: spanOf(statement), id } };
}

/** The row of a `#define`, by the macro's name, if it may be a whole number. */
export function readDefine(name: string, scope: Scope): Found | undefined {
  const { world } = scope;
  const body = world.macro(name, 0)?.body ?? [];
  const use: Token = { kind: "word", text: name, start: 0, end: 0 };
  const tokens = expand([use], ({ text }) => world.macro(text, 0), world.effort);
  // `#define X X` only tells the preprocessor that there is an enumerator X.
  if (tokens.length === 0 || tokens[0]?.text === name || tokens.some(({ text }) => text[0] === '"')) return undefined;
  const meaning = scope.settle(tokens);
  if (!meaning.value && !mayBeNumber(tokens, scope)) return undefined;
  const span = spanOf(body);
  const place = { span: { start: 0, end: span.end }, id: { kind: "written", span } } as const;
  return { name, ...idOf(meaning), sameAs: onlyName(body, []), field: onlyField("value", spell(body)), place };
}

/** Whether what could not be evaluated looks like an expression of whole numbers, and not like a type or a statement. */
function mayBeNumber(tokens: readonly Token[], scope: Scope): boolean {
  const [first, last] = [tokens[0] as Token, tokens.at(-1) as Token];
  const isForeign = ({ kind, text }: Token, at: number): boolean =>
    /^([{};=.#]|->|\+\+|--|do|if|return|nullptr|NULL|float|double)$|^\w*"/.test(text) ||
    (kind === "number" && /\.|^\d+e|^0x.*p/i.test(text)) ||
    (kind !== "symbol" &&
      looksLikeMacro(tokens[at + 1]) &&
      !isQualifier(tokens[at] as Token) &&
      !isBuiltIn(tokens[at] as Token));
  const isPointer = /^\(+[\w ]+\*+\)/.test(spell(tokens.slice(0, 12)));
  if (isPointer || tokens.some(isForeign) || withoutAttributes(tokens).length < tokens.length) return false;
  if (isQualifier(first) || (isBuiltIn(first) && tokens[1]?.text !== "(") || /^[^\w$)']/.test(last.text)) return false;
  const isOperand = (token: Token): boolean =>
    token.kind === "number" ||
    token.kind === "quoted" ||
    token.text === "sizeof" ||
    /^_?[A-Z][A-Z\d_]+$/.test(token.text) ||
    scope.find(token.text)?.heldAs !== undefined;
  return tokens.some(isOperand);
}

/** Declares a `constexpr` function. It can be called if it returns an expression, after nothing but assertions. */
export function readFormula({ returns, name, parameters, after }: Signature, isTemplate: boolean, scope: Scope): void {
  const body = after.find((group) => headOf(group) === "{")?.slice(1, -1);
  if (!body || !returns.some(({ text }) => /^const(expr|eval)$/.test(text))) return;
  const start = body.findIndex(({ text }) => text === "return");
  const isPlain = start !== -1 && !body.some(({ text }) => /^(=|\+\+|--)$/.test(text)) && !isTemplate;
  const result = returns.filter(
    (token, at) => !isQualifier(token) && (at === returns.length - 1 || !looksLikeMacro(token)),
  );
  const arrow = after.findIndex((group) => headOf(group) === "->");
  const written = arrow === -1 ? result : after.slice(arrow + 1, -1).flat();
  const type = spell(written) === "auto" ? undefined : scope.type(written);
  const typed = parameters.map((own): [string, IntType | undefined] => [
    own.name?.text ?? "",
    own.isPointer ? undefined : scope.type(own.base),
  ]);
  const isTyped = (type || spell(written) === "auto") && typed.every(([, own]) => own);
  const formula = {
    parameters: typed as [string, IntType][],
    body: body.slice(start + 1, -1),
    returns: type,
    prefixes: scope.prefixes,
  };
  // Which of two overloads is called is not worked out.
  scope.declare(spell(name), isPlain && isTyped && !scope.has(spell(name)) ? { formula } : {});
}
