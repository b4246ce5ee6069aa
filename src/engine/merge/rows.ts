import { groupBy } from "../../core/group.js";
import { memoize } from "../../core/memo.js";
import { mapSides, type Sides, winner } from "../../core/merge/sides.js";
import { describeRow, isPromised, isSpeltAlike, nameKey, placeKey, type Row, sameIdentity } from "../ledger/model.js";
import { RowIndex } from "../ledger/row-index.js";
import { Conflict, type Side } from "./model.js";
import { overlapFinder } from "./sorted.js";
import type { Entry, Version, Versions } from "./versions.js";

/** A row of the result. A draft still has the ID that its side gave it. */
export interface KeptRow {
  key: string;
  row: Row;
  isDraft: boolean;
  /** The version of it that gives its ID, and the side that has that. */
  owner: Entry;
  side: Side;
  /** The version of it that gives its text, unless both sides changed that. */
  source: Entry | undefined;
}

type Copies = Sides<Entry | undefined>;

export const BOTH = ["ours", "theirs"] as const;

const indexOf = memoize(({ rows }: Version) => new RowIndex([...rows.values()].map(({ row }) => row)));
const reservedIn = memoize((rows: readonly Row[]) =>
  overlapFinder(
    rows.flatMap(({ reserves }) => (reserves ? [reserves] : [])),
    (range) => range,
  ),
);

/** Which rows the result has, and which of them are drafts. */
export function keptRows(versions: Versions): KeptRow[] {
  const { sides } = versions;
  const kept = [...new Set([...sides.ours.rows.keys(), ...sides.theirs.rows.keys()])].flatMap((key) => {
    const copies = mapSides(sides, ({ rows }) => rows.get(key));
    return isRemoved(copies, versions) ? [] : keepRow(key, copies, versions);
  });
  const settled = kept.filter(({ isDraft }) => !isDraft);
  for (const [first, ...others] of groupBy(settled, ({ row }) => placeKey(row)).values()) {
    for (const { row } of others) requireOneMeaning(first.row, row, versions);
  }
  // A merge of lines can leave a draft beside the published row that it has become.
  const namesakes = groupBy([...settled, ...kept.filter(({ isDraft }) => isDraft)], ({ row }) => nameKey(row));
  return kept.filter((own) => {
    const [first] = namesakes.get(nameKey(own.row)) as [KeptRow];
    if (own === first || !own.isDraft || own.row.status === "placeholder") return true;
    requireAlike(own.owner, first.owner);
    return false;
  });
}

function isRemoved({ base, ours, theirs }: Copies, versions: Versions): boolean {
  if (!base || (ours && theirs)) return false;
  const { sides, published, lines, conduct, replayed, isAllowed } = versions;
  const [left, remover] = ours ? [ours, "theirs" as const] : [theirs as Entry, "ours" as const];
  const given = published.rows.get(base.key)?.row;
  // A replayed commit may drop a draft that has since given way to the published row of its name.
  const wasDraft = given && given.abiId !== base.row.abiId && !lines[0]?.past?.hasHad(base.row);
  if (wasDraft && remover === replayed) return false;
  if (base.content() !== left.content())
    throw new Conflict(base.row, "was changed on one side, and removed on the other");

  const rule = conduct.rules.removed;
  if (!given || !isPromised(given) || !rule || isAllowed?.(rule, given) || (replayed && remover !== replayed))
    return true;
  // The gates judge a row that is now a counter or in a reserved range, and a table that has left the file.
  const rest = indexOf(sides[remover]).inTable(given.table);
  const [first, last] = given.reserves ?? [Number(given.abiId), Number(given.abiId)];
  const isReserved = reservedIn(rest)(first).some(([, end]) => last <= end);
  if (isReserved || rest.length === 0 || sides[remover].marks.has(base.key)) return true;
  const help = conduct.hasEntries
    ? "restore the row on that side, and retire it"
    : "restore it on that side, or run there: intrinsic-ledger accept";
  throw new Conflict(given, "is published, and one side removed it", help);
}

function keepRow(key: string, copies: Copies, versions: Versions): KeptRow {
  const { published, conduct, isAllowed } = versions;
  const given = published.rows.get(key);
  const side = numberingSide(copies, versions);
  const own = copies[side] as Entry;
  const isInherited = BOTH.some((one) => copies[one] && inherits(one, copies[one].row, versions));
  const all = Object.values(copies).filter((copy) => copy !== undefined);
  // A draft that has since landed from elsewhere takes the ID that it got there.
  const hasLanded = given && !isInherited && all.every(({ row }) => row.abiId !== given.row.abiId);
  if (hasLanded) requireAlike(own, given);
  const owner = hasLanded ? given : own;
  for (const { row } of all) requireKept(row, owner.row, versions);

  const { base, ours = own, theirs = own } = copies;
  if (!base) requireAlike(ours, theirs);
  const changer = (part: (copy: Entry) => string): Entry | undefined => {
    if (!base) return [ours, theirs].find(({ row }) => row.status === "tombstone") ?? own;
    const found = winner(mapSides({ base, ours, theirs }, part));
    return found && copies[found];
  };
  const row = { ...(changer(({ row }) => row.catalogId) ?? own).row, abiId: owner.row.abiId };
  const mayChange = conduct.questions.includes("redefined") || isAllowed?.(conduct.rules.redefined ?? "", row);
  const isChanged = ({ row }: Entry): boolean =>
    !sameIdentity(row, given?.row ?? row) && !sameIdentity(row, (base ?? given ?? own).row);
  if (given && !mayChange && [ours, theirs].some(isChanged)) {
    const help = "put the row back as it was published, and give the new form another key";
    throw new Conflict(given.row, "is published, and one side has it with another name or signature", help);
  }
  const isDraft = !isInherited && given?.row.abiId !== row.abiId && !shippedIn(row, versions);
  return { key, row, isDraft, owner, side, source: changer((copy) => copy.content()) };
}

