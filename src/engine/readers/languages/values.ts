import type { Parser, SyntaxNode } from "@lezer/common";
import { parseId } from "../numbers.js";
import { NAME, type Piece } from "./outline.js";

/** `text` is the literal, the name, the operator, what is called, or the type of a cast. Brackets are the operator `()`. */
export interface Expression {
  kind: "literal" | "name" | "operator" | "call" | "cast" | "other" | "unknown" | "malformed";
  text: string;
  parts: readonly Expression[];
  /** The type that its place gives it, in Rust. */
  type?: string;
}

/** With no `n`, it cannot be evaluated. */
export interface Value {
  n?: bigint;
  type?: string;
  /** It is known to be no whole number: a string, say. */
  isOther?: boolean;
  isMalformed?: boolean;
}

export const OTHER: Value = { isOther: true };

/** How a language gives the value of each kind of expression from those of its parts. */
export type Meaning = Partial<Record<Expression["kind"], (expression: Expression, parts: Value[]) => Value>>;

/** Past any of these, a value is held by its text. */
const [MOST_CHARACTERS, MOST_DEPTH, MOST_BITS] = [8192, 400, 512n];

const PATH = new RegExp(String.raw`^(?!\d)${NAME}(\s*(\.|::)\s*${NAME}|\["_*"\])*$`);
const leaf = (kind: Expression["kind"], text = ""): Expression => ({ kind, text, parts: [] });

/** `grammar` must be strict. It is not loaded for a plain number or name. `code` has the offsets of the piece's own. */
export function parseValue(piece: Piece, grammar: () => Parser, code = piece.code, ending = "\n"): Expression {
  const { text } = piece;
  if (/^(\d\w*|"_*")$/.test(code)) return leaf("literal", text);
  if (/^\w+$/.test(code)) return leaf("name", text);
  if (code.length > MOST_CHARACTERS) return leaf(/^["[{]/.test(code) ? "other" : "unknown");
  const convert = (node: SyntaxNode, depth: number): Expression => {
    const textOf = ({ from, to }: SyntaxNode): string => text.slice(from - 1, to - 1);
    const nodes = childrenOf(node);
    const [first, second, third] = nodes as [SyntaxNode, SyntaxNode, SyntaxNode];
    const make = (kind: Expression["kind"], own: string, parts: SyntaxNode[]): Expression => ({
      kind,
      text: own,
      parts: parts.map((part) => convert(part, depth + 1)),
    });
    const { name } = node;
    if (depth > MOST_DEPTH || nodes.some(({ type }) => type.isError)) return leaf("unknown");
    if (/^(Number|Integer|Float|String)$/.test(name)) return leaf("literal", textOf(node));
    if (/^(Tuple|Array|Dict|Set|Object|Lambda|Arrow|Function|Continued)/.test(name)) return leaf("other");
    if (/^Parenthesized/.test(name) && nodes.length === 3) return make("operator", "()", [second]);
    if (/^Unary/.test(name) && nodes.length === 2) return make("operator", textOf(first), [second]);
    if (/^Binary/.test(name) && nodes.length === 3) return make("operator", textOf(second), [first, third]);
    const isPath = ({ from, to }: SyntaxNode): boolean => PATH.test(code.slice(from - 1, to - 1));
    if (name === "Element" && nodes.length === 1) return convert(first, depth + 1);
    if (/^(Call|TypedLiteral)/.test(name) && isPath(first)) {
      const inBrackets = childrenOf(second).filter((part) => !/^\W$/.test(part.name));
      return make("call", textOf(first), inBrackets);
    }
    const type = name === "IndexExpression" && /\bas\s+([\w:]+)$/.exec(textOf(node))?.[1];
    if (type) return make("cast", type, [first]);
    return isPath(node) ? leaf("name", textOf(node).replace(/\s+(?=[.:])|(?<=[.:])\s+/g, "")) : leaf("unknown");
  };
  try {
    const brackets = grammar().parse(`(${code.replaceAll("\n", " ")})${ending}`).topNode.firstChild?.firstChild;
    const whole = brackets?.to === code.length + 2 ? convert(brackets, 0) : leaf("unknown");
    return whole.parts[0] ?? whole;
  } catch (error) {
    if (error instanceof SyntaxError) return leaf("malformed");
    throw error;
  }
}

function childrenOf(node: SyntaxNode): SyntaxNode[] {
  const children: SyntaxNode[] = [];
  for (let child = node.firstChild; child; child = child.nextSibling) children.push(child);
  return children;
}

/** It counts through the names that a value leads to, since each is evaluated when it is first met. */
let depth = 0;

export function evaluate(expression: Expression, meaning: Meaning): Value {
  if (expression.kind === "other") return OTHER;
  if (depth >= MOST_DEPTH) return {};
  depth++;
  try {
    const parts = expression.parts.map((part) => evaluate(part, meaning));
    if (expression.kind === "operator" && expression.text === "()") return parts[0] as Value;
    return meaning[expression.kind]?.(expression, parts) ?? {};
  } finally {
    depth--;
  }
}

/** A value that is worked out when first asked for. One that depends on itself has none. */
export function lazy(work: () => Value): () => Value {
  let value: Value | undefined;
  return () => {
    if (value) return value;
    value = {};
    value = work();
    return value;
  };
}

const UNARY: Record<string, (a: bigint) => bigint> = { "+": (a) => a, "-": (a) => -a, "~": (a) => ~a };
const isSmall = (n: bigint): boolean => n >= 0n && n <= MOST_BITS;
const BINARY: Record<string, (a: bigint, b: bigint) => bigint | undefined> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => (b ? a / b : undefined),
  "%": (a, b) => (b ? a % b : undefined),
  "**": (a, b) => (isSmall(b) ? a ** b : undefined),
  "<<": (a, b) => (isSmall(b) ? a << b : undefined),
  ">>": (a, b) => (isSmall(b) ? a >> b : undefined),
  "&": (a, b) => a & b,
  "|": (a, b) => a | b,
  "^": (a, b) => a ^ b,
  "&^": (a, b) => a & ~b,
};

/** With no limit of width, and a division that rounds towards zero. */
export function calculate(operator: string, operands: readonly Value[]): Value {
  if (operands.some(({ isOther }) => isOther) || /^([<>]=?|[!=]=+|&&|not)$/.test(operator)) return OTHER;
  if (operands.some(({ n }) => n === undefined)) return {};
  const [a, b] = operands.map(({ n }) => n) as [bigint, bigint?];
  const n = b === undefined ? UNARY[operator]?.(a) : BINARY[operator]?.(a, b);
  return n !== undefined && BigInt.asIntN(Number(MOST_BITS), n) === n ? { n } : {};
}

export function integer(literal: string): Value {
  const id = parseId(literal.replaceAll("_", ""));
  return id === undefined ? OTHER : { n: BigInt(id) };
}

const ESCAPES: Record<string, number> = { 0: 0, a: 7, b: 8, t: 9, n: 10, v: 11, f: 12, r: 13 };

/** `'a'`, `'\n'`, `'\x41'`, `'\101'` or `'\u{41}'`. */
export function character(literal: string): Value {
  const [, hex, octal, escaped = "", plain = escaped] =
    /^b?'(?:\\[xuU]\{?([\da-fA-F]{1,8})\}?|\\([0-7]{3})|\\(.)|(.))'$/su.exec(literal) ?? [];
  if (hex || octal) return { n: BigInt(hex ? `0x${hex}` : `0o${octal}`) };
  return plain ? { n: BigInt(ESCAPES[escaped] ?? (plain.codePointAt(0) as number)) } : OTHER;
}
