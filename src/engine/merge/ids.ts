import { groupBy, runsOf } from "../../core/group.js";
import { byText, memoize } from "../../core/memo.js";
import { isGroup, OTHER_IDS, type Row } from "../ledger/model.js";
import { tablesOf } from "../ledger/row-index.js";
import { type Habit, habitOf, nextId, startsRange, typeInDeclaration, typeOf, WIDE_GAP } from "./habit.js";
import { Conflict, type Side } from "./model.js";
import { BOTH, type KeptRow, undecided } from "./rows.js";
import { ascending, firstAbove, lastBelow, overlapFinder } from "./sorted.js";
import { type Range, spokenFor } from "./surroundings.js";
import { type Entry, inTable, numberOf, type Version, type Versions } from "./versions.js";

/** Drafts that move as one: a row, with its synonyms, the slots that it implies and the rows that count on from it. */
type Claim = [KeptRow, ...KeptRow[]];

/** `READ | WRITE`, but not `GROUP | 3`. */
const MASK = /\|(?!\s*\d\w*[\s)]*$)/;
/** Where the numbers start that Protocol Buffers keeps for itself. */
const PROTO_WALLS = [19_000n, 2n ** 29n];

const idOf = ({ row }: { row: Row }): bigint => numberOf(row) as bigint;
const numbersOf = (rows: readonly Row[]): bigint[] => rows.flatMap((row) => numberOf(row) ?? []);
const rowsOf = (entries: readonly { row: Row }[]): Row[] => entries.map(({ row }) => row);
const isMask = ({ owner }: KeptRow): boolean => MASK.test(owner.written);

/** What the published refs have, or have ever had, by table. */
const givenIn = memoize(({ lines }: Versions) =>
  tablesOf(lines.flatMap(({ now, past }) => [...now.rows, ...(past?.all() ?? [])])),
);

/** Gives out the IDs of one table. */
export class Numbering {
  /** What no draft may have. */
  private readonly taken: Set<bigint>;
  /** What placeholders have held. A draft may have taken such a place, but none is moved there. */
  private readonly spare: Set<bigint>;
  private readonly reservedAt: (id: bigint) => NonNullable<Row["reserves"]>[];
  private readonly used: bigint[];
  /** What a version's comments and neighbouring constants speak for. No draft is moved there either. */
  private readonly mentionsIn = memoize((version: Version) =>
    overlapFinder(this.versions.conduct.ascends ? [] : spokenFor(this.table, version), (range) => range),
  );
  /** By ID, where a version first writes it. */
  private readonly placesIn = memoize(
    (version: Version) =>
      new Map(
        this.entriesIn(version)
          .map((own) => [numberOf(own.row), own.span.start] as const)
          .reverse(),
      ),
  );
  /** For each kind of search: from the IDs that one has passed to the ID that it found. So a long run is walked once. */
  private readonly shortcuts = byText(() => new Map<bigint, bigint>());
  private readonly sentinels: bigint[];
  private readonly plain: bigint[];
  private readonly seen: Record<Side, bigint[]>;

