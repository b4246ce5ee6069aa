import { faultKey } from "../../core/finding.js";
import { once } from "../../core/memo.js";
import { readablePart } from "../ledger/format.js";
import { rowsOf } from "../ledger/model.js";
import { draftsOf, type Tip } from "./agreement.js";
import { Checkpoints } from "./checkpoints.js";
import { type Judged, judgeCommit } from "./commit.js";
import type { Lines, Refs } from "./graph.js";
import type { History } from "./model.js";
import { EARLY, joinPasts, NO_PAST, type Past } from "./past.js";
import { type CommitRecord, NO_RECORD, recordOf } from "./record.js";

export interface WalkOptions {
  /** Whether to read every old catalog. */
  withMeanings: boolean;
  /** Commits whose pasts will be asked for afterwards. The others are dropped as the walk goes on. */
  wanted?: readonly string[];
  /** Sees the record of each of these published commits that changes something, in order. */
  watcher?: Watcher;
}

export interface Watcher {
  mustSee(commit: string): boolean;
  /** Whether a commit is to be read even if its record is known. */
  rereads: boolean;
  see(commit: string, record: CommitRecord, judged?: Judged): void;
}

/** The past of every published commit. */
export class Walk {
  /** The first is the published branch. */
  tips: Tip[] = [];
  /** Those that are no checkpoints, or that the walk is still using. */
  private readonly pasts = new Map<string, Past>();

  private constructor(
    private readonly history: History,
    readonly lines: Lines,
    private readonly checkpoints: Checkpoints,
    private readonly withMeanings: boolean,
  ) {}

  static async of(history: History, refs: Refs, { withMeanings, wanted = [], watcher }: WalkOptions): Promise<Walk> {
    const lines = history.graph.lines(refs);
    const tips = [{ name: "the published branch", commit: refs.main }, ...refs.releases];
    const publishedBases = (commit: string): readonly string[] =>
      lines.published.has(commit) ? [commit] : lines.basesOf(commit).flatMap(publishedBases);
    const kept = new Set([...tips.map(({ commit }) => commit), ...wanted.flatMap(publishedBases)]);
    const checkpoints = await Checkpoints.of(history, lines, kept, withMeanings);
    const walk = new Walk(history, lines, checkpoints, withMeanings);
    await walk.go(kept, watcher);
    checkpoints.save();
    walk.tips = tips.map(({ name, commit }) => ({
      name,
      commit,
      get past() {
        return walk.publishedPast(commit ?? "") ?? NO_PAST;
      },
    }));
    return walk;
  }

  private async go(kept: ReadonlySet<unknown>, watcher?: Watcher): Promise<void> {
    const { history, lines, checkpoints, pasts } = this;
    const mustSee = (commit: string): boolean => Boolean(watcher?.mustSee(commit));
    const unknown = checkpoints.plan(
      (commit) => mustSee(commit) && (watcher?.rereads || !checkpoints.recordOf(commit)),
    );
    const lastUse = new Map<string, string>();
    for (const commit of unknown) for (const base of lines.basesOf(commit)) lastUse.set(base, commit);
    for (const commit of lines.inOrder()) {
      if (!unknown.has(commit)) {
        const record = mustSee(commit) && checkpoints.recordOf(commit);
        if (record) watcher?.see(commit, record);
        continue;
      }
      const bases = lines.basesOf(commit);
      const past = joinPasts(bases.map((base) => this.publishedPast(base) ?? NO_PAST));
      const isAsBefore = history.isUnchanged(commit) && bases.length < 2 && past !== EARLY;
      const seer = mustSee(commit) ? watcher : undefined;
      const own = history.isEarly(commit) ? EARLY : isAsBefore ? past : await this.publish(commit, past, seer);
      pasts.set(commit, own);
      checkpoints.notePast(commit, own);
      // A past holds on to its file's text, and a checkpoint does not.
      for (const base of bases)
        if (lastUse.get(base) === commit && (!kept.has(base) || checkpoints.has(base))) pasts.delete(base);
    }
  }

  private publishedPast(commit: string): Past | undefined {
    return this.pasts.get(commit) ?? this.checkpoints.pastOf(commit);
  }

  /** The same walk, with the refs elsewhere. */
  at(refs: Refs): Promise<Walk> {
    return Walk.of(this.history, refs, { withMeanings: this.withMeanings });
  }

  /** What a commit that is not published must keep. */
  async pastOf(commit: string): Promise<Past> {
    const pasts: Past[] = [];
    for (const base of this.lines.basesOf(commit)) pasts.push(await this.handedOnBy(base));
    return joinPasts(pasts);
  }

  judge(commit: string, past: Past, compareMeanings = true): Promise<Judged> {
    return judgeCommit(this.history, this.lines, commit, past, compareMeanings);
  }

  private async publish(commit: string, before: Past, watcher: Watcher | undefined): Promise<Past> {
    const { history, lines } = this;
    const { content } = await history.version(commit);
    if (content === before.content) {
      if (watcher) this.checkpoints.noteRecord(commit, NO_RECORD);
      return before;
    }
    // A release that forked before the start may keep the rows that it forked with.
    const [fork] = before === EARLY && !lines.main.has(commit) ? lines.basesOf(commit) : [];
    const past = fork
      ? { ...before, inherited: rowsOf(readablePart(await (await history.version(fork)).read(undefined))) }
      : before;
    const judged = await this.judge(commit, past, this.withMeanings);
    if (watcher) {
      const isExcused = history.isAccepted(commit) || history.isForgiven(commit);
      const made = isExcused ? [] : judged.claims().filter((claim) => !past.faults().has(faultKey(claim)));
      const record = recordOf(judged, made, history, lines.main.has(commit));
      this.checkpoints.noteRecord(commit, record);
      watcher.see(commit, record, judged);
    }
    return judged.next();
  }

  /** A commit that has landed and published nothing, as on a side branch, hands on those of its rows that were published since. */
  private async handedOnBy(commit: string): Promise<Past> {
    const own = this.publishedPast(commit);
    if (own?.isReleased || !this.tips.some(({ past }) => past.isReleased)) return own ?? this.pastOf(commit);
    const judged = await this.judge(commit, own ?? (await this.pastOf(commit)), this.withMeanings);
    const { drafts, account } = draftsOf(judged);
    const lines = this.tips.map(({ past }) => past.account.namedAs(account));
    const given = drafts.filter((row) => lines.some((line) => line.hasHad(row)));
    const next = judged.next();
    return {
      ...next,
      account: judged.account.adopting(given),
      isReleased: judged.past.isReleased || given.length > 0,
      listing: judged.past.listing ?? next.listing,
      isAside: true,
      inherited: drafts,
      faults: once(() => new Set([...next.faults(), ...judged.claims().map(faultKey)])),
    };
  }
}
