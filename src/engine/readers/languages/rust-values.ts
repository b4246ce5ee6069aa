import { loadRust } from "../../../core/libraries.js";
import { once } from "../../../core/memo.js";
import type { Piece } from "./outline.js";
import { INTEGER, type RustNames, type RustScope } from "./rust-names.js";
import { calculate, character, type Expression, evaluate, integer, parseValue, type Value } from "./values.js";

const grammar = once(() => loadRust().parser.configure({ strict: true }));

/** The grammar binds `as` last, and Rust binds it first. So it is shown `A[ u8]` for `A as u8`. */
export function parseRust(value: Piece): Expression {
  const code = value.code.replace(/\bas(\s+)([\w:]+)/g, (_, gap, type) => `[${gap}${"T".repeat(type.length)}]`);
  return parseValue(value, grammar, code, ";");
}

const SUFFIX = /[iu](8|16|32|64|128|size)$/;

export function rustValue(expression: Expression, type: string, names: RustNames, scope: RustScope): Value {
  const definitionOf = (path: string) => names.definitionOf(path.replace(/\.(bits|0)$/, ""), scope);
  /** `u8::MAX` and its like. */
  const limitOf = (path: string): Value | undefined => {
    const [, owner = "", limit] = /\b(\w+)::(MAX|MIN|BITS)$/.exec(path) ?? [];
    const own = names.resolve(owner, scope);
    if (!INTEGER.test(own)) return undefined;
    if (limit === "BITS") return { n: BigInt(bitsOf(own)), type: "u32" };
    const least = own[0] === "i" ? -(1n << BigInt(bitsOf(own) - 1)) : 0n;
    return wrap({ n: limit === "MIN" ? least : ~least }, own);
  };
  const named = (path: string): Value => limitOf(path) ?? definitionOf(path)?.value() ?? {};

  /** The type that an expression has whatever its place. */
  const ownType = ({ kind, text, parts }: Expression): string | undefined => {
    if (kind === "literal") return text[0] === "b" ? "u8" : SUFFIX.exec(text)?.[0];
    if (kind === "cast") return names.resolve(text, scope);
    if (kind !== "operator") return limitOf(text)?.type ?? definitionOf(text)?.type();
    return (isShift(text) ? parts.slice(0, 1) : parts).map(ownType).find(Boolean);
  };

  /** Gives each part its type: in `(1 << 31) as u64`, the 1 is an `i32`. */
  const typed = (part: Expression, wanted: string): Expression => {
    const { kind, text, parts } = castLast(part);
    const own = kind === "cast" && text !== "_" ? names.resolve(text, scope) : wanted;
    const typeOf = (inner: Expression, at: number): string => {
      if (kind === "cast") return ownType(inner) ?? (isBare(inner) ? own : "i32");
      return isShift(text) && at === 1 ? (ownType(inner) ?? "i32") : own;
    };
    return { kind, text, type: own, parts: parts.map((inner, at) => typed(inner, typeOf(inner, at))) };
  };

  return evaluate(typed(expression, type), {
    literal: ({ text }) => (/^b?'/.test(text) ? character(text) : integer(text.replace(SUFFIX, ""))),
    name: ({ text }) => (/^(true|false)$/.test(text) ? { isOther: true } : named(text)),
    call: ({ text }) => (text.endsWith(".bits") ? named(text) : {}),
    cast: (cast, [operand = {}]) => wrap(operand, cast.type),
    operator: ({ text, type: own }, operands) => {
      const result = calculate(text === "!" ? "~" : text, operands);
      return text === "!" || text === "<<" ? wrap(result, own) : result;
    },
  });
}

const isShift = (operator: string): boolean => operator === "<<" || operator === ">>";
const bitsOf = (type: string): number => Number(type.slice(1)) || 64;

/** A literal with at most signs and brackets around it takes the type that it is cast to. */
const isBare = ({ kind, parts }: Expression): boolean =>
  kind === "literal" || (parts.length === 1 && parts.every(isBare));

/** `-A[ u8]` stands for `(-A) as u8`. */
function castLast(expression: Expression): Expression {
  const { kind, text, parts } = expression;
  const operand = kind === "operator" && text !== "()" && parts.length === 1 && castLast(parts[0] as Expression);
  return operand && operand.kind === "cast"
    ? { ...operand, parts: [{ kind, text, parts: operand.parts }] }
    : expression;
}

/** Of another file's type, only this is taken for granted: that it holds the small numbers that it is given. */
function wrap({ n }: Value, type = ""): Value {
  if (n === undefined) return {};
  if (INTEGER.test(type)) return { n: (type[0] === "i" ? BigInt.asIntN : BigInt.asUintN)(bitsOf(type), n), type };
  return n >= 0n && n < 2n ** 31n && !/^f\d+$/.test(type) ? { n } : {};
}
