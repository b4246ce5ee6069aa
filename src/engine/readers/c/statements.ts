// Cuts tokens into statements, and tells the definition of a type from what only names one.
import {
  closerOf,
  type Group,
  groupsOf,
  headOf,
  looksLikeAttribute,
  looksLikeMacro,
  nesting,
  spell,
  type Token,
  ungrouped,
  withoutAttributes,
} from "./tokens.js";

/** From `struct` or `enum` to the `{`. */
export interface TypeHead {
  keyword: string;
  tag?: string;
  /** What stands before the keyword, such as `typedef` or `const`. */
  before: Token[];
  /** What follows the colon: base classes, or an enum's underlying type. */
  bases: Token[];
  isScoped: boolean;
  /** As in `struct Traits<int>`. */
  isSpecialization: boolean;
  /** What its attributes say of its packing and its alignment. */
  packing?: string;
  alignment?: string;
}

export interface Statement {
  /** With its `;`, and without a `template <...>` before it. */
  tokens: Token[];
  /** The names of that template's parameters. */
  parameters?: string[];
  /** The index of its first `{`, or of the one after its `head`. */
  open?: number;
  head?: TypeHead;
  /** It is only the use of a macro or a file that is not known. */
  isUnknown?: boolean;
}

const TYPE_KEYWORD = /^(struct|union|enum|class)$/;
const ACCESS = /^(public|protected|private|signals|slots|Q_SIGNALS|Q_SLOTS)$/;

export function statementsIn(tokens: readonly Token[]): Statement[] {
  const statements: Statement[] = [];
  for (let start = 0; start < tokens.length; ) {
    let parameters: string[] | undefined;
    while (tokens[start]?.text === "template" && tokens[start + 1]?.text === "<") {
      const list = tokens.slice(start + 2, closerOf(tokens, start + 1) + 1);
      parameters = list.filter((_, at) => /^[,=>]/.test(list[at + 1]?.text ?? "")).map(({ text }) => text);
      start += list.length + 2;
    }
    const labelEnd = endOfLabel(tokens, start);
    const useEnd = labelEnd ?? endOfUse(tokens, start);
    const statement: Statement = useEnd
      ? { tokens: tokens.slice(start, useEnd), isUnknown: true }
      : statementAt(tokens, start);
    statement.parameters = parameters;
    if (!labelEnd && statement.tokens[0] && statement.tokens[0].text !== ";") statements.push(statement);
    start += Math.max(statement.tokens.length, 1);
  }
  return statements;
}

/** `public:`, or `public slots:`. */
function endOfLabel(tokens: readonly Token[], start: number): number | undefined {
  let at = start;
  while (at < start + 2 && ACCESS.test(tokens[at]?.text ?? "")) at++;
  return at > start && tokens[at]?.text === ":" ? at + 1 : undefined;
}

/** A macro that is not known may bring its own `;`. It is taken to do so if a line ends after its arguments. */
function endOfUse(tokens: readonly Token[], start: number): number | undefined {
  const first = tokens[start];
  if (first?.text.startsWith("#include")) return start + 1;
  if (!looksLikeMacro(first) || /^__(attribute|declspec|typeof)/.test(first?.text ?? "")) return undefined;
  const isCall = tokens[start + 1]?.text === "(";
  const end = isCall ? closerOf(tokens, start + 1) + 1 : start + 1;
  const next = tokens[end];
  if (next?.text === ";") return end + 1;
  if (!next || endOfLabel(tokens, end)) return end;
  return isCall && next.kind === "word" && next.startsLine && tokens[end + 1]?.text !== ";" ? end : undefined;
}

