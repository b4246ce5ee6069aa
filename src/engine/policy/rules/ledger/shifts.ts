import type { Problem } from "../../../../core/finding.js";
import { plural } from "../../../../core/text.js";
import { compareAbiIds } from "../../../ledger/abi-id.js";
import { sameIdentity } from "../../../ledger/diff.js";
import { describeRow, type Row } from "../../../ledger/model.js";
import type { Symptom } from "../../rule.js";
import type { LedgerStep } from "./step.js";

/** Neighbouring published rows whose IDs all went the same way. */
interface Shift {
  rows: Row[];
  /** The first of them, under its new ID. */
  first: Row;
  down: boolean;
  /** The rows just above, whose IDs they took. */
  gone: Row[];
}

const SHIFTED = /^ledger\/entry-(changed|removed)$/;

/** Removing or inserting a row and then numbering the rest again is one mistake, though it breaks every later ID. */
export function withShifts(problems: Problem[], step: LedgerStep): Symptom[] {
  if (problems.filter(({ rule }) => SHIFTED.test(rule)).length < 2) return problems;
  const causes = new Map(shiftsOf(step).flatMap((shift) => causesOf(shift, step)));
  return problems.map((problem) => {
    const cause = SHIFTED.test(problem.rule) && causes.get(problem.abi_id ?? "");
    return cause ? { ...problem, cause } : problem;
  });
}

function shiftsOf({ ledger, published }: LedgerStep): Shift[] {
  const byKey = new Map(ledger?.rows.map((row) => [row.operationKey, row]));
  const shifts: Shift[] = [];
  let shift: Shift | undefined;
  let gone: Row[] = [];
  for (const row of published?.rows ?? []) {
    const now = byKey.get(row.operationKey);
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

/** By the published ID that each explains. */
function causesOf({ rows, first, gone }: Shift, { at, change }: LedgerStep): [string, Problem][] {
  const [head, last] = [rows[0], rows.at(-1)] as [Row, Row];
  const span = head === last ? head.abiId : `${head.abiId} to ${last.abiId}`;
  const removals = gone.map((row) => ({
    rule: "ledger/entry-removed",
    ...at(row),
    facts: [row.abiId, span],
    values: { before: row.catalogId, after: `removed, and ${span} renumbered` },
    message: `${describeRow(row)} was removed, and ${plural(rows.length, "later row")} renumbered (${span})`,
    help: `restore the row and the later IDs; to withdraw the intrinsic, then run: intrinsic-ledger retire ${row.abiId}`,
  }));
  const cause = removals.at(-1) ?? {
    rule: change.changed.some(({ before }) => before === head) ? "ledger/entry-changed" : "ledger/entry-removed",
    ...at(head),
    facts: [span, first.abiId],
    values: { before: span, after: `numbered from ${first.abiId}` },
    message: `${plural(rows.length, "published row")} (${span}) were renumbered: ${describeRow(head)} is now ${first.abiId}`,
    help: "give them back their published IDs; a new row goes at the end",
  };
  return [
    ...removals.map((removal, n): [string, Problem] => [(gone[n] as Row).abiId, removal]),
    ...rows.map(({ abiId }): [string, Problem] => [abiId, cause]),
  ];
}
