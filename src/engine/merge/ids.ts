import { groupBy, runsOf } from "../../core/group.js";
import { memoize } from "../../core/memo.js";
import { isGroup, OTHER_IDS, type Row } from "../ledger/model.js";
import { ascending, type Habit, habitOf, nextId, startsRange, typeInDeclaration, typeOf, WIDE_GAP } from "./habit.js";
import { Conflict, type Side } from "./model.js";
import { BOTH, type KeptRow, undecided } from "./rows.js";
import { type Range, spokenFor } from "./surroundings.js";
import { type Entry, numberOf, type Version, type Versions } from "./versions.js";

/** Drafts that move as one: a row, with its synonyms, the slots that it implies and the rows that count on from it. */
type Claim = [KeptRow, ...KeptRow[]];

/** `READ | WRITE`, but not `GROUP | 3`. */
const MASK = /\|(?!\s*\d\w*[\s)]*$)/;
/** Where the numbers start that Protocol Buffers keeps for itself. */
const PROTO_WALLS = [19_000n, 2n ** 29n];

const idOf = ({ row }: { row: Row }): bigint => numberOf(row) as bigint;
const numbersOf = (rows: readonly Row[]): bigint[] => rows.flatMap((row) => numberOf(row) ?? []);
const rowsOf = (entries: readonly { row: Row }[]): Row[] => entries.map(({ row }) => row);
const holds = ([first, last]: Range, id: bigint): boolean => first <= id && id <= last;
const isMask = ({ owner }: KeptRow): boolean => MASK.test(owner.written);

/** Gives out the IDs of one table. */
export class Numbering {
  /** What no draft may have. */
  private readonly taken: Set<bigint>;
  /** What placeholders have held. A draft may have taken such a place, but none is moved there. */
  private readonly spare: Set<bigint>;
  private readonly ranges: (readonly [number, number])[];
  /** What comments and neighbouring constants speak for. No draft is moved there either. */
  private readonly avoided: Range[];
  private readonly used: bigint[];
  private readonly mentionsIn = memoize((version: Version) => spokenFor(this.table, version));
  private readonly sentinels: bigint[];
  private readonly plain: bigint[];
  private readonly seen: Record<Side, bigint[]>;

  constructor(
    private readonly table: string,
    private readonly kept: readonly KeptRow[],
    private readonly versions: Versions,
  ) {
    const { sides, inherited, lines, replayed, conduct } = versions;
    const settled = rowsOf(kept.filter(({ isDraft }) => !isDraft));
    const drafts = new Set(kept.filter(({ isDraft }) => isDraft).map(({ key }) => key));
    const olderIn = (version: Version): Row[] => rowsOf(this.entriesIn(version).filter(({ key }) => !drafts.has(key)));
    // A row of the merge base that is no draft was published, even if it has gone since.
    const common = replayed ? [] : olderIn(sides.base);
    const given = lines.flatMap(({ now, past }) => [...now.rows, ...(past?.all() ?? [])]);
    const rows = [...settled, ...common, ...given.filter((row) => row.table === table)];
    const inOtherBuilds = rows.flatMap(({ fields }) => fields[OTHER_IDS]?.split(", ") ?? []);

    this.used = numbersOf(rows.filter(({ status }) => status !== "placeholder"));
    this.spare = new Set(numbersOf(rows.filter(({ status }) => status === "placeholder")));
    this.ranges = [...rows, ...rowsOf(kept)].flatMap(({ reserves }) => (reserves ? [reserves] : []));
    this.avoided = conduct.ascends ? [] : BOTH.flatMap((side) => this.mentionsIn(sides[side]));
    this.sentinels = this.findSentinels();
    const others = inOtherBuilds.filter((id) => /^-?\d+$/.test(id)).map(BigInt);
    this.taken = new Set([...this.used, ...numbersOf(settled), ...this.sentinels, ...others]);

    const masks = numbersOf(rowsOf(kept.filter(isMask)));
    const written = numbersOf(rowsOf(BOTH.flatMap((side) => this.entriesIn(sides[side]))));
    this.plain = ascending([...this.used, ...written]).filter((id) => !masks.includes(id));
    const seenBy = (side: Side): Row[] =>
      [inherited[side], sides.base, sides[side]].map(olderIn).find(({ length }) => length) ?? [];
    this.seen = { ours: numbersOf(seenBy("ours")), theirs: numbersOf(seenBy("theirs")) };
  }