  constructor(
    private readonly table: string,
    private readonly kept: readonly KeptRow[],
    private readonly versions: Versions,
  ) {
    const { sides, inherited, replayed } = versions;
    const settled = rowsOf(kept.filter(({ isDraft }) => !isDraft));
    const drafts = new Set(kept.filter(({ isDraft }) => isDraft).map(({ key }) => key));
    const olderIn = (version: Version): Row[] => rowsOf(this.entriesIn(version).filter(({ key }) => !drafts.has(key)));
    // A row of the merge base that is no draft was published, even if it has gone since.
    const common = replayed ? [] : olderIn(sides.base);
    const rows = [...settled, ...common, ...(givenIn(versions).get(table) ?? [])];
    const inOtherBuilds = rows.flatMap(({ fields }) => fields[OTHER_IDS]?.split(", ") ?? []);

    this.used = numbersOf(rows.filter(({ status }) => status !== "placeholder"));
    this.spare = new Set(numbersOf(rows.filter(({ status }) => status === "placeholder")));
    const reserved = [...rows, ...rowsOf(kept)].flatMap(({ reserves }) => (reserves ? [reserves] : []));
    this.reservedAt = overlapFinder(reserved, (range) => range);
    this.sentinels = ascending(this.findSentinels());
    const others = inOtherBuilds.filter((id) => /^-?\d+$/.test(id)).map(BigInt);
    this.taken = new Set([...this.used, ...numbersOf(settled), ...this.sentinels, ...others]);

    const masks = new Set(numbersOf(rowsOf(kept.filter(isMask))));
    const written = numbersOf(rowsOf(BOTH.flatMap((side) => this.entriesIn(sides[side]))));
    this.plain = ascending([...this.used, ...written]).filter((id) => !masks.has(id));
    const seenBy = (side: Side): Row[] =>
      [inherited[side], sides.base, sides[side]].map(olderIn).find(({ length }) => length) ?? [];
    this.seen = { ours: ascending(numbersOf(seenBy("ours"))), theirs: ascending(numbersOf(seenBy("theirs"))) };
  }

  isTaken(id: bigint): boolean {
    return this.taken.has(id) || this.reservedAt(id).length > 0;
  }

  avoidedAt(id: bigint, draft: KeptRow): Range | undefined {
    const spoken = BOTH.flatMap((side) => this.mentionsIn(this.versions.sides[side])(id));
    return spoken.find((range) => !this.homesOf(draft).map(String).includes(`${range}`));
  }

  /**
   * A comment's range around a draft is where that belongs, if it was written under it or older rows lie there too. So
   * `// Public opcodes: 0 to 0xFFF` reserves nothing.
   */
  private homesOf(draft: KeptRow): Range[] {
    const hasOlder = ([first, last]: Range): boolean =>
      firstAbove(this.seen[draft.side], first - 1n).some((id) => id <= last);
    return BOTH.flatMap((side) =>
      this.mentionsIn(this.versions.sides[side])(idOf(draft)).filter(
        (range) => range[0] < range[1] && (side === draft.side || hasOlder(range)),
      ),
    );
  }

  /** Whether the published side has since spoken for a draft's number, as in `// 21 is reserved`. */
  private isNewlyReserved(draft: KeptRow): boolean {
    const isIn = (version: Version): boolean => this.mentionsIn(version)(idOf(draft)).length > 0;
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
    const [shortcuts, passed] = [this.shortcuts([step, end, offsets, this.homesOf(first)].join(" ")), [] as bigint[]];
    for (let id = nextId(habit, idOf(first), floor); offsets.every((offset) => isWithin(id + offset)); ) {
      const fits = offsets.every(
        (offset) => isFree(id + offset) && !this.spare.has(id + offset) && !this.avoidedAt(id + offset, first),
      );
      if (fits && (this.versions.spec?.allocate === "any" || !isInHole(id))) {
        for (const from of passed) shortcuts.set(from, id);
        return id;
      }
      passed.push(id);
      const range = this.reservedAt(id)[0] ?? this.avoidedAt(id, first);
      id = shortcuts.get(id) ?? nextId(habit, id, range && BigInt(range[step < 0n ? 0 : 1]));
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
      placeAbove: (id) => {
        const place = this.placesIn(sides[side]).get(id);
        return place !== undefined && place < owner.span.start ? place : undefined;
      },
      plain: this.plain,
      walls: [
        ...lastBelow(this.sentinels, idOf(owner)),
        ...firstAbove(this.sentinels, idOf(owner)),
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

  private entriesIn({ rows }: Version): readonly Entry[] {
    return inTable(rows, this.table);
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
    return BOTH.flatMap((side) => inTable(sides[side].marks, this.table).filter(isSentinel).map(idOf));
  }
}
