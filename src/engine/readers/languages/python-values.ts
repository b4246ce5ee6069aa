import { loadPython } from "../../../core/libraries.js";
import { once } from "../../../core/memo.js";
import { type Piece, shape } from "./outline.js";
import { calculate, character, evaluate, integer, OTHER, parseValue, type Value } from "./values.js";

const grammar = once(() => loadPython().parser.configure({ strict: true }));

export const CALL = shape(/^(?<callee>[\w.]+)\s*\( *\)$/);

/** That of one character, in either kind of quotes. */
const codeOf = (literal: string): Value => character(literal.replace(/"(.*)"/, "'$1'"));

export function pythonValue(value: Piece, lookUp: (name: string) => Value): Value {
  if (/^([[{]|lambda\b)|,/.test(value.flat)) return OTHER;
  return evaluate(parseValue(value, grammar), {
    // One byte, as in `STOP = b"."`, is a code as a number is.
    literal: ({ text }) => (text[0] === "b" ? codeOf(text) : integer(text)),
    name: ({ text }) => (/^(True|False|None)$/.test(text) ? OTHER : lookUp(text.replace(/\.(value|_value_)$/, ""))),
    call: ({ text, parts }, [operand = {}, extra]) => {
      if (text === "ord") return { n: codeOf(parts[0]?.text ?? "").n };
      return /^(int|const)$/.test(text) && !extra ? { n: operand.n } : {};
    },
    operator: ({ text }, operands) => {
      if (text === "/") return OTHER;
      return text === "//" || text === "%" ? divide(text, operands) : calculate(text, operands);
    },
  });
}

/** Python rounds down: `-7 // 2` is -4, and `-7 % 2` is 1. */
function divide(operator: string, [a = {}, b = {}]: Value[]): Value {
  const rest = calculate("%", [calculate("+", [calculate("%", [a, b]), b]), b]);
  return operator === "%" ? rest : calculate("/", [calculate("-", [a, rest]), b]);
}

/** The things in a tuple, a list or a dictionary, with or without brackets. */
export const listed = (piece: Piece): Piece[] => (/^[([{] *[)\]}]$/.test(piece.flat) ? piece.inside : piece).split();
