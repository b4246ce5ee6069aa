import { sha256 } from "../../core/hash.js";
import { memoize } from "../../core/memo.js";
import type { Lines } from "./graph.js";
import type { History } from "./model.js";
import { fromPlain, type Past, type PlainPast, toPlain } from "./past.js";

/** The next branch is likely to fork from one of the newest few versions. Any other has a checkpoint not far before it. */
const NEWEST = 8;
const SPACING = 32;

/** The pasts that earlier walks worked out for the published commits, so that a gate costs what is new since then. */
export class Checkpoints {
  private readonly known: Map<string, PlainPast>;
  private hasGrown = false;

  private constructor(
    private readonly history: History,
    private readonly lines: Lines,
    private readonly commits: readonly string[],
    private readonly wanted: ReadonlySet<string | undefined>,
    /** By commit. Two that have one key have one past. */
    private readonly keys: ReadonlyMap<string, string>,
    private readonly worthKeeping: ReadonlySet<string | undefined>,
  ) {
    this.known = new Map(history.pasts?.read());
  }

  /** `commits` are the published ones, parents first. The pasts of those that are `wanted` will be asked for. */
  static async of(
    history: History,
    lines: Lines,
    commits: readonly string[],
    wanted: ReadonlySet<string | undefined>,
  ): Promise<Checkpoints> {
    const keys = history.pasts ? await keysOf(history, lines, commits) : new Map<string, string>();
    const forks = commits.flatMap((commit) => (lines.main.has(commit) ? [] : lines.basesOf(commit)));
    const versions = [...new Set(keys.values())];
    const worthKeeping = new Set([
      ...[...wanted, ...forks].map((commit) => keys.get(commit ?? "")),
      ...versions.filter((_, n) => n % SPACING === SPACING - 1 || n >= versions.length - NEWEST),
    ]);
    return new Checkpoints(history, lines, commits, wanted, keys, worthKeeping);
  }

  /** Goes back from each commit that is wanted or must be seen, as far as a checkpoint. What it passes is `unknown`. */
  plan(mustBeSeen: (commit: string) => boolean): { recalled: Map<string, Past>; unknown: readonly string[] } {
    const recalled = new Map<string, Past>();
    if (this.known.size === 0) return { recalled, unknown: this.commits };
    const [needed, unknown, pastOf] = [new Set(this.wanted), [] as string[], memoize(fromPlain)];
    for (const commit of this.commits.toReversed()) {
      const isSeen = mustBeSeen(commit);
      if (!isSeen && !needed.has(commit)) continue;
      const plain = isSeen ? undefined : this.known.get(this.keys.get(commit) ?? "");
      if (plain) recalled.set(commit, pastOf(plain));
      else unknown.push(commit);
      for (const base of plain ? [] : this.lines.basesOf(commit)) needed.add(base);
    }
    return { recalled, unknown: unknown.reverse() };
  }

  /** Gives the same past. One that is kept no longer holds on to its file's text. */
  noting(commit: string, past: Past): Past {
    const key = this.keys.get(commit);
    if (!key || key === EARLY || this.known.has(key) || !this.worthKeeping.has(key)) return past;
    const plain = toPlain(past);
    this.known.set(key, plain);
    this.hasGrown = true;
    return { ...past, faults: fromPlain(plain).faults };
  }

  save(): void {
    if (this.hasGrown)
      this.history.pasts?.write(new Map([...this.known].filter(([key]) => this.worthKeeping.has(key))));
  }
}

const EARLY = "early";

/** A key is a hash of all that the judge is told of a commit, and of its bases' keys. */
async function keysOf(history: History, lines: Lines, commits: readonly string[]): Promise<Map<string, string>> {
  const keys = new Map<string, string>();
  for (const commit of commits) {
    const bases = lines.basesOf(commit).map((base) => keys.get(base) ?? "");
    const [base = ""] = bases;
    if (history.isEarly(commit)) keys.set(commit, EARLY);
    else if (history.isUnchanged(commit) && bases.length < 2 && base !== EARLY) keys.set(commit, base);
    else {
      const { content, listing, isReleased, starts } = await history.version(commit);
      const excuses = [
        history.isForgiven(commit),
        history.isAccepted(commit),
        lines.main.has(commit) || history.waivers,
      ];
      keys.set(commit, sha256(JSON.stringify([bases, commit, content, listing, isReleased, starts, excuses])));
    }
  }
  return keys;
}
