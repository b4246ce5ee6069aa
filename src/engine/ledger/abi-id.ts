import { runsOf } from "../../core/group.js";

/** Four digits, or more with no leading zero, so that a number has one spelling. */
export const ABI_ID = /^i(?:\d{4}|[1-9]\d{4,8})$/;

export function isAbiId(text: string): boolean {
  return ABI_ID.test(text);
}

function abiNumber(abiId: string): number {
  return Number(abiId.startsWith("i") ? abiId.slice(1) : abiId);
}

export function formatAbiId(number: number): string {
  return `i${String(number).padStart(4, "0")}`;
}

/** Orders as numbers: `i10000` follows `i9999`, and `-1` follows `-2`. */
export function compareAbiIds(a: string, b: string): number {
  if (a.startsWith("-")) return b.startsWith("-") ? compareAbiIds(b.slice(1), a.slice(1)) : -1;
  if (b.startsWith("-")) return 1;
  return a.length - b.length || (a < b ? -1 : a > b ? 1 : 0);
}

/** The number after the highest ID in use. A gap is never filled. */
export function nextAbiNumber(rows: readonly { abiId: string }[]): number {
  return rows.reduce((highest, { abiId }) => Math.max(highest, abiNumber(abiId)), 0) + 1;
}

/** The first and the last ID of each run of consecutive ones. */
export function idRuns(ids: readonly string[]): [first: string, last: string][] {
  const runs = runsOf(ids, (id, previous) => abiNumber(id) === abiNumber(previous) + 1);
  return runs.map((run) => [run[0], run.at(-1) as string]);
}
