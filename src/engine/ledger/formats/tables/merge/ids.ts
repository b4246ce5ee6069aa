import { groupBy } from "../../../../../core/group.js";
import { NAME_THE_PUBLISHED_SIDE } from "../../../merge.js";
import { isHeld, type Row, rowsOf } from "../../../model.js";
import { rowConflict } from "./conflict.js";
import type { KeptRow } from "./rows.js";
import type { Side, Versions } from "./versions.js";

/** The IDs of one table that no draft may have. */
export class TakenIds {
  private readonly ids: Set<bigint>;
  /** IDs that placeholders hold. A draft may have taken the placeholder's place, but none is moved there. */
  private readonly reserved: Set<bigint>;
  /** In a table of bit flags, the next ID is the next bit. */
  private readonly holdsFlags: boolean;
  readonly highest: bigint;

  constructor(table: string, kept: readonly KeptRow[], { published, options, sides }: Versions) {
    const settled = kept.filter(({ isDraft }) => !isDraft).map(({ row }) => row);
    const drafts = new Set(kept.filter(({ isDraft }) => isDraft).map(({ key }) => key));
    // A row of the merge base that is no draft was published, even if it has gone since.
    const common = options.replay ? [] : [...sides.base.rows.values()].filter(({ key }) => !drafts.has(key));
    const given = options.given?.flatMap((account) => [...account.rows, ...account.all()]) ?? [];
    const others = [...rowsOf(published.ledger), ...given, ...common.map(({ row }) => row)];
    const rows = [...settled, ...others.filter((row) => row.table === table && !isHeld(row))];
    const isPlaceholder = ({ status }: Row): boolean => status === "placeholder";
    const used = rows.filter((row) => !isPlaceholder(row)).map(idOf);
    this.ids = new Set([...used, ...settled.map(idOf)]);
    this.reserved = new Set(rows.filter(isPlaceholder).map(idOf));
    this.highest = highestOf(used);
    this.holdsFlags = areFlags(used);
  }

  has(id: bigint): boolean {
    return this.ids.has(id);
  }

  isReserved(id: bigint): boolean {
    return this.reserved.has(id);
  }

  /** The first ID above this one that is neither taken nor among `others`. */
  nextAfter(id: bigint, others: ReadonlySet<bigint>): bigint {
    let next = id;
    do next = this.holdsFlags && next > 0n ? 1n << BigInt(next.toString(2).length) : next + 1n;
    while (this.ids.has(next) || this.reserved.has(next) || others.has(next));
    return next;
  }
}

/** Whether there are at least three powers of two, and nothing else but 0. */
function areFlags(ids: readonly bigint[]): boolean {
  const nonZero = new Set(ids.filter((id) => id !== 0n));
  return nonZero.size > 2 && [...nonZero].every((id) => (id & (id - 1n)) === 0n);
}

export function idOf({ abiId }: Row): bigint {
  return BigInt(abiId);
}

export function highestOf(ids: readonly bigint[]): bigint {
  let highest = -1n;
  for (const id of ids) if (id > highest) highest = id;
  return highest;
}

/** Drafts that move as one: a single row, or, where IDs may be shared, the names that one side gave one ID. */
type Claim = [KeptRow, ...KeptRow[]];

/** By key, the ID of each draft among one table's rows. */
export function numberDrafts(kept: readonly KeptRow[], taken: TakenIds, versions: Versions): Map<string, bigint> {
  const { allocate } = versions.spec;
  const claims = claimsInOrder(kept, taken, versions);
  const wanted = ([{ row }]: Claim): bigint => idOf(row);
  const firstToWant = new Map(claims.toReversed().map((claim) => [wanted(claim), claim]));
  const isFree = (claim: Claim): boolean => !taken.has(wanted(claim)) && firstToWant.get(wanted(claim)) === claim;
  // Once one draft must move, all go after the published rows, so that they keep their order.
  const ascends = allocate === "next" || (allocate !== "any" && !claims.every(isFree));
  const inUse = new Set(ascends ? [] : claims.filter(isFree).map(wanted));

  const ids = new Map<string, bigint>();
  let last = taken.highest;
  for (const claim of claims) {
    const own = wanted(claim);
    // A draft that took a placeholder's ID may lie below the others.
    const isInOrder = !inUse.has(own) && (own > last || taken.isReserved(own));
    const stays = isFree(claim) && (!ascends || isInOrder);
    const id = stays ? own : taken.nextAfter(ascends ? last : own, inUse);
    inUse.add(id);
    if (id > last) last = id;
    for (const { key } of claim) ids.set(key, id);
  }
  return ids;
}

/** By ID, but the drafts of a side that is out of date come last. */
function claimsInOrder(kept: readonly KeptRow[], taken: TakenIds, versions: Versions): Claim[] {
  const drafts = kept.filter(({ isDraft }) => isDraft);
  // A displaced side has IDs that must move, so it cannot be a later state of the published branch.
  const isDisplaced = (side: Side): boolean =>
    kept.some(({ key, row, isDraft }) => {
      const own = versions.sides[side].rows.get(key)?.row;
      return own && (own.abiId !== row.abiId || (isDraft && taken.has(idOf(own))));
    });
  const displaced = { ours: isDisplaced("ours"), theirs: isDisplaced("theirs") };
  if (!displaced.ours && !displaced.theirs) requireUndisputed(drafts, versions);

  const lateness = ({ sides: [side, otherSide] }: KeptRow): number => {
    if (!side || otherSide || !displaced[side]) return 0;
    return side === "ours" ? 1 : 2;
  };
  const ordered = drafts.toSorted((a, b) => lateness(a) - lateness(b) || Number(idOf(a.row) - idOf(b.row)));
  const claimOf = ({ key, row, sides }: KeptRow): string => (versions.spec.shared_ids ? `${row.abiId} ${sides}` : key);
  return [...groupBy(ordered, claimOf).values()];
}

function requireUndisputed(drafts: readonly KeptRow[], { sides, published }: Versions): void {
  const lackedBy = (side: Side): KeptRow[] => drafts.filter(({ key }) => !sides[side].rows.has(key));
  const ourIds = new Set(lackedBy("theirs").map(({ row }) => row.abiId));
  const disputed = lackedBy("ours").find(({ row }) => ourIds.has(row.abiId));
  if (!disputed) return;
  const reason = published.ledger ? "the published branch has neither row" : "no published ledger was found";
  throw rowConflict(
    disputed.row,
    `has an ID that the other side gave out too, and ${reason}, so there is no telling whose IDs may move`,
    NAME_THE_PUBLISHED_SIDE,
  );
}
