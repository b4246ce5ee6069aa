import { type Fault, type Finding, toFinding, underRule } from "../../core/finding.js";
import type { StoredLedger } from "../formats/index.js";
import type { Account } from "../ledger/account.js";
import { describeRow, idAndKey, nameKey, type Row, tableOf } from "../ledger/model.js";
import { asIn } from "../ledger/pairing.js";

export type Side = "ours" | "theirs";

/** Only the base may be absent. */
export type MergeInput = Record<Side, StoredLedger> & { base: StoredLedger | undefined };

export interface MergeOptions {
  /** The ledger at the tip of the published branch, if that is known. */
  published?: StoredLedger;
  /** What the published branch, and then each other published ref and release, has given out. */
  given?: readonly { name: string; account: Account }[];
  /** Where the file is one of a glob's, of all of which those accounts are. */
  glob?: string;
  /** The published ledger as each side last met it. */
  inherited?: Partial<Record<Side, StoredLedger>>;
  /** One commit is being applied, as in a cherry-pick. What its parent has and ours lacks was never ours to remove. */
  replay?: boolean;
  /** Whether a row may break a rule, as when a waiver says so. */
  isAllowed?(rule: string, row: Row): boolean;
}

/** A draft that was given another ID. */
export interface Move {
  /** For another project's table: its name. The IDs are then in decimal. */
  table?: string;
  catalog_id: string;
  from: string;
  to: string;
}

/** The rows of one side that have another ID after the merge. */
export function movesOf(before: readonly Row[], after: readonly Row[]): Move[] {
  const ids = new Map(after.map((row) => [nameKey(row), row.abiId]));
  // A table may have one name under two IDs.
  const standing = new Set(after.map(idAndKey));
  return asIn(after, before).flatMap((row) => {
    const to = ids.get(nameKey(row));
    if (to === undefined || standing.has(idAndKey(row))) return [];
    return [{ ...tableOf(row), catalog_id: row.catalogId, from: row.abiId, to }];
  });
}

/** Equal for one move that two sides both have. */
export function moveKey({ table, from, to }: Move): string {
  return `${table} ${from} ${to}`;
}

export function distinctMoves(moves: readonly Move[]): Move[] {
  return [...new Map(moves.map((move) => [moveKey(move), move])).values()];
}

export function describeMove({ from, to, catalog_id }: Move): string {
  return `${from} → ${to}  ${catalog_id}`;
}

export const BY_HAND = "resolve the file by hand and stage it, then run: intrinsic-ledger reconcile";

/** Ends a merge that a person must settle. */
export class Conflict extends Error {
  readonly fault: Fault;

  constructor(row: Row, what: string, help = BY_HAND) {
    super(`${describeRow(row)} ${what}`);
    this.fault = { message: this.message, help, ...tableOf(row), abi_id: row.abiId, catalog_id: row.catalogId };
  }
}

/** No policy can lower a conflict, since nothing has been merged there. */
export function conflictFindings(conflicts: readonly Fault[]): Finding[] {
  return underRule("merge/conflict", conflicts).map((problem) => toFinding(problem, "error"));
}
