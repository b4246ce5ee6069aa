import { conductOf } from "../../engine/ledger/conduct.js";
import { nameKey, placeKey, type Row } from "../../engine/ledger/model.js";
import { type RowChange, rowChanges } from "./row-changes.js";
import type { Step } from "./steps.js";

/** A change, and the row whose life it is part of. */
export interface LifeChange extends RowChange {
  life: string;
  step: Step;
}

/**
 * Sorts the changes of one step after another into lives. By `id`, a row is an ID, whatever names it has had. By `name`,
 * a table's row keeps its life when it is renumbered, and another row that takes its ID has a life of its own.
 */
export function livesBy(view: "id" | "name"): (step: Step) => LifeChange[] {
  /** The name that each removed row had. Only that name's return restores it. */
  const gone = new Map<string, string>();
  /** The life that a name took over when a row was renamed to it. */
  const inherited = new Map<string, string>();
  return (step) => {
    const { before, after, ledger, ofEntries } = step;
    const keyOf = (row: Row): string => `${ledger.path}\n${view === "id" ? placeKey(row) : nameKey(row)}`;
    const changes = [...rowChanges(before, after, view === "id" ? view : conductOf(ledger).knownBy), ...ofEntries];
    return changes.map((change) => {
      const { event, row, was = row } = change;
      const life = inherited.get(keyOf(was)) ?? keyOf(was);
      if (keyOf(was) !== keyOf(row)) inherited.set(keyOf(row), life);
      if (event === "removed") gone.set(life, row.catalogId);
      const isBack = event === "added" && gone.get(life) === row.catalogId;
      return { ...change, event: isBack ? "restored" : event, life, step };
    });
  };
}
