import { groupBy, runsOf } from "../../../core/group.js";
import { OTHER_IDS, type Row } from "../model.js";
import { ascending, type Habit, habitOf, startsRange, WIDE_GAP } from "./habit.js";
import { Conflict, type Side } from "./model.js";
import { BOTH, type KeptRow, undecided } from "./rows.js";
import { type Entry, numberOf, type Version, type Versions } from "./versions.js";

/** Drafts that move as one: a row, with its synonyms, the slots that it implies and the rows that count on from it. */
type Claim = [KeptRow, ...KeptRow[]];

/** `READ | WRITE`, but not `GROUP | 3`. */
const MASK = /\|(?!\s*\d\w*[\s)]*$)/;
/** Where the numbers start that Protocol Buffers keeps for itself. */
const PROTO_WALLS = [19_000n, 2n ** 29n];

const idOf = ({ row }: { row: Row }): bigint => numberOf(row) as bigint;
const numbersOf = (rows: readonly Row[]): bigint[] => rows.flatMap((row) => numberOf(row) ?? []);
const rowsOf = (entries: Iterable<{ row: Row }>): Row[] => Array.from(entries, ({ row }) => row);

/** Gives out the IDs of one table. */
export class Numbering {
  /** What no draft may have. */
  private readonly taken: Set<bigint>;
  /** What placeholders have held. A draft may have taken such a place, but none is moved there. */
  private readonly spare: Set<bigint>;
  private readonly ranges: (readonly [number, number])[];
  private readonly used: bigint[];
  private readonly sentinels: bigint[];

  constructor(
    private readonly table: string,
    private readonly kept: readonly KeptRow[],
    private readonly versions: Versions,
  ) {
    const { sides, lines, replayed } = versions;
    const settled = rowsOf(kept.filter(({ isDraft }) => !isDraft));
    const drafts = new Set(kept.filter(({ isDraft }) => isDraft).map(({ key }) => key));
    // A row of the merge base that is no draft was published, even if it has gone since.
    const common = replayed ? [] : this.entriesIn(sides.base).filter(({ key }) => !drafts.has(key));
    const given = lines.flatMap(({ now, past }) => [...now.rows, ...(past?.all() ?? [])]);
    const rows = [...settled, ...rowsOf(common), ...given.filter((row) => row.table === table)];
    const inOtherBuilds = rows.flatMap(({ fields }) => fields[OTHER_IDS]?.split(", ") ?? []);

    this.used = numbersOf(rows.filter(({ status }) => status !== "placeholder"));
    this.spare = new Set(numbersOf(rows.filter(({ status }) => status === "placeholder")));
    this.ranges = [...rows, ...rowsOf(kept)].flatMap(({ reserves }) => (reserves ? [reserves] : []));
    this.sentinels = BOTH.flatMap((side) => this.sentinelsIn(sides[side]));
    const others = inOtherBuilds.filter((id) => /^-?\d+$/.test(id)).map(BigInt);
    this.taken = new Set([...this.used, ...numbersOf(settled), ...this.sentinels, ...others]);
  }

  isTaken(id: bigint): boolean {
    return this.taken.has(id) || this.ranges.some(([first, last]) => first <= id && id <= last);
  }

  /** By key, the ID of each draft that has a number. */
  plan(): Map<string, bigint> {
    const { spec, conduct } = this.versions;
    const claims = this.claims();
    const ids = new Map<string, bigint>();
    const inUse = new Set<bigint>();
    const assign = (claim: Claim, shift: bigint): void => {
      for (const own of claim) inUse.add(ids.set(own.key, idOf(own) + shift).get(own.key) as bigint);
    };
    const isFree = (id: bigint): boolean => !this.isTaken(id) && !inUse.has(id);
    const mayStay = (claim: Claim): boolean => MASK.test(claim[0].owner.written) || claim.map(idOf).every(isFree);
    if (spec?.allocate === "any") for (const claim of claims) if (mayStay(claim)) assign(claim, 0n);

    let highest = conduct.fillsGaps ? undefined : ascending(this.used).at(-1);
    let last: { from: bigint; to: bigint } | undefined;
    for (const claim of claims.filter(([{ key }]) => !ids.has(key))) {
      const from = idOf(claim[0]);
      // A draft that an earlier one has overtaken moves too, so that they keep their order.
      const isOvertaken = last && (from - last.from) * (last.to - from) > 0n && !MASK.test(claim[0].owner.written);
      const isLow = highest !== undefined && from <= highest && !this.spare.has(from);
      const to =
        mayStay(claim) && !isOvertaken && !isLow
          ? from
          : this.freeId(claim, isFree, highest, isOvertaken ? last?.to : undefined);
      assign(claim, to - from);
      if (to !== from) last = { from, to };
      if (highest !== undefined && to > highest) highest = to;
    }
    return ids;
  }

