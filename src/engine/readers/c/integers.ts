// C's whole numbers, as clang has them on 64-bit Linux.

export interface IntType {
  bits: number;
  isSigned: boolean;
}

export interface Int extends IntType {
  number: bigint;
}

export const INT: IntType = { bits: 32, isSigned: true };
export const UNSIGNED: IntType = { bits: 32, isSigned: false };
export const LONG: IntType = { bits: 64, isSigned: true };
export const UNSIGNED_LONG: IntType = { bits: 64, isSigned: false };
/** From the narrowest. A literal or an enum takes the first that it fits. */
const WIDENING = [INT, UNSIGNED, LONG, UNSIGNED_LONG];

export function convert(number: bigint, { bits, isSigned }: IntType): Int {
  if (bits === 1) return { number: number === 0n ? 0n : 1n, bits, isSigned };
  return { number: isSigned ? BigInt.asIntN(bits, number) : BigInt.asUintN(bits, number), bits, isSigned };
}

export function fits(number: bigint, { bits, isSigned }: IntType): boolean {
  return (isSigned ? BigInt.asIntN(bits, number) : BigInt.asUintN(bits, number)) === number;
}

const KEYWORDS = /^((un)?signed|__signed__|char|short|int|long|__int128)$/;
const KEYWORD_BITS: Record<string, number> = { char: 8, short: 16, long: 64, __int128: 128 };
const SIZED = /^(?:(u?)int(?:_least)?(8|16|32|64)_t|(?:__)?(?:(u|le|be)|s)(8|16|32|64))$/;
const NAMED: [names: RegExp, type: IntType][] = [
  [/^(bool|_Bool)$/, { bits: 1, isSigned: false }],
  [/^(size_t|uintptr_t|uintmax_t)$/, UNSIGNED_LONG],
  [/^(ssize_t|intptr_t|intmax_t|ptrdiff_t)$/, LONG],
];

/** The type that some words of the language or of its standard headers name, as in `unsigned long` or `uint8_t`. */
export function builtInType(spelt: string): IntType | undefined {
  const words = spelt.split(" ");
  if (words.every((word) => KEYWORDS.test(word))) {
    const bits = words.map((word) => KEYWORD_BITS[word]).find(Boolean) ?? 32;
    return { bits, isSigned: !words.includes("unsigned") };
  }
  const name = spelt.replace(/^(std)?::/, "");
  const sized = SIZED.exec(name);
  if (sized) return { bits: Number(sized[2] ?? sized[4]), isSigned: !(sized[1] || sized[3]) };
  return NAMED.find(([names]) => names.test(name))?.[1];
}

/** Most numbers are plainly an `int`. */
const SMALL = /^(0|[1-9]\d{0,8}|1\d{9}|0x[0-7]?[\da-f]{1,7})$/i;

/** `undefined` for a floating number. A decimal one never becomes unsigned to fit, unless nothing else holds it. */
export function numberValue(text: string): Int | undefined {
  if (SMALL.test(text)) return { number: BigInt(text), bits: 32, isSigned: true };
  if (text === "0L" || text === "1L") return { number: BigInt(text === "1L"), bits: 64, isSigned: true };
  if (text.charAt(0) > "9") return undefined;
  const [, digits, suffix = ""] =
    /^(0x[\da-f]+|0b[01]+|0[0-7]*|[1-9]\d*)([ulz]{0,3})$/i.exec(text.replaceAll("'", "")) ?? [];
  if (digits === undefined) return undefined;
  const number = BigInt(digits.replace(/^0(?=\d)/, "0o"));
  const isAllowed = (type: IntType): boolean =>
    (type.bits === 64 || !/[lz]/i.test(suffix)) &&
    (/u/i.test(suffix) ? !type.isSigned : type !== UNSIGNED || digits[0] === "0");
  const type = WIDENING.find((each) => isAllowed(each) && fits(number, each));
  return type && convert(number, type);
}

const ESCAPES: Record<string, number> = { a: 7, b: 8, e: 27, f: 12, n: 10, r: 13, t: 9, v: 11 };

/** `'a'`, `'\n'`, `L'x'`, or a code of up to four letters such as `'RIFF'`. */
export function characterValue(text: string): Int | undefined {
  const [, prefix, inside = ""] = /^(u8|[uUL]?)'([ -~]{1,20})'$/.exec(text) ?? [];
  const codes = (inside.match(/\\(?:x[\da-fA-F]+|u.{4}|U.{8}|[0-7]{1,3}|.)|./g) ?? []).map((letter) => {
    if (/^\\[xuU]/.test(letter)) return Number.parseInt(letter.slice(2), 16);
    if (/^\\[0-7]/.test(letter)) return Number.parseInt(letter.slice(1), 8);
    return (letter.length > 1 && ESCAPES[letter.slice(1)]) || letter.charCodeAt(letter.length - 1);
  });
  if (codes.length === 0 || codes.length > (prefix ? 1 : 4) || codes.some(Number.isNaN)) return undefined;
  const number = codes.reduce((sum, code) => (sum << 8n) | BigInt(code), 0n);
  if (prefix) return convert(number, prefix === "U" ? UNSIGNED : INT);
  return convert(number, codes.length === 1 ? { bits: 8, isSigned: true } : INT);
}

/** What is narrower than an `int` takes part in arithmetic as one. */
export const promoted = (type: IntType): IntType => (type.bits < 32 ? INT : type);

export function commonType(left: IntType, right: IntType): IntType {
  const [a, b] = [promoted(left), promoted(right)];
  if (a.bits !== b.bits) return a.bits > b.bits ? a : b;
  return a.isSigned ? b : a;
}

type Operation = (a: bigint, b: bigint) => bigint | boolean | undefined;

/** From the loosest to the tightest. */
const LEVELS: readonly Record<string, Operation>[] = [
  { "||": (a, b) => a !== 0n || b !== 0n },
  { "&&": (a, b) => a !== 0n && b !== 0n },
  { "|": (a, b) => a | b },
  { "^": (a, b) => a ^ b },
  { "&": (a, b) => a & b },
  { "==": (a, b) => a === b, "!=": (a, b) => a !== b },
  { "<": (a, b) => a < b, ">": (a, b) => a > b, "<=": (a, b) => a <= b, ">=": (a, b) => a >= b },
  { "<<": (a, b) => a << b, ">>": (a, b) => a >> b },
  { "+": (a, b) => a + b, "-": (a, b) => a - b },
  { "*": (a, b) => a * b, "/": (a, b) => (b ? a / b : undefined), "%": (a, b) => (b ? a % b : undefined) },
];

const LEVEL_OF = new Map(LEVELS.flatMap((level, at) => Object.keys(level).map((operator) => [operator, at])));

/** -1 for what is no binary operator. */
export const levelOf = (operator: string): number => LEVEL_OF.get(operator) ?? -1;

export function operate(left: Int, operator: string, right: Int): Int | undefined {
  const isShift = operator === "<<" || operator === ">>";
  const type = isShift ? promoted(left) : commonType(left, right);
  if (isShift && (right.number < 0n || right.number >= type.bits)) return undefined;
  const operation = LEVELS[levelOf(operator)]?.[operator];
  const result = operation?.(convert(left.number, type).number, convert(right.number, type).number);
  return result === undefined ? undefined : convert(BigInt(result), typeof result === "boolean" ? INT : type);
}
