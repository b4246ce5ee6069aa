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

/** A number in code, without its sign and its suffix. */
const LITERAL = /(?<![\w.])(?:(0[xX])([\da-fA-F]+(?:[_'][\da-fA-F]+)*)|(0[bBoO])?(\d+(?:[_']\d+)*))/g;

/**
 * Writes an ID as another is written: in its base, to its width, and with its groups and its suffix, as in `0x00FFu`.
 * Where that has no letter among its digits, those of `others` give the case.
 */
export function respell(written: string, id: bigint, others = ""): string {
  const [found, ...more] = written.matchAll(LITERAL);
  if (!found || more.length > 0) return String(id);
  const [prefix, digits] = [found[1] ?? found[3] ?? "", found[2] ?? found[4] ?? ""];
  const radix = { "0x": 16, "0o": 8, "0b": 2 }[prefix.toLowerCase()] ?? 10;
  const width = radix !== 10 || /^0./.test(digits) ? digits.replace(/[_']/g, "").length : 0;
  const isLower = /[a-f]/.test(/0[xX]\d*([a-fA-F])/.exec(`${written} ${others}`)?.[1] ?? "");
  let spelled = (id < 0n ? -id : id).toString(radix).padStart(width, "0");
  const [, separator, group] = /([_'])([\da-f]+)$/i.exec(digits) ?? [];
  if (group) spelled = spelled.replace(new RegExp(`\\B(?=(.{${group.length}})+$)`, "g"), separator as string);
  const before = written.slice(0, found.index).replace(/-\s*$/, "") + (id < 0n ? "-" : "");
  return before + prefix + (isLower ? spelled : spelled.toUpperCase()) + written.slice(found.index + found[0].length);
}

/**
 * The text that should give `to`, where `written` gives `from`; `undefined` if it has no number to change. Only its last
 * number changes, as in `1 << 3`, `BASE + 2` or `-4`. That is a guess, so read the result back.
 */
export function rewriteId(written: string, from: bigint, to: bigint, others?: string): string | undefined {
  const found = [...written.matchAll(LITERAL)].at(-1);
  const value = found && parseId(found[0].replaceAll("'", ""));
  if (!found || value === undefined) return undefined;
  const [before, old] = [written.slice(0, found.index), BigInt(value)];
  const join = (literal: string): string => before + literal + written.slice(found.index + found[0].length);
  const size = to < 0n ? -to : to;
  if (/^0[0-7]+$/.test(found[0]) && old !== from && BigInt(`0o${found[0]}`) === from)
    return join(`0${size.toString(8).padStart(found[0].length - 1, "0")}`);
  const isShift = old < 256n && 1n << old === from && !/[+|-]\s*$/.test(before);
  const goesDown = /-[\s(]*$/.test(before) || (from < 0n && before === "");
  const changed = isShift ? BigInt(size.toString(2).length - 1) : old + (goesDown ? from - to : to - from);
  return changed < 0n ? undefined : join(respell(found[0], changed, others));
}

export const isBit = (id: number): boolean => Number.isInteger(Math.log2(id));