  /** The first ID past the rows of its range at which a whole claim fits. It leaves the small holes among them alone. */
  private freeId(claim: Claim, isFree: (id: bigint) => boolean, highest?: bigint, overtaker?: bigint): bigint {
    const [{ row }] = claim;
    const habit = claim.some((own) => own.row.fields[OTHER_IDS]) ? undefined : this.habitOf(claim[0]);
    if (!habit) throw new Conflict(row, "must give way, and has no one ID that could move");
    const isWithin = (id: bigint): boolean => (habit.end - id) * habit.direction >= 0n;
    const isInHole = (id: bigint): boolean => {
      for (
        let [next, free] = [habit.after(id), 1n];
        free < WIDE_GAP && isWithin(next);
        [next, free] = [habit.after(next), free + 1n]
      )
        if (this.taken.has(next)) return !startsRange(next, free);
      return false;
    };
    const offsets = claim.map((own) => idOf(own) - idOf(claim[0]));
    const fillsHoles = this.versions.spec?.allocate === "any" || habit.after(2n) - 2n !== habit.after(1n) - 1n;
    for (
      let id = habit.after(overtaker ?? idOf(claim[0]));
      isWithin(id + (offsets.at(-1) as bigint));
      id = habit.after(id)
    ) {
      const fits = offsets.every((offset) => isFree(id + offset) && !this.spare.has(id + offset));
      if (fits && (highest === undefined ? fillsHoles || !isInHole(id) : id > highest)) return id;
      if (this.ranges.some(([first, last]) => first <= id && id + 100_000n < last)) break;
    }
    const help = "give it another ID by hand and stage the file, then run: intrinsic-ledger reconcile";
    throw new Conflict(row, `must give way, and no ID is free in its range, which ends at ${habit.end}`, help);
  }

  private habitOf({ row, owner, side }: KeptRow): Habit | undefined {
    const { sides, inherited, spec, conduct } = this.versions;
    if (conduct.ascends) return { direction: 1n, after: (id) => id + 1n, end: 999_999_999n };
    const drafts = this.kept.filter(({ isDraft }) => isDraft).map(({ key }) => key);
    const met = [inherited[side], sides.base, sides[side]].map((own) =>
      this.entriesIn(own).filter(({ key }) => !drafts.includes(key)),
    );
    const masks = numbersOf(rowsOf(this.kept.filter((own) => MASK.test(own.owner.written))));
    // In other languages `type` is what a member holds.
    const typeIn = ({ fields }: Row): string | undefined =>
      fields["underlying type"] ??
      fields.underlying_type ??
      fields.repr ??
      (/^(go|rust)$/.test(spec?.format ?? "") ? fields.type : undefined);
    return habitOf(idOf(owner), {
      table: this.table,
      type: typeIn(this.kept[0]?.row ?? row) ?? typeIn(row),
      written: owner.written,
      seen: numbersOf(rowsOf(met.find((entries) => entries.length > 0) ?? [])),
      plain: [...this.used, ...numbersOf(rowsOf(BOTH.flatMap((own) => this.entriesIn(sides[own]))))].filter(
        (id) => !masks.includes(id),
      ),
      walls: [...this.sentinels, ...(spec?.format === "proto" ? PROTO_WALLS : [])],
      mustAscend: !conduct.fillsGaps,
    });
  }

  /** In the order in which they were given out, but the drafts of a side that is out of date come last. */
  private claims(): Claim[] {
    const { sides, conduct, lines } = this.versions;
    const drafts = this.kept.filter(({ isDraft, row }) => isDraft && numberOf(row) !== undefined);
    const isOnBoth = ({ key }: KeptRow): boolean => BOTH.every((side) => sides[side].rows.has(key));
    // A side whose IDs must move cannot be a later state of the published branch, however old our copy of that is.
    const isDisplaced = (side: Side): boolean =>
      this.kept.some(({ key, row, isDraft }) => {
        const own = sides[side].rows.get(key)?.row;
        return (
          own && (own.abiId !== row.abiId || (isDraft && numberOf(own) !== undefined && this.isTaken(idOf({ row }))))
        );
      });
    const displaced = BOTH.filter(isDisplaced);
    for (const [first, ...others] of displaced.length > 0 ? [] : groupBy(drafts, idOf).values()) {
      const isRival = (other: KeptRow): boolean =>
        other.side !== first.side || (lines.length === 0 && conduct.sharesIds === "never");
      if (others.some(isRival)) throw undecided(first.row, this.versions);
    }

    const lateness = (own: KeptRow): number => (isOnBoth(own) ? 0 : displaced.indexOf(own.side) + 1);
    const isTied = (own: KeptRow, previous: KeptRow): boolean =>
      own.side === previous.side &&
      (idOf(own) === idOf(previous)
        ? conduct.sharesIds !== "never"
        : idOf(own) === idOf(previous) + 1n &&
          (own.owner.id.kind === "follows" || own.owner.span.start === previous.owner.span.start));
    const claims = runsOf(
      drafts.toSorted((a, b) => lateness(a) - lateness(b) || Number(idOf(a) - idOf(b))),
      isTied,
    );
    const descends = claims.length > 1 && this.habitOf((claims[0] as Claim)[0])?.direction === -1n;
    return descends ? claims.sort(([a], [b]) => lateness(a) - lateness(b) || Number(idOf(b) - idOf(a))) : claims;
  }

  private entriesIn({ rows }: Version): Entry[] {
    return [...rows.values()].filter(({ row }) => row.table === this.table);
  }

  /** The numbers that a version writes in the table for what is no row, and that no version changes. */
  private sentinelsIn(version: Version): bigint[] {
    const ids = new Set(this.entriesIn(version).map(({ row }) => row.abiId));
    const isFixed = ({ key, row }: Entry): boolean =>
      Object.values(this.versions.sides).every(({ marks }) => (marks.get(key)?.row ?? row).abiId === row.abiId);
    const marks = [...version.marks.values()].filter(
      ({ kind, row, written }) => kind === "mark" && written && row.table === this.table,
    );
    return marks.filter((mark) => !ids.has(mark.row.abiId) && isFixed(mark)).map(idOf);
  }
}
