import type { Problem } from "../../../../core/finding.js";
import { digest } from "../../../../core/hash.js";
import { plural } from "../../../../core/text.js";
import { compareAbiIds } from "../../../ledger/abi-id.js";
import { describeRow, nameKey, type Row, sameIdentity } from "../../../ledger/model.js";
import { RowIndex } from "../../../ledger/row-index.js";
import { mentionTable } from "./changes.js";
import type { LedgerStep } from "./step.js";

// One mistake can break many rows. Its cause is then the one finding, and the cause's waiver excuses them all.

/** The problem that stands for several of one rule in one table. */
export function causeOf(all: readonly [Problem, ...Problem[]], happened: string, help = all[0].help): Problem {
  const side = (which: "before" | "after"): string => summaryOf(all.map(({ values }) => values?.[which] ?? ""));
  const values = { before: side("before"), after: side("after") };
  return {
    ...all[0],
    values,
    facts: [all[0].table ?? "", values.before, values.after],
    message: `${plural(all.length, "published row")}${mentionTable("of", all[0].table)} ${happened}`,
    excerpt: all.map(describeMove),
    help,
  };
}

/** `OP_MUL: 1 → 2`. */
export function describeMove({ values }: Problem): string {
  return `${values?.before.replace(" = ", ": ")} → ${values?.after.split(" = ").at(-1)}`;
}

/** The values of many changes, short enough for a waiver and yet another for any other set. */
export function summaryOf(values: readonly string[]): string {
  const all = values.toSorted();
  return all.length <= 3 ? all.join(", ") : `${all[0]} and ${all.length - 1} more (${digest(all.join("\n"))})`;
}

/** Neighbouring published rows whose IDs all went the same way. */
interface Shift {
  rows: Row[];
  /** The first of them, under its new ID. */
  first: Row;
  down: boolean;
  /** The rows just above, whose IDs they took. */
  gone: Row[];
}

/** Where rows are known by ID, a shift looks like a change of each. This gives its cause, by the IDs that it explains. */
export function shiftCauses(before: readonly Row[], after: readonly Row[], at: LedgerStep["at"]): Map<string, Problem> {
  const [causes, now] = [new Map<string, Problem>(), new RowIndex(after)];
  for (const { rows, first, gone } of shiftsBetween(before, after)) {
    const [head, last] = [rows[0], rows.at(-1)] as [Row, Row];
    const span = head === last ? head.abiId : `${head.abiId} to ${last.abiId}`;
    let cause: Problem = {
      rule: now.at(head).length > 0 ? "ledger/entry-changed" : "ledger/entry-removed",
      ...at(head),
      facts: [span, first.abiId],
      values: { before: span, after: `numbered from ${first.abiId}` },
      message: `${plural(rows.length, "published row")} (${span}) were renumbered: ${describeRow(head)} is now ${first.abiId}`,
      help: "give them back their published IDs; a new row goes at the end",
    };
    for (const row of gone) {
      cause = {
        rule: "ledger/entry-removed",
        ...at(row),
        facts: [row.abiId, span],
        values: { before: row.catalogId, after: `removed, and ${span} renumbered` },
        message: `${describeRow(row)} was removed, and ${plural(rows.length, "later row")} renumbered (${span})`,
        help: `restore the row and the later IDs; to withdraw the intrinsic, then run: intrinsic-ledger retire ${row.abiId}`,
      };
      causes.set(row.abiId, cause);
    }
    for (const { abiId } of rows) causes.set(abiId, cause);
  }
  return causes;
}

function shiftsBetween(before: readonly Row[], after: readonly Row[]): Shift[] {
  const byKey = new Map(after.map((row) => [nameKey(row), row]));
  const shifts: Shift[] = [];
  let shift: Shift | undefined;
  let gone: Row[] = [];
  for (const row of before) {
    const now = byKey.get(nameKey(row));
    const down = now !== undefined && compareAbiIds(now.abiId, row.abiId) < 0;
    if (!now || now.abiId === row.abiId || !sameIdentity(now, row)) shift = undefined;
    else if (shift?.down === down) shift.rows.push(row);
    else {
      shift = { rows: [row], first: now, down, gone: down ? gone : [] };
      shifts.push(shift);
    }
    if (now) gone = [];
    else gone.push(row);
  }
  return shifts.filter(({ rows, gone }) => rows.length + gone.length > 1);
}
