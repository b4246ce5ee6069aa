import { type Fault, type Finding, toFinding, underRule } from "../../core/finding.js";
import type { Sides } from "../../core/merge/sides.js";
import type { Account } from "./account.js";
import { idAndKey, type Ledger, nameKey, type Row, tableOf } from "./model.js";

/** A ledger with its text as it is stored, BOM and line ends included. */
export interface StoredLedger<Of extends Row = Row> {
  text: string;
  ledger: Ledger<Of>;
}

/** Only the base may be absent. */
export type MergeInput<Of extends Row = Row> = Sides<StoredLedger<Of> | undefined> &
  Record<"ours" | "theirs", StoredLedger<Of>>;

export interface MergeOptions<Of extends Row = Row> {
  /** The ledger at the tip of the published branch, if that is known. */
  published?: StoredLedger<Of>;
  /** One commit is being applied, as in a cherry-pick. What its parent has and ours lacks was never ours to remove. */
  replay?: boolean;
  /** If false, a side may change or remove a published row. */
  released?: boolean;
  /** For tables, whose rows may go: what the published branch and each release have given out. */
  given?: readonly Account[];
  /** For tables, whose rows may be renamed: the published ledger as each side last met it. */
  inherited?: { ours?: Ledger; theirs?: Ledger };
}

/** A draft that was given another ID. */
export interface Move {
  /** For another project's table: its name. The IDs are then in decimal. */
  table?: string;
  catalog_id: string;
  from: string;
  to: string;
}

export type LedgerMerge =
  | { text: string; rows: readonly Row[]; conflicts?: undefined }
  | { text?: undefined; rows?: undefined; conflicts: Fault[] };

/** The rows of one side that have another ID after the merge. */
export function movesOf(before: readonly Row[], after: readonly Row[]): Move[] {
  const ids = new Map(after.map((row) => [nameKey(row), row.abiId]));
  // A table may have one name under two IDs.
  const standing = new Set(after.map(idAndKey));
  return before.flatMap((row) => {
    const { catalogId, abiId } = row;
    const to = ids.get(nameKey(row));
    if (to === undefined || standing.has(idAndKey(row))) return [];
    return [{ ...tableOf(row), catalog_id: catalogId, from: abiId, to }];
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

/** The help for two sides that took one ID, where neither is known to be the published one. */
export const NAME_THE_PUBLISHED_SIDE =
  "fetch the published branch, or name the side that keeps its IDs: intrinsic-ledger reconcile --base-ref REF";

/** No policy can lower a conflict, since nothing has been merged there. */
export function conflictFindings(conflicts: readonly Fault[]): Finding[] {
  return underRule("merge/conflict", conflicts).map((problem) => toFinding(problem, "error"));
}
