// How a table gives out its IDs, as far as the rows around a draft show it.
import { byText, memoize } from "../../core/memo.js";
import type { Row } from "../ledger/model.js";
import { countBelow } from "../readers/layout.js";
import { ascending, firstAbove, lastBelow, mirrored } from "./sorted.js";

export interface Habit {
  /** From one ID to the next, so less than 0 where they go down. It is 0 for flags, which go to the next bit. */
  step: bigint;
  /** The last ID of the draft's range, or of its type. */
  end: bigint;
}

export interface Surroundings {
  table: string;
  type: string | undefined;
  /** The text of its ID. */
  written: string;
  /** The IDs that were published when the draft was written, in ascending order. */
  seen: readonly bigint[];
  /** Where an ID is first written, if that is above the draft. */
  placeAbove(id: bigint): number | undefined;
  /** The published IDs and the drafts', in ascending order, but for masks such as `READ | WRITE`. */
  plain: readonly bigint[];
  /** What no row may pass: a sentinel such as `Invalid = 255`, or a number that the language keeps for itself. */
  walls: readonly bigint[];
  /** Whether the policy has each new ID lie above all others. */
  mustAscend: boolean;
}

/** A hole of this many IDs parts two ranges. */
export const WIDE_GAP = 5n;

/** `undefined` for a mask among flags, which has no next value. */
export function habitOf(id: bigint, around: Surroundings): Habit | undefined {
  const isFlag = areFlags(id, around);
  const direction = around.mustAscend || isFlag ? 1n : directionOf(id, around);
  // From here on, IDs that go down are mirrored. None passes zero.
  const own = id * direction;
  const walls = ascending([...around.walls, ...typeWalls(around.type), id < 0n ? 0n : -1n]);
  const [wall = own] = firstAbove(facing(walls, direction), own);
  if (isFlag && !isBit(id)) return undefined;
  // A flag below a published one fills a hole or counts down, and the bits beyond that one may be another field's.
  if (isFlag) return { step: 0n, end: (bitsIn(around.seen).find((bit) => bit > id && bit < wall) ?? wall) - 1n };

  const step = stepOf(own, facing(around.plain, direction));
  const range = nextRange(own, step, facing(around.seen, direction));
  const end = (range !== undefined && range < wall ? range : wall) - 1n;
  return { step: step * direction, end: end * direction };
}

/** The first of the IDs above this one that starts a range. */
function nextRange(id: bigint, step: bigint, ids: readonly bigint[]): bigint | undefined {
  const [lowest = id] = ids;
  if (lowest > id && startsRange(lowest, (lowest - id) / step - 1n)) return lowest;
  return firstAbove(rangeStarts(ids)(`${step}`), id)[0];
}

const rangeStarts = memoize((ids: readonly bigint[]) =>
  byText((step) => ids.filter((id, n) => startsRange(id, (id - (ids[n - 1] ?? id)) / BigInt(step) - 1n))),
);

/** The next ID that a habit gives, past `floor`. */
export function nextId({ step }: Habit, id: bigint, floor = id): bigint {
  return step === 0n ? 1n << BigInt(floor.toString(2).length) : id + ((floor - id) / step + 1n) * step;
}

/** Whether an ID with this many free ones before it, such as a vendor's 0x8000, starts a range. */
export function startsRange(id: bigint, free: bigint): boolean {
  return free >= WIDE_GAP || (free > 1n && id % 10n === 0n) || (free > 0n && (id % 100n === 0n || id % 16n === 0n));
}

/** Away from zero, unless it continues a run that is written toward zero, as 253 does after `1, 2, 255, 254`. */
function directionOf(id: bigint, { seen, placeAbove }: Surroundings): bigint {
  const outward = id < 0n ? -1n : 1n;
  const [own, ids] = [id * outward, facing(seen, outward)];
  const [next, beyond] = firstAbove(ids, own, 2).map((other) => other - own);
  const [behind] = lastBelow(ids, own + 1n).map((other) => other - own);
  if (next === undefined) return outward;
  const [nearId, farId] = [id + next * outward, id + next * 2n * outward];
  const [near, far = Infinity] = [placeAbove(nearId), placeAbove(farId)];
  const continues = near !== undefined && (beyond === next * 2n ? far < near : next === 1n && !startsRange(nearId, 1n));
  return continues && id !== 0n && (behind === undefined || -behind > next * WIDE_GAP) ? -outward : outward;
}

