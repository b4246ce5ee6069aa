import { sha256 } from "../../core/hash.js";
import { byText, memoize, once } from "../../core/memo.js";
import type { Row } from "../ledger/model.js";
import type { CatalogVersion } from "./catalog.js";
import type { Lines } from "./graph.js";
import type { History, Store, Version } from "./model.js";
import { fromPlain, type Past, type PlainPast, toPlain } from "./past.js";
import type { CommitRecord } from "./record.js";
import { RowPool } from "./row-pool.js";

/** The next branch is likely to fork from one of the newest few versions. Any other has a checkpoint not far before it. */
const NEWEST = 4;
const SPACING = 32;
/** How many results are kept that this walk has no use for. They may serve another branch, or the refs as they stood. */
const SPARE = 32;

/** By the keys of their landmarks. */
type Records = Map<string, CommitRecord>;
type KeptPasts = { rows: Row[]; pasts: Map<string, PlainPast> };

/** A published commit that changes the ledger. The later ones that leave it alone have the same past. */
interface Landmark {
  /** A hash of the commit, of how the judge is told to read it, and of its bases' keys. */
  key: string;
  commit: string;
}

/** What earlier walks worked out for the published commits, so that a command costs what is new since then. */
export class Checkpoints {
  private readonly pool: RowPool;
  private readonly pasts: Map<string, PlainPast>;
  private readonly records = once((): Records => this.store?.read("records") ?? new Map());
  private readonly grown = new Set<"pasts" | "records">();
  private readonly byKey: ReadonlyMap<string, Landmark>;
  private readonly worthKeeping: ReadonlySet<string | undefined>;
  /** By key, for the pasts that are or may be kept. A catalog is no plain data, so it is given again. */
  private readonly catalogs = new Map<string, CatalogVersion | undefined>();

  /** The pasts of the commits that are `wanted` will be asked for. */
  private constructor(
    private readonly store: Store | undefined,
    private readonly lines: Lines,
    private readonly wanted: ReadonlySet<string | undefined>,
    private readonly landmarks: ReadonlyMap<string | undefined, Landmark | undefined>,
  ) {
    const kept = store?.read<KeptPasts>("pasts");
    [this.pool, this.pasts] = [new RowPool(kept?.rows), kept?.pasts ?? new Map()];
    for (const { listing } of this.pasts.values()) if (listing) listing.spec = store?.originalOf(listing.spec);
    this.byKey = new Map([...landmarks.values()].filter((one) => one !== undefined).map((one) => [one.key, one]));
    const keys = [...this.byKey.keys()];
    this.worthKeeping = new Set([
      ...[...wanted, ...lines.forks()].map((commit) => landmarks.get(commit)?.key),
      ...keys.filter((_, n) => n % SPACING === SPACING - 1 || n >= keys.length - NEWEST),
    ]);
  }

  static async of(
    history: History,
    lines: Lines,
    wanted: ReadonlySet<string | undefined>,
    withMeanings: boolean,
  ): Promise<Checkpoints> {
    const store = history.cache?.(withMeanings);
    const checkpoints = new Checkpoints(store, lines, wanted, store ? await landmarksOf(history, lines) : new Map());
    const { byKey, pasts, worthKeeping, catalogs } = checkpoints;
    for (const { key, commit } of history.conduct.hasEntries ? byKey.values() : [])
      if (pasts.has(key) || worthKeeping.has(key)) catalogs.set(key, (await history.version(commit)).catalog);
    return checkpoints;
  }

  /** The commits to judge. It goes back from each that is wanted or `isDue`, as far as a checkpoint. */
  plan(isDue: (commit: string) => boolean): Set<string> {
    const [needed, unknown] = [new Set(this.wanted), [] as string[]];
    for (const commit of this.lines.inOrder().toReversed()) {
      const landmark = this.landmarks.get(commit);
      const mayChange = !landmark || landmark.commit === commit;
      const isLacking = needed.has(commit) && !this.has(commit);
      if (!isLacking && !(mayChange && isDue(commit))) continue;
      unknown.push(commit);
      for (const base of this.lines.basesOf(commit)) needed.add(base);
    }
    return new Set(unknown.reverse());
  }

  /** A past takes room only once it is asked for, and most releases' never are. */
  pastOf(commit: string): Past | undefined {
    const { key = "" } = this.landmarks.get(commit) ?? {};
    return this.pasts.has(key) ? this.unpacked(key) : undefined;
  }

  private readonly unpacked = byText((key) =>
    fromPlain(this.pasts.get(key) as PlainPast, this.pool, this.catalogs.get(key)),
  );

  recordOf(commit: string): CommitRecord | undefined {
    const landmark = this.landmarks.get(commit);
    return landmark?.commit === commit ? this.records().get(landmark.key) : undefined;
  }

  has(commit: string): boolean {
    return this.pasts.has(this.landmarks.get(commit)?.key ?? "");
  }

  notePast(commit: string, past: Past): void {
    const { key = "" } = this.landmarks.get(commit) ?? {};
    const plain =
      !this.pasts.has(key) && this.worthKeeping.has(key) && toPlain(past, this.pool, this.catalogs.get(key));
    if (!plain) return;
    this.pasts.set(key, plain);
    this.grown.add("pasts");
  }

  noteRecord(commit: string, record: CommitRecord): void {
    const landmark = this.landmarks.get(commit);
    if (landmark?.commit !== commit || this.records().has(landmark.key)) return;
    this.records().set(landmark.key, record);
    this.grown.add("records");
  }

  save(): void {
    if (this.grown.has("pasts"))
      this.store?.write<KeptPasts>("pasts", { rows: this.pool.rows, pasts: pruned(this.pasts, this.worthKeeping) });
    if (this.grown.has("records")) this.store?.write("records", pruned(this.records(), this.byKey));
  }
}

function pruned<Value>(all: Map<string, Value>, useful: { has(key: string): boolean }): Map<string, Value> {
  const spare = new Set([...all.keys()].filter((key) => !useful.has(key)).slice(-SPARE));
  return new Map([...all].filter(([key]) => useful.has(key) || spare.has(key)));
}

/** By commit: the last that changed the ledger on the way to it. One that lies before the start has none. */
async function landmarksOf(history: History, lines: Lines): Promise<Map<string, Landmark | undefined>> {
  const landmarks = new Map<string, Landmark | undefined>();
  for (const commit of lines.inOrder()) {
    if (history.isEarly(commit)) continue;
    const bases = lines.basesOf(commit);
    const continuesOne = bases.length < 2 && !bases.some(history.isEarly);
    if (continuesOne && history.isUnchanged(commit)) {
      landmarks.set(commit, landmarks.get(bases[0] ?? ""));
      continue;
    }
    const before = bases.map((base) => (history.isEarly(base) ? "early" : (landmarks.get(base)?.key ?? "")));
    // A commit's ID stands for what its files say. How they are read is in its base's key, unless that changes here.
    const shape = continuesOne && history.keepsShape(commit) ? "" : shapeOf(await history.version(commit));
    const waivers = lines.main.has(commit) ? "" : spelt(history.waivers);
    const key = sha256([before, commit, shape, history.isForgiven(commit), history.isAccepted(commit), waivers].join());
    landmarks.set(commit, { key, commit });
  }
  return landmarks;
}

const spelt = memoize((waivers: History["waivers"]) => sha256(JSON.stringify(waivers)));

function shapeOf({ content, listing, isReleased, starts, catalog }: Version): string {
  return JSON.stringify([content, listing, isReleased, starts, catalog?.reader.kind]);
}