  isTaken(id: bigint): boolean {
    return this.taken.has(id) || this.rangeAt(id) !== undefined;
  }

  avoidedAt(id: bigint, draft: KeptRow): Range | undefined {
    return this.avoided.find((range) => holds(range, id) && !this.homesOf(draft).map(String).includes(`${range}`));
  }

  /**
   * A comment's range around a draft is where that belongs, if it was written under it or older rows lie there too. So
   * `// Public opcodes: 0 to 0xFFF` reserves nothing.
   */
  private homesOf(draft: KeptRow): Range[] {
    const own = this.mentionsIn(this.versions.sides[draft.side]);
    return this.avoided
      .filter((range) => range[0] < range[1] && holds(range, idOf(draft)))
      .filter((range) => own.includes(range) || this.seen[draft.side].some((id) => holds(range, id)));
  }

  private rangeAt(id: bigint): Row["reserves"] {
    return this.ranges.find(([first, last]) => first <= id && id <= last);
  }

  /** Whether the published side has since spoken for a draft's number, as in `// 21 is reserved`. */
  private isNewlyReserved(draft: KeptRow): boolean {
    const isIn = (version: Version): boolean => this.mentionsIn(version).some((range) => holds(range, idOf(draft)));
    const { sides } = this.versions;
    const isAvoided = this.avoidedAt(idOf(draft), draft) !== undefined;
    return isAvoided && !sides.ours.rows.has(draft.key) && isIn(sides.ours) && !isIn(sides.base);
  }

  /** By key, the ID of each draft that has a number. */
  plan(): Map<string, bigint> {
    const { spec, conduct } = this.versions;
    const claims = this.claims();
    const ids = new Map<string, bigint>();
    const inUse = new Set<bigint>();
    const assign = (claim: Claim, shift: bigint): void => {
      for (const own of claim) ids.set(own.key, idOf(own) + shift);
      for (const own of claim) inUse.add(idOf(own) + shift);
    };
    const isFree = (id: bigint): boolean => !this.isTaken(id) && !inUse.has(id);
    const mayKeep = (own: KeptRow): boolean => isFree(idOf(own)) && !this.isNewlyReserved(own);
    const mayStay = (claim: Claim): boolean => isMask(claim[0]) || claim.every(mayKeep);
    if (spec?.allocate === "any") for (const claim of claims) if (mayStay(claim)) assign(claim, 0n);

    let highest = conduct.fillsGaps ? undefined : ascending(this.used).at(-1);
    let last: { from: bigint; to: bigint } | undefined;
    for (const claim of claims.filter(([{ key }]) => !ids.has(key))) {
      const from = idOf(claim[0]);
      // A draft that an earlier one has overtaken moves too, so that they keep their order.
      const isOvertaken = last && (from - last.from) * (last.to - from) > 0n && !isMask(claim[0]);
      const isLow = highest !== undefined && from <= highest && !this.spare.has(from);
      const floor = isLow ? highest : isOvertaken ? last?.to : undefined;
      const to = floor === undefined && mayStay(claim) ? from : this.freeId(claim, isFree, floor);
      assign(claim, to - from);
      if (to !== from) last = { from, to };
      if (highest !== undefined && to > highest) highest = to;
    }
    return ids;
  }

  /** The first ID past the rows of its range at which a whole claim fits. It leaves the small holes among them alone. */
  private freeId(claim: Claim, isFree: (id: bigint) => boolean, floor: bigint | undefined): bigint {
    const [first] = claim;
    const habit = claim.some(({ row }) => row.fields[OTHER_IDS]) ? undefined : this.habitOf(first);
    if (!habit) throw new Conflict(first.row, "must give way, and has no one ID that could move");
    const { step, end } = habit;
    const isWithin = (id: bigint): boolean => (step < 0n ? id >= end : id <= end);
    const isInHole = (id: bigint): boolean => {
      let free = 1n;
      while (free < WIDE_GAP && !this.taken.has(id + free * step)) free++;
      return step !== 0n && isWithin(id + free * step) && !startsRange(id + free * step, free);
    };
    const offsets = claim.map((own) => idOf(own) - idOf(first));
    for (let id = nextId(habit, idOf(first), floor); offsets.every((offset) => isWithin(id + offset)); ) {
      const fits = offsets.every(
        (offset) => isFree(id + offset) && !this.spare.has(id + offset) && !this.avoidedAt(id + offset, first),
      );
      if (fits && (this.versions.spec?.allocate === "any" || !isInHole(id))) return id;
      const range = this.rangeAt(id) ?? this.avoidedAt(id, first);
      id = nextId(habit, id, range && BigInt(range[step < 0n ? 0 : 1]));
    }
    const help = "give it another ID by hand and stage the file, then run: intrinsic-ledger reconcile";
    throw new Conflict(first.row, `must give way, and no ID is free in its range, which ends at ${end}`, help);
  }