/** 10 for `10, 20, 30`, and 2 for `1, 3, 5`. */
function stepOf(id: bigint, ids: readonly bigint[]): bigint {
  const before = lastBelow(ids, id, 2);
  const step = before.reduce((divisor, own) => greatestDivisor(divisor, id - own), 0n);
  const isRegular = before[1] === id - step || (step > 0n && id % step === 0n);
  return isRegular && firstAbove(ids, id).every((own) => own >= id + step) ? step : 1n;
}

/** `1, 2, 4` are flags, and so are `1, 2, 3, 4, 8`. `1, 2, 3, 4` only count, unless their text says otherwise. */
function areFlags(id: bigint, { table, written, plain }: Surroundings): boolean {
  const counts = (own: bigint): boolean => own > 0n && own <= id * 2n;
  const bits = bitsIn(plain).filter(counts);
  if (isBit(id) && /^\W*1\w*\W*<<|bit/i.test(written)) return true;
  // After `8, 24, 40`, which combine bits, 64 leaps over the steps to the first bit that none of them has.
  const near = [...lastBelow(plain, id, 2), ...firstAbove(plain, id)].filter(counts);
  const [last = 0n, step] = [lastBelow(near, id)[0], stepOf(id, near)];
  if (isBit(id) && step > 1n && last > id / 2n && last < id - step) return true;
  const [from, to] = [countBelow(plain, 1n), countBelow(plain, id * 2n + 1n)];
  if (bits.length * 2 <= Math.max(0, to - from)) return false;
  const ids = plain.slice(from, to);
  if (/flag|bits|mask/i.test(table) && (isBit(id) || bits.length > 2)) return true;
  const gaps = new Set(ids.slice(1).map((own, n) => own - (ids[n] as bigint)));
  // After `32, 64`, only 128 is right both for flags and for steps.
  if (gaps.size < 2) return ids.length === 2 && bits.length === 2 && id > 2n;
  return isBit(id)
    ? bits.length === ids.length || ids.includes(id / 2n)
    : bits.length > 3 && ids.length < bits.length + 3;
}

const WIDTHS: [RegExp, bigint][] = [
  [/\bbool\b/, 1n],
  [/\b(u?(int|i)?8(_t)?|char|u?byte)\b/i, 8n],
  [/\b(u?(int|i)?16(_t)?|u?short)\b/i, 16n],
  [/\b(u?(int|i)?(64|128)(_t)?|long long|ulong)\b/i, 64n],
  [/\b(u?(int|i)?32(_t)?|u?int|unsigned|long|[ui]size|size_t|C)\b/, 32n],
];

/** The type that holds a row's ID. In languages other than these two, `type` is what a member holds. */
export function typeOf({ fields }: Row, format = ""): string | undefined {
  return (
    fields["underlying type"] ??
    fields.underlying_type ??
    fields.repr ??
    (/^(go|rust)$/.test(format) ? fields.type : undefined)
  );
}

/** A constant's own type, from the words of its declaration, as in `const A : u8 =`. */
export function typeInDeclaration(words: string, name: string): string | undefined {
  const head = words
    .replace(/=.*/, "")
    .split(" ")
    .filter((word) => word !== name)
    .join(" ");
  return WIDTHS.some(([pattern]) => pattern.test(head)) ? head : undefined;
}

/** The first values that do not fit. With no type, those of `int` and wider; with an unknown one, those of any. */
function typeWalls(type: string | undefined): bigint[] {
  const width = type && WIDTHS.find(([pattern]) => pattern.test(type))?.[1];
  const widths = width ? [width] : type ? [8n, 16n, 32n, 64n] : [32n, 64n, 128n];
  const isUnsigned = width && /\bu|bool/i.test(type);
  return widths.flatMap((bits) =>
    isUnsigned ? [2n ** bits] : [-(2n ** (bits - 1n)) - 1n, 2n ** (bits - 1n), 2n ** bits],
  );
}

const isBit = (id: bigint): boolean => id > 0n && (id & (id - 1n)) === 0n;
const bitsIn = memoize((ids: readonly bigint[]) => ids.filter(isBit));
const facing = (ids: readonly bigint[], direction: bigint): readonly bigint[] => (direction < 0n ? mirrored(ids) : ids);
const greatestDivisor = (a: bigint, b: bigint): bigint => (b === 0n ? a : greatestDivisor(b, a % b));
