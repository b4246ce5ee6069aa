import { MAX_NESTING } from "../../../../../core/structure-limits.js";
import { parseId } from "../numbers.js";
import { closerOf, spell, type Token } from "./tokens.js";

/** The value of a name, as it is written, with any `::` in it. */
export type Lookup = (name: string) => bigint | undefined;

interface Value {
  number: bigint;
  /** The width at which it wraps, if it is unsigned; else 0. */
  unsignedBits: number;
}

const MAX_BITS = 128;
const truth = (holds: boolean): bigint => (holds ? 1n : 0n);
const isShift = (count: bigint): boolean => count >= 0n && count < MAX_BITS;

/** From the loosest to the tightest. */
const BINARY: readonly Record<string, (a: bigint, b: bigint) => bigint | undefined>[] = [
  { "||": (a, b) => truth(a !== 0n || b !== 0n) },
  { "&&": (a, b) => truth(a !== 0n && b !== 0n) },
  { "|": (a, b) => a | b },
  { "^": (a, b) => a ^ b },
  { "&": (a, b) => a & b },
  { "==": (a, b) => truth(a === b), "!=": (a, b) => truth(a !== b) },
  {
    "<": (a, b) => truth(a < b),
    ">": (a, b) => truth(a > b),
    "<=": (a, b) => truth(a <= b),
    ">=": (a, b) => truth(a >= b),
  },
  { "<<": (a, b) => (isShift(b) ? a << b : undefined), ">>": (a, b) => (isShift(b) ? a >> b : undefined) },
  { "+": (a, b) => a + b, "-": (a, b) => a - b },
  { "*": (a, b) => a * b, "/": (a, b) => (b ? a / b : undefined), "%": (a, b) => (b ? a % b : undefined) },
];
const UNARY: Record<string, (a: bigint) => bigint> = {
  "+": (a) => a,
  "-": (a) => -a,
  "~": (a) => ~a,
  "!": (a) => truth(!a),
};
/** What the standard headers define, which are never in the file. */
const STANDARD = new Map([
  ["true", 1n],
  ["false", 0n],
  ["INT_MAX", 2n ** 31n - 1n],
  ["INT32_MAX", 2n ** 31n - 1n],
  ["UINT_MAX", 2n ** 32n - 1n],
  ["UINT32_MAX", 2n ** 32n - 1n],
]);

/** The value of a constant expression of whole numbers; `undefined` for anything else. */
export function evaluate(tokens: readonly Token[], lookup: Lookup): bigint | undefined {
  const parser = new Parser(tokens, lookup);
  const value = parser.conditional();
  return parser.at === tokens.length ? value?.number : undefined;
}

class Parser {
  at = 0;
  private depth = 0;

  constructor(
    private readonly tokens: readonly Token[],
    private readonly lookup: Lookup,
  ) {}

  conditional(): Value | undefined {
    const condition = this.binary(0);
    if (!condition || !this.take("?")) return condition;
    const chosen = this.nested(() => this.conditional());
    const other = chosen && this.take(":") ? this.nested(() => this.conditional()) : undefined;
    return other && (condition.number ? chosen : other);
  }

  private binary(level: number): Value | undefined {
    const operators = BINARY[level];
    if (!operators) return this.nested(() => this.unary());
    let left = this.binary(level + 1);
    while (left && Object.hasOwn(operators, this.peek())) {
      const operate = operators[this.next()];
      const right = this.binary(level + 1);
      const number = right && operate?.(left.number, right.number);
      left = right && number !== undefined ? wrap(number, Math.max(left.unsignedBits, right.unsignedBits)) : undefined;
    }
    return left;
  }

  private unary(): Value | undefined {
    const token = this.tokens[this.at];
    if (token?.kind === "word" || token?.text === "::") return this.named();
    const text = this.next();
    if (token?.kind === "number") return numberValue(text);
    if (token?.kind === "quoted") return characterValue(text);
    if (text === "(") return this.bracketed();
    const operand = Object.hasOwn(UNARY, text) ? this.nested(() => this.unary()) : undefined;
    return operand && wrap(UNARY[text]?.(operand.number) ?? 0n, operand.unsignedBits);
  }

