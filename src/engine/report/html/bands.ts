import { groupBy, runsOf } from "../../../core/group.js";
import { CHANGE_KINDS, type TimelineStep } from "../timeline.js";
import { idValue } from "./tables.js";

type State = "active" | "retired" | "removed";

/** Neighbouring IDs that were in one state between the same two commits. */
export interface Band {
  state: State;
  ids: readonly [string, ...string[]];
  /** Absent for a band that began before the audit. */
  from?: TimelineStep;
  /** Absent for one that lasts. */
  to?: TimelineStep;
}

const STATE_AFTER = { added: "active", revived: "active", retired: "retired", removed: "removed" } as const;

/** Each ID that a step names, with its place from the lowest up. Gaps take no room, so sparse IDs stay legible. */
export function rankIds(steps: readonly TimelineStep[]): Map<string, number> {
  const ids = new Set(steps.flatMap((step) => CHANGE_KINDS.flatMap((kind) => step[kind])));
  const sorted = [...ids].sort((a, b) => Number(idValue(a) - idValue(b)));
  return new Map(sorted.map((id, rank) => [id, rank]));
}

export function neighbours(ids: readonly string[], ranks: ReadonlyMap<string, number>): [string, ...string[]][] {
  const rank = (id: string): number => ranks.get(id) as number;
  return runsOf(
    ids.toSorted((a, b) => rank(a) - rank(b)),
    (id, previous) => rank(id) <= rank(previous) + 1,
  );
}

export function bandsOf(steps: readonly TimelineStep[], ranks: ReadonlyMap<string, number>): Band[] {
  type Stretch = Omit<Band, "ids"> & { id: string };
  const stretches: Stretch[] = [];
  const current = new Map<string, Stretch>();
  const begin = (stretch: Stretch): void => {
    stretches.push(stretch);
    current.set(stretch.id, stretch);
  };
  for (const step of steps) {
    for (const kind of CHANGE_KINDS) {
      for (const id of step[kind]) {
        if (!current.has(id) && kind !== "added") begin({ id, state: kind === "revived" ? "retired" : "active" });
        if (kind === "changed") continue;
        const ending = current.get(id);
        if (ending) ending.to = step;
        begin({ id, state: STATE_AFTER[kind], from: step });
      }
    }
  }
  const alike = groupBy(stretches, ({ state, from, to }) => `${state} ${from?.commit} ${to?.commit}`);
  return [...alike.values()].flatMap((group) => {
    const { state, from, to } = group[0];
    const ids = group.map(({ id }) => id);
    return neighbours(ids, ranks).map((run) => ({ state, from, to, ids: run }));
  });
}
