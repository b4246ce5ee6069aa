import { isDeepStrictEqual } from "node:util";
import { type Problem, underRule } from "../../core/finding.js";
import type { Snapshot } from "../../core/snapshot.js";
import type { ParsedLedger } from "../ledger/format.js";
import { formatOf } from "../ledger/formats/index.js";
import type { Ledger } from "../ledger/model.js";
import type { TableSpec } from "../ledger/table.js";
import { compareTables } from "../ledger/table-changes.js";
import type { Policy } from "../policy/policy.js";
import { listedIn, type TrackedLedger, type Version } from "./version.js";

// A file of tables may change its shape, and its description in the policy changes with it.

/** One version of a ledger's file. */
export interface LedgerBytes {
  path: string;
  bytes: Uint8Array;
}

export function learnDescription(ledger: TrackedLedger, spec: TableSpec | undefined): void {
  if (!spec || !ledger.spec) return;
  if (![ledger.spec, ...ledger.otherSpecs].some((known) => isDeepStrictEqual(known, spec)))
    ledger.otherSpecs.push(spec);
}

/**
 * Reads a version as the judging policy describes it. If that fails, another policy's description may read it, provided
 * that it reads the whole file and no fewer rows. Which rows promise nothing is still for the judging policy to say.
 */
export function parseVersion(ledger: TrackedLedger, { path, bytes }: LedgerBytes, known?: Ledger): ParsedLedger {
  const judged = formatOf(ledger).parse(bytes, path, known);
  if (judged.ledger || !ledger.spec) return judged;
  const { format, tables, placeholder, provisional } = ledger.spec;
  const rowsRead = judged.partial?.ledger.rows.length ?? 0;
  for (const other of ledger.otherSpecs) {
    // A table with a fault in it must not be read away by a description that leaves it out.
    const keepsTables = judged.partial !== undefined && other.format === format;
    const parsed = parseAs({ ...other, placeholder, provisional, ...(keepsTables && { tables }) }, { path, bytes });
    if (parsed.ledger && parsed.ledger.rows.length >= rowsRead) return parsed;
  }
  return judged;
}

/** The faults of a file that can be read, but not as the policy beside it describes it. */
export async function misdescribed(
  ledger: TrackedLedger,
  policy: Policy | undefined,
  files: Snapshot,
): Promise<Problem[]> {
  const own = listedIn(policy, ledger);
  if (!own?.spec || ledger.otherSpecs.length === 0) return [];
  const file = await bytesAt(files, own.path);
  if (!file) return [];
  const { faults } = parseAs(own.spec, file);
  return faults.length > 0 && parseVersion(ledger, file).ledger ? underRule("ledger/invalid", faults) : [];
}

/**
 * Where a table was renamed together with its entry in the policy, the ledger is guarded under both names. Each step is
 * a version and a later one.
 */
export async function followRenamedTables(ledger: TrackedLedger, steps: readonly [Version, Version][]): Promise<void> {
  for (const [older, newer] of steps) {
    if (older.policyId === newer.policyId || older.find(ledger).file?.id === newer.find(ledger).file?.id) continue;
    if (widerSpecs(ledger).length === 0) return;
    const [before, after] = await Promise.all(
      [older, newer].map(({ snapshot, find }) => bytesAt(snapshot, find(ledger).path)),
    );
    // The name that was gained may have been changed in its turn.
    if (before && after && followRenamings(ledger, before, after)) return followRenamedTables(ledger, steps);
  }
}

/** The same for one step. True if the ledger gained a name. */
export function followRenamings(ledger: TrackedLedger, before: LedgerBytes, after: LedgerBytes): boolean {
  const candidates = widerSpecs(ledger);
  if (!ledger.spec || candidates.length === 0) return false;
  const seen = countRenamings(ledger.spec, before, after);
  const wider = candidates.find((candidate) => countRenamings(candidate, before, after) > seen);
  if (!wider) return false;
  ledger.spec = wider;
  followRenamings(ledger, before, after);
  return true;
}

export async function bytesAt(snapshot: Snapshot, path: string): Promise<LedgerBytes | undefined> {
  const bytes = await snapshot.read(path);
  return bytes && { path, bytes };
}

function countRenamings(spec: TableSpec, older: LedgerBytes, newer: LedgerBytes): number {
  const [before, after] = [parseAs(spec, older).ledger, parseAs(spec, newer).ledger];
  return before && after ? compareTables(before.rows, after.rows).renamedTables.size : 0;
}

/** The description, with one more of the tables or paths that the other descriptions list. */
function widerSpecs({ spec, otherSpecs }: TrackedLedger): TableSpec[] {
  if (!spec) return [];
  return (["tables", "rows"] as const).flatMap((key) => {
    const own = spec[key];
    if (!own) return [];
    const listed = new Set(otherSpecs.flatMap((other) => other[key] ?? []));
    return [...listed].filter((entry) => !own.includes(entry)).map((entry) => ({ ...spec, [key]: [...own, entry] }));
  });
}

export function parseAs(spec: TableSpec, { path, bytes }: LedgerBytes): ParsedLedger {
  return formatOf({ path, spec }).parse(bytes, path);
}