  private habitOf(draft: KeptRow): Habit | undefined {
    const { row, owner, side } = draft;
    const { spec, conduct, sides } = this.versions;
    if (conduct.ascends) return { step: 1n, end: 999_999_999n };
    return habitOf(idOf(owner), {
      table: this.table,
      type:
        typeOf(this.kept[0]?.row ?? row, spec?.format) ??
        typeOf(row, spec?.format) ??
        (isGroup(this.table) ? typeInDeclaration(owner.content(), row.catalogId) : undefined),
      written: owner.written,
      seen: this.seen[side],
      above: numbersOf(rowsOf(this.entriesIn(sides[side]).filter(({ span }) => span.start < owner.span.start))),
      plain: this.plain,
      walls: [
        ...this.sentinels,
        ...this.homesOf(draft).flatMap(([first, last]) => [first - 1n, last + 1n]),
        ...(spec?.format === "proto" ? PROTO_WALLS : []),
      ],
      mustAscend: !conduct.fillsGaps,
    });
  }

  /** In the order in which they were given out, but the drafts of a side that is out of date come last. */
  private claims(): Claim[] {
    const { sides, conduct, lines } = this.versions;
    const drafts = this.kept.filter(({ isDraft, row }) => isDraft && numberOf(row) !== undefined);
    const isOnBoth = ({ key }: KeptRow): boolean => BOTH.every((side) => sides[side].rows.has(key));
    // A side whose IDs must move cannot be a later state of the published branch, however old our copy of that is.
    const clashing = drafts.filter((own) => this.isTaken(idOf(own)));
    const isDisplaced = (side: Side): boolean =>
      clashing.some(({ key }) => sides[side].rows.has(key)) ||
      this.kept.some(({ key, row }) => (sides[side].rows.get(key)?.row ?? row).abiId !== row.abiId);
    const displaced = BOTH.filter(isDisplaced);
    for (const [first, ...others] of displaced.length > 0 ? [] : groupBy(drafts, idOf).values()) {
      const isRival = (other: KeptRow): boolean =>
        other.side !== first.side || (lines.length === 0 && conduct.sharesIds === "never");
      if (others.some(isRival)) throw undecided(first.row, this.versions);
    }

    const lateness = (own: KeptRow): number => (isOnBoth(own) ? 0 : displaced.indexOf(own.side) + 1);
    const inOrder = (direction: number) => (a: KeptRow, b: KeptRow) =>
      lateness(a) - lateness(b) || Number(idOf(a) - idOf(b)) * direction;
    const claims = runsOf(drafts.toSorted(inOrder(1)), (own, previous) => {
      const gap = own.side === previous.side && idOf(own) - idOf(previous);
      if (gap === 0n) return conduct.sharesIds !== "never";
      return gap === 1n && (own.owner.id.kind === "follows" || own.owner.span.start === previous.owner.span.start);
    });
    const descends = claims[0] && (this.habitOf(claims[0][0])?.step ?? 0n) < 0n;
    return descends ? claims.sort(([a], [b]) => inOrder(-1)(a, b)) : claims;
  }

  private entriesIn({ rows }: Version): Entry[] {
    return [...rows.values()].filter(({ row }) => row.table === this.table);
  }

  /** The numbers that stand in the table for no row, and that no version changes or gives to a row. */
  private findSentinels(): bigint[] {
    const { sides } = this.versions;
    const idsIn = memoize((version: Version) => new Set(this.entriesIn(version).map(({ row }) => row.abiId)));
    const isSentinel = ({ key, kind, row, written }: Entry): boolean => {
      const holders = Object.values(sides).filter(({ marks }) => marks.has(key));
      const isFixed = holders.every((own) => own.marks.get(key)?.row.abiId === row.abiId && !idsIn(own).has(row.abiId));
      return kind === "mark" && written !== "" && isFixed;
    };
    const marks = BOTH.flatMap((side) => [...sides[side].marks.values()]);
    return marks.filter((mark) => mark.row.table === this.table && isSentinel(mark)).map(idOf);
  }
}
