import { faultKey } from "../../core/finding.js";
import { once } from "../../core/memo.js";
import { readablePart } from "../ledger/format.js";
import { rowsOf } from "../ledger/model.js";
import { draftsOf, type Tip } from "./agreement.js";
import { Checkpoints } from "./checkpoints.js";
import { type Judged, judgeCommit } from "./commit.js";
import { Lines, type Refs } from "./graph.js";
import type { Claim, History } from "./model.js";
import { EARLY, joinPasts, NO_PAST, type Past } from "./past.js";

export interface WalkOptions {
  /** Whether to read every old catalog. */
  withMeanings: boolean;
  /** Commits whose pasts will be asked for afterwards. The others are dropped as the walk goes on. */
  wanted?: readonly string[];
  /** The commits that `visit` must see. It may be spared the others. */
  mustBeSeen?(commit: string): boolean;
  /** Sees each published commit that changes something. */
  visit?(commit: string, judged: Judged, made: () => Claim[]): void;
}

/** The past of every published commit. */
export class Walk {
  readonly lines: Lines;
  /** The first is the published branch. */
  tips: Tip[] = [];
  private readonly pasts = new Map<string, Past>();

  private constructor(
    private readonly history: History,
    refs: Refs,
    private readonly withMeanings: boolean,
  ) {
    this.lines = new Lines(history.graph, refs);
  }

  static async of(history: History, refs: Refs, options: WalkOptions): Promise<Walk> {
    const { withMeanings, wanted = [], mustBeSeen = () => false, visit } = options;
    const walk = new Walk(history, refs, withMeanings);
    const { lines, pasts } = walk;
    const commits = [...history.graph.parents.keys()].filter((commit) => lines.published.has(commit));
    const tips = [{ name: "the published branch", commit: refs.main }, ...refs.releases];
    const publishedBases = (commit: string): readonly string[] =>
      lines.published.has(commit) ? [commit] : lines.basesOf(commit).flatMap(publishedBases);
    const kept = new Set([...tips.map(({ commit }) => commit), ...wanted.flatMap(publishedBases)]);
    const checkpoints = await Checkpoints.of(history, lines, commits, kept);
    const { recalled, unknown } = checkpoints.plan((commit) => mustBeSeen(commit) && !history.isUnchanged(commit));
    for (const [commit, past] of recalled) pasts.set(commit, past);

    const lastUse = new Map(unknown.flatMap((commit) => lines.basesOf(commit).map((base) => [base, commit] as const)));
    for (const commit of unknown) {
      const bases = lines.basesOf(commit);
      const past = joinPasts(bases.map((base) => pasts.get(base) ?? NO_PAST));
      const isAsBefore = history.isUnchanged(commit) && bases.length < 2 && past !== EARLY;
      const own = history.isEarly(commit) ? EARLY : isAsBefore ? past : await walk.publish(commit, past, visit);
      pasts.set(commit, checkpoints.noting(commit, own));
      for (const base of bases) if (lastUse.get(base) === commit && !kept.has(base)) pasts.delete(base);
    }
    checkpoints.save();
    walk.tips = tips.map(({ name, commit }) => ({ name, commit, past: pasts.get(commit ?? "") ?? NO_PAST }));
    return walk;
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

  private async publish(commit: string, before: Past, visit: WalkOptions["visit"]): Promise<Past> {
    const { history, lines } = this;
    const { content } = await history.version(commit);
    if (content === before.content) return before;
    // A release that forked before the start may keep the rows that it forked with.
    const [fork] = before === EARLY && !lines.main.has(commit) ? lines.basesOf(commit) : [];
    const past = fork
      ? { ...before, inherited: rowsOf(readablePart(await (await history.version(fork)).read(undefined))) }
      : before;
    const judged = await this.judge(commit, past, this.withMeanings);
    visit?.(commit, judged, () => judged.claims().filter((claim) => !past.faults().has(faultKey(claim))));
    return judged.next();
  }

  /** A commit that has landed and published nothing, as on a side branch, hands on those of its rows that were published since. */
  private async handedOnBy(commit: string): Promise<Past> {
    const own = this.pasts.get(commit);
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
