import { mapSides, winner } from "../../../../../core/merge/sides.js";
import type { StoredLedger } from "../../../merge.js";
import type { Ledger } from "../../../model.js";
import { rowsOf } from "../../../model.js";
import { type CounterPlace, layoutOf } from "../layout.js";
import { respell } from "../numbers.js";
import { highestOf, idOf } from "./ids.js";
import type { Versions } from "./versions.js";

/** A counter in one version. */
interface CounterState {
  value: bigint;
  /** How far it lies above its table's highest ID: 0 for a `max_id`, and 1 for a count. */
  lead: bigint;
}

/** The merged text with its counters brought up to date. `moved` names the tables in which a draft changed its ID. */
export function updateCounters({ text, ledger }: StoredLedger, moved: ReadonlySet<string>, versions: Versions): string {
  const lastFirst = layoutOf(ledger).counters.toSorted((a, b) => b.span.start - a.span.start);
  let result = text;
  for (const counter of lastFirst) {
    const value = mergedValue(counter, ledger, moved.has(counter.table), versions);
    if (counter.id.kind !== "written" || value === counter.value) continue;
    const { start, end } = counter.id.span;
    // One that is written as an expression, such as `Last + 1`, is the author's to keep right.
    if (/^\d\w*$/.test(text.slice(start, end)))
      result = result.slice(0, start) + respell(text.slice(start, end), value) + result.slice(end);
  }
  return result;
}

function mergedValue(counter: CounterPlace, merged: Ledger, hasMoves: boolean, { sides, published }: Versions): bigint {
  const found = mapSides(sides, ({ ledger }) => stateIn(ledger, counter));
  const side = winner(mapSides(found, (state) => state?.value));
  const asGitWould = found[side ?? "ours"]?.value ?? counter.value;
  if (side && !hasMoves) return asGitWould;

  const { base, ours, theirs } = found;
  // A side that has just moved the counter shows best what it counts.
  const bumped = theirs?.value === base?.value ? undefined : theirs;
  const states = [bumped, ours, theirs, base, stateIn(published.ledger, counter)].filter((one) => one !== undefined);
  const lead = states.find((state) => state.lead === 0n || state.lead === 1n)?.lead;
  // A counter that stood still while its table grew records an earlier release.
  const isFrozen = states.every(({ value }) => value === asGitWould) && states.some((one) => one.lead !== lead);
  if (lead === undefined || isFrozen) return asGitWould;
  const least = highestIn(merged, counter.table) + lead;
  return ours && ours.value > least ? ours.value : least;
}

function stateIn(ledger: Ledger | undefined, { table, name }: CounterPlace): CounterState | undefined {
  const counter = ledger && layoutOf(ledger).counters.find((own) => own.table === table && own.name === name);
  return counter && { value: counter.value, lead: counter.value - highestIn(ledger, table) };
}

function highestIn(ledger: Ledger, table: string): bigint {
  return highestOf(rowsOf(ledger).flatMap((row) => (row.table === table ? idOf(row) : [])));
}
