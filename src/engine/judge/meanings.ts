import { type Fault, faultKey, type Problem } from "../../core/finding.js";
import { memoize, once } from "../../core/memo.js";
import type { Meaning } from "../ledger/meaning.js";
import type { Row } from "../ledger/model.js";
import type { Symptom } from "../policy/rule.js";
import {
  breaks,
  type CatalogVersion,
  differencesBetween,
  filesNotIn,
  meaningProblems,
  type Pinned,
  readPinned,
  unreadNote,
} from "./catalog.js";

/** Thrown where a verdict turns on an older catalog than the latest, and those were not read. */
export class PastNeeded extends Error {}

/** What a line's earlier catalogs add to its latest, each by operation key. */
interface Memory<Kept = Pinned> {
  /** The meaning of an entry that is now retired, missing or unreadable, so that no change passes by way of such a state. */
  departed: ReadonlyMap<string, Kept>;
  /** The meaning before the first unaccepted break, and the breaks since. */
  owed: ReadonlyMap<string, { was: Kept; faults: readonly Problem[] }>;
  former: ReadonlyMap<string, readonly Kept[]>;
}

/** An earlier meaning is only compared, so where it was written is left out. */
type PlainMeaning = Omit<Meaning, "source">;

export interface PlainMeanings {
  memory: Memory<PlainMeaning> | undefined;
  unread: ReadonlyMap<string, Fault>;
}

/** Gives the published rows that have some operation keys. */
export type PublishedRows = (keys: ReadonlySet<string>) => ReadonlyMap<string, Row>;

export interface MeaningStep {
  meanings: Meanings;
  /** Each with the meaning that it is about. */
  problems: Map<Symptom, Pinned | undefined>;
  /** Why some of the version's own could not be read. */
  unread?: Fault;
  notes: string[];
}

/**
 * The meanings of one line's rows. Most are as its latest catalog has them, and are read only when their file changes.
 * Reading every old catalog is slow, so a line has a `memory` only if a verdict has needed one.
 */
export class Meanings {
  static readonly NONE = new Meanings(undefined, { departed: new Map(), owed: new Map(), former: new Map() });

  constructor(
    readonly catalog: CatalogVersion | undefined,
    private readonly memory?: Memory,
    /** By file: why its latest version could not be read. */
    readonly unread: ReadonlyMap<string, Fault> = new Map(),
    private readonly others: readonly Meanings[] = [],
  ) {}

  static fromPlain({ memory, unread }: PlainMeanings, catalog: CatalogVersion | undefined): Meanings {
    const pinned = (meaning: PlainMeaning): Pinned => ({ meaning, reader: catalog?.reader }) as Pinned;
    return new Meanings(catalog, memory && mapMemory(memory, pinned), unread);
  }

  /** `undefined` unless `catalog` is its latest, and of the kind of all that it remembers. */
  toPlain(catalog: CatalogVersion | undefined): PlainMeanings | undefined {
    const kinds = new Set([catalog?.reader.kind, this.catalog?.reader.kind]);
    const memory = this.memory && mapMemory(this.memory, (pinned) => kinds.add(pinned.reader.kind) && plainOf(pinned));
    return kinds.size === 1 && this.others.length === 0 ? { memory, unread: this.unread } : undefined;
  }

  /** The same, with other lines to ask about the rows that it has from them. */
  beside(others: readonly Meanings[]): Meanings {
    return new Meanings(this.catalog, this.memory, this.unread, others);
  }

  /** The same, owing nothing for the faults that have been accepted since they landed. */
  settling(isAccepted: (fault: Problem) => boolean): Meanings {
    const owed = new Map([...(this.memory?.owed ?? [])].filter(([, { faults }]) => !faults.some(isAccepted)));
    if (!this.memory || owed.size === this.memory.owed.size) return this;
    return new Meanings(this.catalog, { ...this.memory, owed }, this.unread, this.others);
  }

  /** Whether an entry still lacks the meaning that the fault with this key took. */
  owes(key: string): boolean {
    return [...(this.memory?.owed.values() ?? [])].some(({ faults }) => faults.some((own) => faultKey(own) === key));
  }

  /** Every meaning that an entry has had, given the one in the latest catalog. That comes first. */
  had(key: string, latest: Pinned | undefined): Pinned[] {
    const { departed, former } = this.recall();
    return [departed.get(key) ?? latest ?? [], former.get(key) ?? []].flat();
  }

