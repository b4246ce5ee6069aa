import { faultKey } from "../../core/finding.js";
import type { Change } from "../ledger/diff.js";
import { readablePart } from "../ledger/format.js";
import { bindingOf, nameKey, type Row, rowsOf } from "../ledger/model.js";
import type { Symptom } from "../policy/rule.js";
import { waiverOf } from "../policy/waivers.js";
import { divergence, draftsOf, type Tip } from "./agreement.js";
import { Lines } from "./graph.js";
import { byLineage } from "./lineage.js";
import { type MeaningStep, Meanings } from "./meanings.js";
import { type Claim, type History, madeAt, type Refs, type Version } from "./model.js";
import { nameChanges } from "./naming.js";
import { joinPasts, NO_PAST, type Past } from "./past.js";
import { readVersion } from "./reading.js";
import { knownFaults, obstaclesOf, type Step, stepOf, unsoundness } from "./soundness.js";

/** One commit, judged by the first two sentences. */
export interface Judged extends Step {
  version: Version;
  /** All that is wrong with it, whichever commit made it so. */
  claims: Claim[];
  meanings: MeaningStep;
  /** What it would hand on, if it were published. */
  next(): Past;
}

export interface WalkOptions {
  /** Whether to read every old catalog. */
  withMeanings: boolean;
  /** Commits whose pasts will be asked for afterwards. The others are dropped as the walk goes on. */
  wanted?: readonly string[];
  /** Sees each published commit that changes something. */
  visit?(commit: string, judged: Judged, made: Claim[]): void;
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

  static async of(history: History, refs: Refs, { withMeanings, wanted = [], visit }: WalkOptions): Promise<Walk> {
    const walk = new Walk(history, refs, withMeanings);
    const { lines, pasts } = walk;
    const commits = [...history.graph.parents.keys()].filter((commit) => lines.published.has(commit));
    const tips = [{ name: "the published branch", commit: refs.main }, ...refs.releases];
    const publishedBases = (commit: string): readonly string[] =>
      lines.published.has(commit) ? [commit] : lines.basesOf(commit).flatMap(publishedBases);
    const kept = new Set([...tips.map(({ commit }) => commit), ...wanted.flatMap(publishedBases)]);
    const lastUse = new Map(commits.flatMap((commit) => lines.basesOf(commit).map((base) => [base, commit] as const)));
    for (const commit of commits) {
      const bases = lines.basesOf(commit);
      const past = joinPasts(bases.map((base) => pasts.get(base) ?? NO_PAST));
      const isAsBefore = history.isUnchanged(commit) && bases.length < 2 && past.content !== EARLY.content;
      pasts.set(commit, history.isEarly(commit) ? EARLY : isAsBefore ? past : await walk.publish(commit, past, visit));
      for (const base of bases) if (lastUse.get(base) === commit && !kept.has(base)) pasts.delete(base);
    }
    walk.tips = tips.map(({ name, commit }) => ({ name, commit, past: pasts.get(commit ?? "") ?? NO_PAST }));
    return walk;
  }

  /** What a commit that is not published must keep. */
  async pastOf(commit: string): Promise<Past> {
    const pasts: Past[] = [];
    for (const base of this.lines.basesOf(commit)) pasts.push(await this.handedOnBy(base));
    return joinPasts(pasts);
  }

