import {
  characterValue,
  commonType,
  convert,
  INT,
  type Int,
  type IntType,
  levelOf,
  numberValue,
  operate,
  promoted,
  UNSIGNED,
  UNSIGNED_LONG,
} from "./integers.js";
import { closerOf, splitAtCommas, type Token } from "./tokens.js";

/** What the names in an expression mean. A name is given as it is written, with any `::` in it. */
export interface Names {
  value(name: string): Int | undefined;
  /** The whole-number type that the tokens name. */
  type(tokens: readonly Token[]): IntType | undefined;
  call(name: string, values: Int[], depth: number): Int | undefined;
}

/** What nests deeper is held by its text. A chain of `#define B (A + 1)` takes a level for each link. */
const MAX_DEPTH = 600;
const MAX_TYPE_TOKENS = 12;
/** The rest of a cast such as `(void *)` or `(void (*)(int))`, with spaces between its tokens. */
const POINTER = /^[\w :]+ (\*( \*)*|\( \* \) \([^()]*\)) \)/;

/** The value of a constant expression of whole numbers; `undefined` for anything else. */
export function evaluate(tokens: readonly Token[], names: Names, depth = 0): Int | undefined {
  const parser = new Parser(tokens, names, depth);
  const value = parser.conditional();
  return parser.at === tokens.length ? value : undefined;
}

const UNARY = new Map<string, (a: Int) => Int>([
  ["+", (a) => convert(a.number, promoted(a))],
  ["-", (a) => convert(-a.number, promoted(a))],
  ["~", (a) => convert(~a.number, promoted(a))],
  ["!", (a) => convert(BigInt(a.number === 0n), INT)],
]);
/** The directions of Linux's ioctl numbers, as most of its architectures have them. */
const IOCTLS = new Map(Object.entries({ _IO: 0n, _IOW: 1n, _IOR: 2n, _IOWR: 3n }));

class Parser {
  at = 0;

  constructor(
    private readonly tokens: readonly Token[],
    private readonly names: Names,
    private depth: number,
  ) {}

  conditional(): Int | undefined {
    const condition = this.binary(0);
    if (!condition || !this.take("?")) return condition;
    this.depth++;
    const first = this.conditional();
    const second = first && this.take(":") ? this.conditional() : undefined;
    this.depth--;
    return first && second && convert((condition.number ? first : second).number, commonType(first, second));
  }

  private binary(loosest: number): Int | undefined {
    let left = this.operand();
    for (let level = levelOf(this.peek()); left && level >= loosest; level = levelOf(this.peek())) {
      const operator = this.next();
      this.depth++;
      const right = this.binary(level + 1);
      this.depth--;
      left = right && operate(left, operator, right);
    }
    return left;
  }

  private operand(): Int | undefined {
    const value = ++this.depth > MAX_DEPTH ? undefined : this.unary();
    this.depth--;
    return value;
  }

  private unary(): Int | undefined {
    const token = this.tokens[this.at];
    if (token?.kind === "word" || token?.text === "::") return this.named();
    const text = this.next();
    if (token?.kind === "number") return numberValue(text);
    if (token?.kind === "quoted") return characterValue(text);
    if (text === "(") return this.bracketed();
    const operand = UNARY.has(text) ? this.operand() : undefined;
    return operand && UNARY.get(text)?.(operand);
  }

  /** After `(`: a cast, or an expression. */
  private bracketed(): Int | undefined {
    const ahead = this.tokens.slice(this.at, this.at + MAX_TYPE_TOKENS);
    const length = ahead.findIndex(({ kind, text }) => kind !== "word" && text !== "::");
    const isCast =
      ahead[length]?.text === ")" && /^[^,)|^&*/%<>=?:]/.test(this.tokens[this.at + length + 1]?.text ?? "");
    const isValue = length === 1 && this.names.value(this.peek()) !== undefined;
    const type = isCast && !isValue ? this.names.type(ahead.slice(0, length)) : undefined;
    if (type) {
      this.at += length + 1;
      return cast(this.operand(), type);
    }
    const pointer = /^[*(]$/.test(ahead[length]?.text ?? "") && POINTER.exec(ahead.map(({ text }) => text).join(" "));
    if (pointer) {
      this.at += pointer[0].split(" ").length;
      return cast(this.operand(), UNSIGNED_LONG);
    }
    const value = this.conditional();
    return this.take(")") ? value : undefined;
  }

  private named(): Int | undefined {
    const start = this.at;
    let name = this.next();
    while (this.at < this.tokens.length && (name.endsWith("::") || this.peek() === "::")) name += this.next();
    if (name === "static_cast" && this.peek() === "<") {
      const type = this.names.type(this.inside());
      return type && cast(this.operand(), type);
    }
    if (this.peek() !== "(" && this.peek() !== "{") return this.names.value(name);
    const written = this.tokens.slice(start, this.at);
    const inside = this.inside();
    if (name === "sizeof") return this.sizeOf(inside);
    const parts = inside.length > 0 ? splitAtCommas(inside) : [];
    if (IOCTLS.has(name)) return this.ioctl(IOCTLS.get(name) ?? 0n, parts);
    const values: Int[] = [];
    for (const part of parts) {
      const value = this.inner(part);
      if (!value) return undefined;
      values.push(value);
    }
    const called = this.names.call(name, values, this.depth + 10);
    return called ?? (values.length === 1 ? cast(values[0], this.names.type(written)) : undefined);
  }

  private ioctl(direction: bigint, [type = [], code = [], argument]: Token[][]): Int | undefined {
    const [high, low] = [this.inner(type), this.inner(code)];
    const size = argument ? this.sizeOf(argument)?.number : 0n;
    if (!high || !low || size === undefined) return undefined;
    const number = (direction << 30n) | (size << 16n) | (high.number << 8n) | low.number;
    return convert(number, argument ? UNSIGNED_LONG : UNSIGNED);
  }

  private sizeOf(tokens: readonly Token[]): Int | undefined {
    const type = this.names.type(tokens);
    return type && convert(BigInt(Math.ceil(type.bits / 8)), UNSIGNED_LONG);
  }

  /** A level of arguments counts for several, since its tokens are copied. */
  private inner(tokens: readonly Token[]): Int | undefined {
    return evaluate(tokens, this.names, this.depth + 10);
  }

  /** Takes a bracket, and gives what is in it. */
  private inside(): Token[] {
    const open = this.at;
    this.at = closerOf(this.tokens, open) + 1;
    return this.tokens.slice(open + 1, this.at - 1);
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

export function cast(value: Int | undefined, type: IntType | undefined): Int | undefined {
  return value && type && convert(value.number, type);
}
