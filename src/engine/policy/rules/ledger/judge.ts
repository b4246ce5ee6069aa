import { faultKey, type Problem } from "../../../../core/finding.js";
import { once } from "../../../../core/memo.js";
import { compareAbiIds } from "../../../ledger/abi-id.js";
import { diffRows, sharedPrefix } from "../../../ledger/diff.js";
import type { ParsedLedger } from "../../../ledger/format.js";
import type { LedgerFile } from "../../../ledger/formats/index.js";
import type { Ledger, Row } from "../../../ledger/model.js";
import { isTableRow, type TableRow, type TableSpec, tableOf } from "../../../ledger/table.js";
import { type Rule, runRules } from "../../rule.js";
import { ledgerRules } from "./index.js";
import { withShifts } from "./shifts.js";
import type { LedgerStep } from "./step.js";

/** One ledger file in one commit, the index or the work tree. */
export interface LedgerVersion {
  path: string;
  /** `undefined` if there is no such file. */
  parsed: ParsedLedger | undefined;
  /** The rows that it must keep; `undefined` if none are published. */
  published: Ledger | undefined;
  /** Whether a row that `published` lacks has been given out elsewhere, and so is no draft. */
  isGiven?(row: Row): boolean;
  /** Present for another project's tables. */
  spec?: TableSpec;
}

/** A version that has been judged. It holds no reference to its parents. */
export interface JudgedLedger extends LedgerVersion {
  /** The rows that could be read, even from a file with faults. */
  ledger: Ledger | undefined;
  /** The problems that this version made: those that none of its parents had. */
  problems: Problem[];
  /** By its key: every fault that stands in this version, whichever version made it. */
  standing: ReadonlyMap<string, Problem>;
}

/** Judges one step. Each parent was judged against what was published for it, so a merge answers for what it drops. */
export function judgeStep(
  version: LedgerVersion,
  parents: readonly JudgedLedger[],
  rules: readonly Rule<LedgerStep>[] = ledgerRules,
): JudgedLedger {
  const step = stepOf(version, parents);
  const all = runRules(rules, step);
  const problems = all.filter((problem) => !parents.some(({ standing }) => standing.has(faultKey(problem))));
  // A fault cannot be seen in a file that is missing or broken, and is not new when the file comes back.
  const unseen = version.parsed?.ledger ? [] : parents.flatMap(({ standing }) => [...standing]);
  const hidden = unseen.filter(([, problem]) => !isUnreadable(problem));
  return {
    ...version,
    ledger: step.ledger,
    // The rules for tables name the causes of their own faults.
    problems: version.spec ? problems : withShifts(problems, step),
    standing: new Map([...all.map((problem) => [faultKey(problem), problem] as const), ...hidden]),
  };
}

/** Whether a problem says that the file is missing or broken. */
export function isUnreadable({ rule }: Problem): boolean {
  return rule === "ledger/invalid" || rule === "ledger/deleted";
}

/** A version that is taken as published, such as a merge base. Its `problems` are the faults of the file by itself. */
export function baseline(
  { path, spec }: LedgerFile,
  parsed: ParsedLedger | undefined,
  rules = ledgerRules,
): JudgedLedger {
  return judgeStep({ path, spec, parsed, published: parsed?.ledger ?? parsed?.partial?.ledger }, [], rules);
}

/** What the drafts at a branch's end would break if they landed on the tip of the published branch. */
export function judgeDrafts(end: JudgedLedger, tip: Ledger | undefined, rules: readonly Rule<LedgerStep>[]): Problem[] {
  if (!tip || !end.ledger) return [];
  return runRules(rules, { ...stepOf(end, [end]), tip }).filter((problem) => !end.standing.has(faultKey(problem)));
}