/** Ends after a `;`, or after the body of a function or a namespace. */
function statementAt(tokens: readonly Token[], start: number): Statement {
  let open: number | undefined;
  let head: TypeHead | undefined;
  let isAssigned = false;
  let isOperator = false;
  let at = start;
  for (; at < tokens.length && tokens[at]?.text !== ";"; at++) {
    const token = tokens[at] as Token;
    isOperator ||= token.text === "operator";
    isAssigned ||= token.text === "=" && !isOperator;
    if (token.text === "{" && open === undefined) {
      open = at - start;
      head = isAssigned ? undefined : typeHeadOf(tokens.slice(start, at));
    }
    if (nesting(token) > 0) at = closerOf(tokens, at);
    if (token.text === "{" && !head && !isAssigned && !/^[;,{]$/.test(tokens[at + 1]?.text ?? "")) break;
  }
  return { tokens: tokens.slice(start, at + 1), open, head };
}

function typeHeadOf(tokens: readonly Token[]): TypeHead | undefined {
  const attributes: Token[][] = [];
  const groups = groupsOf(withoutAttributes(tokens, attributes));
  const colon = groups.findIndex((group) => headOf(group) === ":");
  const own = colon === -1 ? groups : groups.slice(0, colon);
  const last = own.findLastIndex((group) => TYPE_KEYWORD.test(headOf(group)));
  if (last === -1) return interfaceHeadOf(own, colon === -1 ? [] : ungrouped(groups.slice(colon + 1)));
  const isScoped = own[last - 1]?.[0].text === "enum";
  const at = isScoped ? last - 1 : last;
  const words: string[] = [];
  let isSpecialization = false;
  for (let next = last + 1; next < own.length; next++) {
    const token = own[next]?.[0];
    const isCall = own[next + 1]?.[0].text === "(";
    // Before the name, brackets belong to a macro. After it, they make a function.
    const isMacro = isCall && looksLikeMacro(token) && (words.length === 0 || own[next + 2]?.[0].kind === "word");
    if (isMacro || (looksLikeAttribute(token) && /^__|PACKED$/.test(token?.text ?? "") && !isCall))
      attributes.push(own.slice(next, (isMacro ? ++next : next) + 1).flat());
    else if (token?.text === "<") isSpecialization = true;
    else if (token?.text === "::" || words.at(-1)?.endsWith("::")) words.push((words.pop() ?? "") + token?.text);
    else if (token?.kind !== "word") return undefined;
    else if (token.text !== "final") words.push(token.text);
  }
  const before = ungrouped(own.slice(0, at));
  const bases = colon === -1 ? [] : ungrouped(groups.slice(colon + 1));
  const keyword = own[at]?.[0].text ?? "";
  const layout = layoutIn([...attributes, ...before.filter(looksLikeAttribute).map((token) => [token])]);
  return { keyword, tag: words.at(-1), before, bases, isScoped, isSpecialization, ...layout };
}

/** A macro from another file may stand for `struct`, as in `interface IFoo` and `MIDL_INTERFACE("…") IFoo : public IBar`. */
function interfaceHeadOf(own: readonly Group[], bases: Token[]): TypeHead | undefined {
  const tag = own.at(-1)?.[0];
  const isClass = (own.length > 1 && /^_*interface$/.test(headOf(own[0]))) || bases[0]?.text === "public";
  if (!isClass || tag?.kind !== "word") return undefined;
  return { keyword: "struct", tag: tag.text, before: [], bases, isScoped: false, isSpecialization: false };
}

/** What some attributes say of packing and of alignment, in one spelling. */
export function layoutIn(attributes: readonly Token[][]): Pick<TypeHead, "packing" | "alignment"> {
  if (attributes.length === 0) return {};
  const text = attributes.map((tokens) => spell(tokens.filter(({ kind }) => kind !== "quoted"))).join(" ");
  const aligned = /align[a-z_]*(?:\(([^()]*(?:\([^()]*\))?[^()]*)\))?/i.exec(text.slice(0, 999));
  return {
    packing: /packed/i.test(text) ? "packed" : undefined,
    alignment: aligned ? (aligned[1] ?? "most") : undefined,
  };
}