  /** The second sentence, for meanings. `published` is absent where no row is. */
  async after(
    next: CatalogVersion | undefined,
    published: PublishedRows | undefined,
    unaccepted: (problem: Problem) => Problem | undefined,
    mayWait: boolean,
  ): Promise<MeaningStep> {
    const step: MeaningStep = { meanings: this, problems: new Map(), notes: [] };
    const either = next ?? this.catalog;
    if (!either) return step;
    const empty = { ...either, files: new Map(), versionBlob: undefined };
    const [previous, catalog] = [this.catalog ?? empty, next ?? empty];
    for (const problem of await versionProblems(previous, catalog)) step.problems.set(problem, undefined);
    const [older, newer] = [filesNotIn(previous, catalog), filesNotIn(catalog, previous)];
    const unread = new Map([...this.unread].filter(([path]) => !older.includes(path) && !newer.includes(path)));
    // With nothing to compare, new files can wait until they change.
    const isIdle = older.length === 0 && (newer.length === 0 || (mayWait && this.memory?.departed.size === 0));
    if (isIdle || !published) return { ...step, meanings: new Meanings(catalog, this.memory, unread) };

    const [before, after] = [await readPinned(previous, older), await readPinned(catalog, newer)];
    const rows = published(new Set([...before.byKey.keys(), ...after.byKey.keys()]));
    if (before.fault) step.notes.push(unreadNote(previous.snapshot, before.fault));
    if (after.fault) unread.set(newer.find((path) => path === after.fault?.path) ?? newer[0] ?? "", after.fault);
    const [departed, owed, former] = [
      new Map(this.memory?.departed),
      new Map(this.memory?.owed),
      new Map(this.memory?.former),
    ];
    for (const [key, pinned] of before.byKey) {
      // A fault goes with its entry, and whoever brings the entry back answers for it.
      const isGone = !after.byKey.has(key) && !after.fault;
      if (!rows.has(key)) continue;
      departed.set(key, (isGone && owed.get(key)?.was) || (departed.get(key) ?? pinned));
      if (isGone && owed.has(key)) former.set(key, [...(former.get(key) ?? []), pinned]);
    }

    const elsewhere = once(() =>
      Promise.all(this.others.flatMap((other) => (other.catalog ? readPinned(other.catalog) : []))),
    );
    for (const [key, now] of after.byKey) {
      const row = rows.get(key);
      if (row?.status !== "active") continue;
      if (!departed.has(key)) this.recall();
      const held = departed.get(key) ?? (await elsewhere()).find(({ byKey }) => byKey.has(key))?.byKey.get(key);
      departed.delete(key);
      if (!held) continue;
      const differences = differencesBetween(held, now);
      const isBroken = differences.some(({ breaking }) => breaking);
      if (isBroken) this.recall();
      if (isBroken || breaks(now, held)) former.set(key, [...(former.get(key) ?? []), held]);
      const { was: debt, faults = [] } = owed.get(key) ?? {};
      if (debt && !breaks(debt, now)) {
        owed.delete(key);
        continue;
      }
      for (const problem of meaningProblems(row, held, now, differences)) {
        // Version 1 of the policy named an entry's second change by its first meaning.
        const symptom: Symptom = { ...problem, kind: "break", formerly: debt && meaningProblems(row, debt, now) };
        step.problems.set(problem.rule === "catalog/meaning-changed" ? symptom : problem, now);
        if (problem.rule !== "catalog/meaning-changed") continue;
        const fault = unaccepted(symptom);
        if (fault) owed.set(key, { was: debt ?? held, faults: [...faults, fault] });
        else owed.delete(key);
      }
    }
    return {
      ...step,
      unread: after.fault,
      meanings: new Meanings(catalog, this.memory && { departed, owed, former }, unread),
    };
  }

  private recall(): Memory {
    if (!this.memory) throw new PastNeeded();
    return this.memory;
  }
}

const plainOf = memoize(({ meaning: { source: _source, ...meaning } }: Pinned): PlainMeaning => meaning);

function mapMemory<From, To>({ departed, owed, former }: Memory<From>, convert: (kept: From) => To): Memory<To> {
  return {
    departed: new Map([...departed].map(([key, kept]) => [key, convert(kept)])),
    owed: new Map([...owed].map(([key, { was, faults }]) => [key, { was: convert(was), faults }])),
    former: new Map([...former].map(([key, all]) => [key, all.map(convert)])),
  };
}

async function versionProblems(before: CatalogVersion, after: CatalogVersion): Promise<Problem[]> {
  if (!before.versionBlob || !after.versionBlob || before.versionBlob === after.versionBlob) return [];
  return after.reader.version?.compare(before.snapshot, after.snapshot) ?? [];
}