/** What is published once this version has landed: each row as it first arrived, and every retirement since. A row whose change `isAgreed` is published anew. */
export function publishedAfter(
  { published, ledger }: JudgedLedger,
  isAgreed: (row: Row) => boolean,
): Ledger | undefined {
  if (!published || !ledger) return published ?? ledger;
  const { added, removed, changed, retired, revived, copies } = diffRows(published.rows, ledger.rows);
  const sameHeader = published.schema === ledger.schema && published.intrinsicAbi === ledger.intrinsicAbi;
  if (sameHeader && removed.length + changed.length + revived.length + copies.length === 0) return ledger;
  const tombstones = new Set(retired.map(({ before }) => before));
  const agreed = new Map(
    [...changed, ...revived].flatMap(({ before, after }) => (isAgreed(before) ? [[before, after] as const] : [])),
  );
  const kept = published.rows.map(
    (row): Row => agreed.get(row) ?? (tombstones.has(row) ? { ...row, status: "tombstone" } : row),
  );
  // A published row under another ID is a fault, and taking it back must not be a second one.
  const goneKeys = new Set(removed.map((row) => row.operationKey));
  return { ...published, rows: [...kept, ...added.filter((row) => !goneKeys.has(row.operationKey))] };
}

function stepOf(
  { path, parsed, published, isGiven, spec }: LedgerVersion,
  parents: readonly JudgedLedger[],
): LedgerStep {
  const ledger = parsed?.ledger ?? parsed?.partial?.ledger;
  const rows = ledger?.rows ?? [];
  const sound = parents.find((parent) => parent.standing.size === 0 && parent.ledger)?.ledger;
  // A header that differs from the published one is `header-changed`, and not also invalid.
  const reheaded = published && (published.schema !== ledger?.schema || published.intrinsicAbi !== ledger.intrinsicAbi);
  const excused = (reheaded && parsed?.partial?.headerFaults) || [];
  const unread = parsed?.partial?.unread;
  const change = once(() => {
    const all = changeOf(ledger ? (published?.rows ?? []) : [], rows, unread);
    return isGiven ? { ...all, added: all.added.filter((row) => !isGiven(row)) } : all;
  });
  return {
    path,
    exists: parsed !== undefined,
    faults: parsed?.faults.filter((fault) => !excused.includes(fault)) ?? [],
    ledger,
    published,
    get change() {
      return change();
    },
    spec,
    unread,
    previous: parents.length === 1 ? parents[0]?.ledger : undefined,
    tip: undefined,
    settled: sound ? sharedPrefix(sound.rows, rows) : 0,
    at: locator(path, ledger),
  };
}

function changeOf(before: readonly Row[], after: readonly Row[], unread?: ReadonlySet<unknown>): LedgerStep["change"] {
  const change = diffRows(before, after);
  const missing = change.removed.filter((row) => ![row.abiId, row.operationKey].some((name) => unread?.has(name)));
  const byKey = new Map(missing.length > 0 ? change.added.map((row) => [row.operationKey, row]) : []);
  const renumbered = missing.flatMap((row) => {
    const moved = byKey.get(row.operationKey);
    return moved ? [{ before: row, after: moved }] : [];
  });
  const paired = new Set(renumbered.flatMap((pair) => [pair.before, pair.after]));
  const unpaired = (row: Row): boolean => !paired.has(row);
  return { ...change, added: change.added.filter(unpaired), removed: missing.filter(unpaired), renumbered };
}

function locator(path: string, ledger: Ledger | undefined): LedgerStep["at"] {
  const rows = ledger?.rows ?? [];
  let indexes: Map<Row, number> | undefined;
  return (row) => {
    indexes ??= new Map(rows.map((known, index) => [known, index]));
    const index = indexes.get(row) ?? (isTableRow(row) ? placeInTable(row, rows) : placeFor(row.abiId, rows));
    return { path, line: ledger?.lineOf(index) ?? 1, ...tableOf(row), abi_id: row.abiId, catalog_id: row.catalogId };
  };
}

/** A table's IDs need not ascend, so a row that is gone is shown at the one that has the next lower ID. */
function placeInTable({ table, abiId }: TableRow, rows: readonly Row[]): number {
  const inTable = (row: Row): boolean => isTableRow(row) && row.table === table;
  const lower = rows.findLastIndex((row) => inTable(row) && BigInt(row.abiId) <= BigInt(abiId));
  return Math.max(0, lower === -1 ? rows.findIndex(inTable) : lower);
}

function placeFor(abiId: string, rows: readonly Row[]): number {
  let [low, high] = [0, rows.length - 1];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (compareAbiIds((rows[middle] as Row).abiId, abiId) < 0) low = middle + 1;
    else high = middle;
  }
  return low;
}