/** The side whose ID for a row counts. Where both added it, a published ID prevails, and then one that is free. */
function numberingSide(copies: Copies, versions: Versions): Side {
  const { base, ours, theirs } = copies;
  if (!ours || !theirs) return ours ? "ours" : "theirs";
  const side = winner(mapSides(copies, (copy) => copy?.row.abiId));
  if (side) return side;
  if (base) throw new Conflict(base.row, "was renumbered on both sides, in different ways");
  const rank = ({ row }: Entry): number => {
    const line = versions.lines.findIndex(({ now }) => now.hasAt(row, row.catalogId));
    return line === -1 ? (versions.lines.some(({ now }) => now.at(row).length > 0) ? -1 : 0) : 1 / (line + 1);
  };
  if (rank(ours) === 0 && rank(theirs) === 0) throw undecided(ours.row, versions);
  return rank(theirs) > rank(ours) ? "theirs" : "ours";
}

/** Whether a side has a row from the published branch: under its name, or at the ID of one that it renames or repeats. */
function inherits(side: Side, row: Row, { inherited, sides, spec, conduct, isAllowed }: Versions): boolean {
  const [met, own] = [indexOf(inherited[side]), indexOf(sides[side])];
  const isGone = (old: Row): boolean => own.named(old, old.catalogId).length === 0;
  const isSynonym = (old: Row): boolean =>
    Boolean(
      spec?.shared_ids ||
        (conduct.sharesIds !== "never" && isSpeltAlike(row, old)) ||
        isAllowed?.("ledger/duplicate", row),
    );
  if (met.named(row, row.catalogId).some((old) => old.abiId === row.abiId || !own.hasAt(old, row.catalogId)))
    return true;
  return met.at(row).some((old) => old.status !== "placeholder" && (isGone(old) || isSynonym(old)));
}

/** The first published ref or release that has a row. */
function shippedIn(row: Row, { lines }: Versions): string | undefined {
  return lines.find(({ now }) => now.hasAt(row, row.catalogId))?.name;
}

/** Only the published branch itself may have renumbered a published row. */
function requireKept(row: Row, merged: Row, versions: Versions): void {
  const { lines, conduct, isAllowed } = versions;
  if (row.abiId === merged.abiId || !isPromised(row) || !shippedIn(row, versions)) return;
  if (isAllowed?.(conduct.rules.renumbered ?? "", row)) return;
  if (lines[0]?.now.hasAt(merged, merged.catalogId) && lines[0].past?.hasHadName(row, row.catalogId)) return;
  if (shippedIn(merged, versions)) throw bothShipped(row, merged, versions);
  const help = "give it its ID back on that side; where IDs follow from the order, add new rows at the end";
  throw new Conflict(row, `is published, and one side renumbered it to ${merged.abiId}`, help);
}

/** Two published rows may share an ID only if they have done so on one line. */
function requireOneMeaning(one: Row, other: Row, versions: Versions): void {
  const isAllowed = [one, other].some((row) => versions.isAllowed?.("ledger/duplicate", row));
  const hasBoth = versions.lines.some(({ now }) => [one, other].every((row) => now.hasAt(row, row.catalogId)));
  if (!isAllowed && !hasBoth && shippedIn(one, versions) && shippedIn(other, versions))
    throw bothShipped(other, one, versions);
}

function bothShipped(row: Row, rival: Row, versions: Versions): Conflict {
  const [here, there] = [row, rival].map((own) => shippedIn(own, versions));
  const help =
    "neither may move, so settle it by hand; if yours is a fork whose own branch holds only drafts, run: intrinsic-ledger reconcile --base-ref upstream/BRANCH";
  return new Conflict(row, `is published in ${here}, and ${describeRow(rival)} in ${there}`, help);
}

/** Two rows of one name become one only if nothing is lost by it. One of ours may have been retired since. */
function requireAlike(one: Entry, other: Entry): void {
  const contentOf = ({ content }: Entry): string => content().replace(/(?<=status = . )tombstone/, "active");
  if (one === other || contentOf(one) === contentOf(other)) return;
  const help =
    "make the two agree, or give the draft another name; stage the file, then run: intrinsic-ledger reconcile";
  throw new Conflict(one.row, "was added on both sides, with different content", help);
}

export function undecided(row: Row, { lines }: Versions): Conflict {
  const reason = lines.length > 0 ? "the published branch has neither side's row" : "no published ledger was found";
  const help =
    "fetch the published branch, or name the side that keeps its IDs: intrinsic-ledger reconcile --base-ref REF";
  return new Conflict(
    row,
    `is in dispute between the two sides, and ${reason}, so there is no telling whose IDs may move`,
    help,
  );
}