  /** After `(`: a cast, or an expression. */
  private bracketed(): Value | undefined {
    const close = closerOf(this.tokens, this.at - 1);
    const inside = this.tokens.slice(this.at, close);
    const type = spell(inside);
    const isName = inside.every(({ kind, text }) => kind === "word" || text === "::");
    const startsOperand = /^[\w(~!']/.test(this.tokens[close + 1]?.text ?? "");
    if (isName && (startsOperand || isIntegerType(type))) {
      this.at = close + 1;
      return cast(
        this.nested(() => this.unary()),
        type,
      );
    }
    const value = this.conditional();
    return this.take(")") ? value : undefined;
  }

  private named(): Value | undefined {
    let name = this.next();
    while (this.at < this.tokens.length && (name.endsWith("::") || this.peek() === "::")) name += this.next();
    if (name === "static_cast" && this.take("<")) {
      const start = this.at;
      while (this.at < this.tokens.length && this.next() !== ">");
      const type = spell(this.tokens.slice(start, this.at - 1));
      return this.take("(") ? cast(this.bracketed(), type) : undefined;
    }
    if (this.take("(")) return isIntegerType(name) ? cast(this.bracketed(), name) : undefined;
    const number = this.lookup(name) ?? STANDARD.get(name);
    return number === undefined ? undefined : { number, unsignedBits: 0 };
  }

  private nested(parse: () => Value | undefined): Value | undefined {
    const value = ++this.depth > MAX_NESTING ? undefined : parse();
    this.depth--;
    return value;
  }

  private peek(): string {
    return this.tokens[this.at]?.text ?? "";
  }

  private next(): string {
    return this.tokens[this.at++]?.text ?? "";
  }

  private take(text: string): boolean {
    if (this.peek() !== text) return false;
    this.at++;
    return true;
  }
}

function wrap(number: bigint, unsignedBits: number): Value | undefined {
  if (unsignedBits) return { number: BigInt.asUintN(unsignedBits, number), unsignedBits };
  return BigInt.asIntN(MAX_BITS, number) === number ? { number, unsignedBits } : undefined;
}

function isIntegerType(type: string): boolean {
  return /\b(unsigned|signed|int|long|short|char|u?int\d+_t|U?INT\d+_C|size_t)$/.test(type);
}

/** A cast to a type that we do not know, such as another enum, keeps the value. */
function cast(value: Value | undefined, type: string): Value | undefined {
  if (!value || !isIntegerType(type)) return value;
  const widths: [RegExp, number][] = [
    [/char|8/, 8],
    [/short|16/, 16],
    [/long|64|size/, 64],
  ];
  const bits = widths.find(([pattern]) => pattern.test(type))?.[1] ?? 32;
  if (!/unsigned|uint|size/i.test(type)) return { number: BigInt.asIntN(bits, value.number), unsignedBits: 0 };
  // What is narrower than an int is promoted to one.
  return { number: BigInt.asUintN(bits, value.number), unsignedBits: bits < 32 ? 0 : bits };
}

function numberValue(text: string): Value | undefined {
  const suffix = /[uUlL]{0,3}$/.exec(text)?.[0] ?? "";
  const digits = text.slice(0, text.length - suffix.length).replaceAll("'", "");
  const id = parseId(digits.replace(/^0(?=\d)/, "0o"));
  if (id === undefined) return undefined;
  const number = BigInt(id);
  const bits = /l/i.test(suffix) || number >= 2n ** 32n ? 64 : 32;
  return { number, unsignedBits: /u/i.test(suffix) ? bits : 0 };
}

/** `'a'`, or a code of up to four letters such as `'RIFF'`. */
function characterValue(text: string): Value | undefined {
  const letters = /^'([ -[\]-~]{1,4})'$/.exec(text)?.[1];
  if (letters === undefined) return undefined;
  return { number: BigInt(`0x${Buffer.from(letters).toString("hex")}`), unsignedBits: 0 };
}
