import { groupBy } from "../../core/group.js";
import { plural } from "../../core/text.js";
import { isGroup, mayCount, type Row } from "../ledger/model.js";
import { tablesOf } from "../ledger/row-index.js";
import type { TableStep } from "./growth.js";

/** What a file's history says of how its owners treat it. */
export interface Habits {
  /** The tables and the constants whose numbers move by design, each with its selector for `ignore`. */
  leftOut: { name: string; selector: string; why: string }[];
  /** The steps and the rows of the rest. */
  steps: TableStep[];
  rows: Row[];
}

const [LAST_CHANGES, MOVES_AMONG_THEM] = [10, 5];

export function habitsOf(today: readonly Row[], all: readonly TableStep[]): Habits {
  const leftOut: Habits["leftOut"] = [];
  const steps: TableStep[] = [];
  const rows: Row[] = [];
  const stepsIn = groupBy(all, ({ table }) => table);
  for (const [table, own] of tablesOf(today)) {
    const settings = settingsIn(
      isGroup(table) && !areInRun(own) ? own : own.filter(({ catalogId }) => mayCount(catalogId)),
      stepsIn.get(table) ?? [],
    );
    const rest = (stepsIn.get(table) ?? []).map((step) => ({
      ...step,
      moved: step.moved.filter((name) => !settings.includes(name)),
    }));
    const recent = rest.slice(-LAST_CHANGES);
    const moves = recent.filter(({ moved }) => moved.length > 0).length;
    if (moves >= MOVES_AMONG_THEM) {
      const why = `it has moved in ${moves} of its last ${plural(recent.length, "change")}`;
      leftOut.push({ name: table, selector: `${table}/*`, why });
      continue;
    }
    leftOut.push(
      ...settings.map((name) => ({ name, selector: name, why: "it is set anew from time to time, as a setting is" })),
    );
    steps.push(...rest);
    rows.push(...own.filter(({ catalogId }) => !settings.includes(catalogId)));
  }
  return { leftOut, steps, rows };
}

/** Whether removing a row is routine. One that goes as others close up is no habit to keep. */
export function removesRows(steps: readonly TableStep[]): boolean {
  const removals = commitsOf(steps.filter(({ removes, moved }) => removes && moved.length === 0));
  return removals >= 3 && removals * 10 >= commitsOf(steps);
}

/** Whether most of some constants lie close to another, as the IDs of one list do and settings do not. */
function areInRun(rows: readonly Row[]): boolean {
  const ids = new Set(rows.map(({ abiId }) => Number(abiId)));
  const isNear = (id: number): boolean => [-2, -1, 1, 2].some((step) => ids.has(id + step));
  return ids.size === rows.length && [...ids].filter(isNear).length * 2 > rows.length;
}

/** Those of some rows that were twice or more given another value, each time with few others. */
function settingsIn(rows: readonly Row[], steps: readonly TableStep[]): string[] {
  const moves = steps.flatMap(({ moved }) => (moved.length > 2 ? [] : moved));
  return rows.map(({ catalogId }) => catalogId).filter((name) => moves.indexOf(name) !== moves.lastIndexOf(name));
}

export function commitsOf(steps: readonly TableStep[]): number {
  return new Set(steps.map(({ commit }) => commit)).size;
}
