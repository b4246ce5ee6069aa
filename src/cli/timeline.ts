import { plural } from "../core/text.js";
import { shortId } from "../git/model.js";
import { abiNumber } from "../ledger/abi-id.js";
import type { TimelineStep } from "../workflows/audit.js";
import type { RowEvent } from "../workflows/log.js";

const KINDS = ["added", "retired", "changed", "removed", "revived"] as const;
const MOST_RUNS = 3;

/** One line a step: `6a9a637  2026-07-18  818 rows  37 added (i0782-i0818)  Add dp2a`. */
export function renderTimeline(timeline: readonly TimelineStep[]): string {
  const several = new Set(timeline.map(({ path }) => path)).size > 1;
  return columns(
    timeline.map((step) => [
      shortId(step.commit),
      step.date.slice(0, 10),
      ...(several ? [step.path] : []),
      plural(step.rows, "row"),
      KINDS.flatMap((kind) => (step[kind].length > 0 ? `${step[kind].length} ${kind} (${runs(step[kind])})` : [])).join(
        ", ",
      ),
      step.subject,
    ]),
  ).join("\n");
}

export function renderEvents(events: readonly RowEvent[]): string {
  const several = new Set(events.map(({ path }) => path)).size > 1;
  const heads = columns(
    events.map(({ commit, date, path, event, abi_id, catalog_id, subject }) => [
      shortId(commit),
      date.slice(0, 10),
      ...(several ? [path] : []),
      `${abi_id} (${catalog_id}) ${event.replace("-", " ")}`,
      subject,
    ]),
  );
  return events.flatMap(({ details }, n) => [heads[n], ...details.map((detail) => `    ${detail}`)]).join("\n");
}

function runs(ids: readonly string[]): string {
  const follows = (a?: string, b?: string): boolean => Boolean(a && b && abiNumber(a) + 1 === abiNumber(b));
  const firsts = ids.filter((id, n) => !follows(ids[n - 1], id));
  const lasts = ids.filter((id, n) => !follows(id, ids[n + 1]));
  const shown = firsts.slice(0, MOST_RUNS).map((first, n) => (first === lasts[n] ? first : `${first}-${lasts[n]}`));
  return [...shown, ...(firsts.length > MOST_RUNS ? ["…"] : [])].join(", ");
}

function columns(rows: readonly string[][]): string[] {
  const widths = rows.reduce<number[]>((most, row) => row.map((cell, n) => Math.max(most[n] ?? 0, cell.length)), []);
  return rows.map((row) =>
    row
      .map((cell, n) => cell.padEnd(widths[n] ?? 0))
      .join("  ")
      .trimEnd(),
  );
}
