export type Id = number | bigint;

/** Far more than 128 bits take, and few enough that no conversion is slow. */
const MAX_DIGITS = 160;
const INTEGER = /^([+-]?)(0[xX][\da-fA-F]+|0[bB][01]+|0[oO][0-7]+|\d+)$/;

/** A whole number in decimal, or after `0x`, `0o` or `0b`. Underscores may group its digits. */
export function parseId(text: string): Id | undefined {
  if (/^\d{1,15}$/.test(text)) return Number(text);
  if (text.length > MAX_DIGITS) return undefined;
  const [, sign, digits] = INTEGER.exec(text.replace(/(?<=[\da-f])_(?=[\da-f])/gi, "")) ?? [];
  if (digits === undefined) return undefined;
  return sign === "-" ? -BigInt(digits) : BigInt(digits);
}

/** Writes an ID as another is written: in its base, to its width, and with its suffix, as in `0x00FFu`. */
export function respell(written: string, id: bigint): string {
  const literal = /^(?:(0[xX])([\da-fA-F_']+)|(0[bBoO])?([\d_']+))([uUlL]*)$/.exec(written);
  if (!literal || id < 0n) return String(id);
  const prefix = literal[1] ?? literal[3] ?? "";
  const digits = (literal[2] ?? literal[4] ?? "").replace(/[_']/g, "");
  const radix = { "0x": 16, "0o": 8, "0b": 2 }[prefix.toLowerCase()] ?? 10;
  const isPadded = radix !== 10 || /^0./.test(digits);
  const spelled = id.toString(radix).padStart(isPadded ? digits.length : 0, "0");
  return prefix + (/[a-f]/.test(digits) ? spelled : spelled.toUpperCase()) + literal[5];
}