  /** Judges a commit against a past. */
  async judge(commit: string, past: Past, compareMeanings = true): Promise<Judged> {
    const { history } = this;
    const { conduct } = history;
    const version = await history.version(commit);
    const step = stepOf(version.path, past, await readVersion(past, version, conduct), conduct);
    const { account, rows, judged = [], changes, parsed } = step;
    const listing = typeof version.listing === "object" ? version.listing : undefined;
    const isReleased = past.isReleased || (Boolean(rows?.length) && (listing ?? history.ledger).released);
    // A ledger that was designed unreleased, or before the start, may come to its release with tombstones.
    const mayBeRetired =
      !past.isReleased && (!isReleased || past.latest !== undefined || past.content === EARLY.content);
    const unsound = unsoundness(step, history.rules, mayBeRetired);

    const told: Change[] = [];
    for (const change of changes)
      told.push(
        change.before && (await this.mayHideCollision(commit))
          ? await byLineage(change, commit, account, judged, history)
          : change,
      );
    const named = nameChanges([...told, ...this.passedByStart(past, version, step)], {
      ...step,
      before: account.rows,
      after: judged,
    });
    const isAccepted = (problem: Symptom | undefined): boolean => {
      const waivers = [
        ...past.waivers,
        ...(problem?.kind === "question" ? version.waivers : []),
        ...(this.lines.main.has(commit) ? [] : history.waivers),
      ];
      return !problem || history.isForgiven(commit) || waiverOf(problem, waivers) !== undefined;
    };
    const meanings = compareMeanings
      ? await past.meanings.after(
          version.catalog,
          () => withStatuses(account.all(), rows),
          isAccepted,
          this.lines.published.has(commit),
        )
      : { meanings: new Meanings(version.catalog), problems: new Map(), notes: [] };
    if (this.lines.published.has(commit) && !this.lines.main.has(commit)) spellAsDivergences(named, meanings);

    const ledger = readablePart(parsed);
    const accepted = new Set(changes.filter((_, n) => isAccepted(named.get(told[n] as Change))));
    const left = changes.flatMap(({ kind, before }) =>
      before && kind !== "reused" && kind !== "returned" ? [[bindingOf(before), commit] as const] : [],
    );
    const next = (): Past => ({
      account: rows && isReleased ? account.after(rows, changes, (change) => accepted.has(change)) : account,
      meanings: meanings.meanings,
      isReleased,
      header:
        past.header ??
        (isReleased && ledger ? { schema: ledger.schema, intrinsicAbi: ledger.intrinsicAbi } : undefined),
      listing: (rows && listing) || past.listing,
      starts: listing ? version.starts : past.starts,
      waivers: version.waivers,
      content: version.content,
      path: version.path,
      latest: rows ?? past.latest,
      inherited: past.inherited,
      departures: left.length > 0 ? new Map([...past.departures, ...left]) : past.departures,
      faults: new Set([
        ...unsound.map(faultKey),
        ...(rows ? [] : [...past.faults].filter((key) => !/^\["ledger\/(invalid|deleted)"/.test(key))),
      ]),
      unreadText: parsed?.partial?.unreadText,
      obstacles: obstaclesOf(step).map(
        (problem) => past.obstacles.find((old) => faultKey(old) === faultKey(problem)) ?? madeAt(commit, problem),
      ),
    });
    return { ...step, version, claims: [...unsound, ...named.values(), ...meanings.problems.keys()], meanings, next };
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
    const known = knownFaults(judged, past.faults);
    visit?.(
      commit,
      judged,
      judged.claims.filter((claim) => !known.has(faultKey(claim))),
    );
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
      inherited: drafts,
      faults: new Set([...next.faults, ...judged.claims.map(faultKey)]),
    };
  }

  /** Only a merge, or a commit after one, can have a row that was written without the published one in sight. */
  private async mayHideCollision(commit: string): Promise<boolean> {
    const [first = "", ...others] = await this.history.parentsOf(commit);
    return others.length > 0 || !(this.lines.published.has(commit) || this.lines.published.has(first));
  }

  /** The removed rows that a new `start` leaves behind. Their IDs stay taken all the same. */
  private passedByStart(past: Past, { starts, listing }: Version, { account }: Step): Change[] {
    if (!past.listing || typeof listing !== "object" || `${starts}` === `${past.starts}`) return [];
    const isBefore = (row: Row, commits: readonly string[]): boolean =>
      commits.some((start) => this.history.graph.isAncestor(past.departures.get(bindingOf(row)) ?? "", start));
    const passed = account.removed().filter((row) => isBefore(row, starts) && !isBefore(row, past.starts));
    return passed.map((row) => ({ kind: "unguarded", before: row, after: row }));
  }
}

const EARLY: Past = { ...NO_PAST, content: "early" };

/** The published rows by key, each with the status that a version gives it. A revived row has a meaning again. */
function withStatuses(published: readonly Row[], rows: readonly Row[] = []): Map<string, Row> {
  const statuses = new Map(rows.map((row) => [nameKey(row), row.status]));
  const now = (row: Row): Row => {
    const status = statuses.get(nameKey(row)) ?? row.status;
    return status === row.status ? row : { ...row, status };
  };
  return new Map(published.toReversed().map((row) => [nameKey(row), now(row)]));
}

/** Version 1 of the policy waived what a release changed as a disagreement with the published branch. */
function spellAsDivergences(named: ReadonlyMap<Change, Claim>, meanings: MeaningStep): void {
  const add = (problem: Symptom, spelling: Partial<Symptom>): void => {
    problem.formerly = [...(problem.formerly ?? []), { ...problem, ...spelling, rule: "ledger/diverged" }];
  };
  for (const [{ before, after }, problem] of named) if (before && after) add(problem, divergence(after, before));
  for (const problem of meanings.problems.keys()) add(problem, {});
}
