import { loadJavaScript } from "../../../core/libraries.js";
import { once } from "../../../core/memo.js";
import type { Piece } from "./outline.js";
import { calculate, type Expression, evaluate, integer, OTHER, parseValue, type Value } from "./values.js";

const grammar = once(() => loadJavaScript().parser.configure({ dialect: "ts", strict: true }));

/** `known` has values by their full names, and `prefix` is the scope, such as `A.B.`. */
export function typeScriptValue(value: Piece, prefix: string, known: ReadonlyMap<string, Value>): Value {
  if (/=>|^(function|class|new|async)\b|^\[/.test(value.flat)) return OTHER;
  return evaluate(parseValue(value, grammar), {
    literal: ({ text }) =>
      /^\d\w*n$/.test(text)
        ? { ...integer(text.slice(0, -1)), type: "bigint" }
        : double(Number(text.replaceAll("_", ""))),
    name: ({ text }) => {
      const name = text.replace(/\[.(.*?).\]/g, ".$1");
      const scopes = [...prefix.matchAll(/^|(?<=\.)/g)].map(({ index }) => prefix.slice(0, index));
      return (
        scopes.map((scope) => known.get(scope + name)).findLast(Boolean) ??
        (/^(true|false|null)$/.test(text) ? OTHER : {})
      );
    },
    operator: operate,
    malformed: () => ({ isMalformed: true }),
  });
}

const double = (value: number): Value => (Number.isInteger(value) ? { n: BigInt(value) } : OTHER);

/** A number is a double, and has 32 bits where its bits are worked on. */
function operate({ text, parts }: Expression, operands: Value[]): Value {
  const [left = {}, right] = operands;
  if (text === "as" || text === "satisfies") return left;
  // The grammar takes `a ** b ** c` from the left, and the language from the right.
  if (text === "**" && parts[0]?.text === "**") return {};
  if (left.type === "bigint" || operands.some(({ n }) => n === undefined))
    return { ...calculate(text, operands), type: left.type };
  if (text === "/") return double(Number(left.n) / Number(right?.n));
  if (text === "**") return double(Number(left.n) ** Number(right?.n));
  const isBitwise = /^([&|^~]|<<|>>>?)$/.test(text);
  const toBits = ({ n = 0n }: Value, at: number): Value => ({
    n: at === 1 && /[<>]/.test(text) ? n & 31n : (text === ">>>" ? BigInt.asUintN : BigInt.asIntN)(32, n),
  });
  const { n } = calculate(text.replace(">>>", ">>"), isBitwise ? operands.map(toBits) : operands);
  return n === undefined ? {} : isBitwise ? toBits({ n }, 0) : double(Number(n));
}
