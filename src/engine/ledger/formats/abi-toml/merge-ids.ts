import type { Fault } from "../../../../core/finding.js";
import { mapSides, type Sides, winner } from "../../../../core/merge/sides.js";
import { abiNumber, formatAbiId } from "../../abi-id.js";
import { NAME_THE_PUBLISHED_SIDE } from "../../merge.js";
import { type AbiRow, describeRow } from "../../model.js";

/** By `operation_key`, in the ledger's order. */
type Rows = ReadonlyMap<string, AbiRow>;

/** Gives each kept row its ID and its place, or says why nobody can tell whose IDs may move. */
export function numberRows(kept: Rows, sides: Sides<Rows>, published: Rows): AbiRow[] | Fault {
  const settled = [...published.values()].flatMap(({ operationKey, abiId }) => {
    const row = kept.get(operationKey);
    return row ? [{ ...row, abiId }] : [];
  });
  const highest = [...published.values()].reduce((most, row) => Math.max(most, abiNumber(row.abiId)), -1);

  const draftsOf = (side: Rows): AbiRow[] =>
    [...side.values()].filter(({ operationKey }) => kept.has(operationKey) && !published.has(operationKey));
  /** Whether the row has another ID on the published branch; or else on the other side, which alone changed it. */
  const hasMovedElsewhere = ({ operationKey: key, abiId }: AbiRow, other: Rows): boolean => {
    const isAsInBase = sides.base.get(key)?.abiId === abiId;
    const newer = published.get(key) ?? (isAsInBase ? other.get(key) : undefined);
    return newer !== undefined && newer.abiId !== abiId;
  };
  // A displaced side has IDs that must move. It cannot be a later state of the published branch, however old our copy
  // of that branch is, so its drafts go last.
  const isDisplaced = (side: Rows, other: Rows): boolean =>
    draftsOf(side).some((row) => abiNumber(row.abiId) <= highest) ||
    [...side.values()].some((row) => hasMovedElsewhere(row, other));
  const oursDisplaced = isDisplaced(sides.ours, sides.theirs);
  const theirsDisplaced = isDisplaced(sides.theirs, sides.ours);

  const [first, second] = oursDisplaced && !theirsDisplaced ? [sides.theirs, sides.ours] : [sides.ours, sides.theirs];
  const drafts = [...draftsOf(first), ...draftsOf(second).filter((row) => !first.has(row.operationKey))];
  if (!oursDisplaced && !theirsDisplaced) {
    const disputed = disputedRow(drafts, sides);
    if (disputed) return undecided(disputed, published.size > 0);
    drafts.sort((a, b) => abiNumber(a.abiId) - abiNumber(b.abiId));
  }

  // A draft keeps its ID if that lies above all before it.
  let last = highest;
  const numbered = drafts.map(({ operationKey, abiId }) => {
    last = Math.max(abiNumber(abiId), last + 1);
    return { ...(kept.get(operationKey) as AbiRow), abiId: formatAbiId(last) };
  });
  return [...settled, ...numbered];
}

/** A draft that the sides number differently, or whose ID the other side gave to another operation. */
function disputedRow(drafts: readonly AbiRow[], sides: Sides<Rows>): AbiRow | undefined {
  const owners = new Map<string, string>();
  return drafts.find(({ operationKey: key, abiId }) => {
    const owner = owners.get(abiId);
    owners.set(abiId, key);
    // A clash within one side is that side's own mistake, and its order settles it.
    const clash = owner && ![sides.ours, sides.theirs].some((side) => side.has(owner) && side.has(key));
    return clash || !winner(mapSides(sides, (side) => side.get(key)?.abiId));
  });
}

function undecided({ abiId, catalogId }: AbiRow, hasPublished: boolean): Fault {
  const reason = hasPublished ? "the published branch has neither side's new rows" : "no published ledger was found";
  return {
    message: `the two sides disagree on ${describeRow({ abiId, catalogId })}, and ${reason}, so there is no telling whose IDs may move`,
    help: NAME_THE_PUBLISHED_SIDE,
    abi_id: abiId,
    catalog_id: catalogId,
  };
}
