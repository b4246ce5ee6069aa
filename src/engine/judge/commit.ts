import { once } from "../../core/memo.js";
import type { Account } from "../ledger/account.js";
import type { Change } from "../ledger/diff.js";
import { readablePart } from "../ledger/format.js";
import { bindingOf, describeRow, nameKey, type Row } from "../ledger/model.js";
import type { Symptom } from "../policy/rule.js";
import { waiverOf } from "../policy/waivers.js";
import { divergence } from "./agreement.js";
import type { Lines } from "./graph.js";
import { byLineage } from "./lineage.js";
import { type MeaningStep, Meanings, type PublishedRows } from "./meanings.js";
import { type Claim, type History, madeAt, ownListing, type Version } from "./model.js";
import { nameChange, nameChanges } from "./naming.js";
import { EARLY, type Past, settled } from "./past.js";
import { readVersion } from "./reading.js";
import { type Step, stepOf, unsoundness, wrongsOf } from "./soundness.js";

/** One commit, judged by the first two sentences. */
export interface Judged extends Step {
  past: Past;
  version: Version;
  isReleased: boolean;
  /** All that is wrong with it, whichever commit made it so. */
  claims(): Claim[];
  meanings: MeaningStep;
  /** What it would hand on, if it were published. */
  next(): Past;
}

export async function judgeCommit(
  history: History,
  lines: Lines,
  commit: string,
  handed: Past,
  compareMeanings = true,
): Promise<Judged> {
  const isPublished = lines.published.has(commit);
  const landed = [...handed.waivers, ...(lines.main.has(commit) ? [] : history.waivers)];
  const past = settled(handed, isPublished ? handed.waivers : landed);
  const version = await history.version(commit);
  if (isAsPublished(version, past) && history.rules.length === 0) return unchanged(version, past, history);
  const step = stepOf(version.path, past.header, await readVersion(past, version, history.conduct), history.conduct);
  const { account, rows, judged = [] } = step;
  // A first version adds thousands of rows, and an addition breaks nothing by itself.
  const changes = step.changes.filter(({ before }) => before);
  const isReleased = past.isReleased || (Boolean(rows?.length) && version.isReleased);
  // A ledger that was designed unreleased, or before the start, may come to its release with tombstones.
  const mayBeRetired = !past.isReleased && (!isReleased || past.latest !== undefined || past.content === EARLY.content);
  // Most versions are old ones that no gate reports, and need no such look. It must not keep their past in memory.
  const unsound = once(unsoundness.bind(undefined, step, history.rules, mayBeRetired, past.leftOut));

  const told = await byLineage({ ...step, changes, past }, commit, history, lines);
  const named = nameChanges(told, { ...step, before: account.rows, after: judged });
  const unaccepted = (problem: Symptom | undefined): Symptom | undefined => {
    const isWaived =
      problem && (waiverOf(problem, landed) ?? (problem.kind === "question" && waiverOf(problem, version.waivers)));
    const isExcused = history.isForgiven(commit) || history.isAccepted(commit);
    return problem && !isExcused && !isWaived ? madeAt(commit, problem) : undefined;
  };
  const meanings = compareMeanings
    ? await past.meanings.after(version.catalog, publishedRows(account, rows), unaccepted, isPublished)
    : { meanings: new Meanings(version.catalog), problems: new Map(), notes: [] };
  if (isPublished && !lines.main.has(commit)) spellAsDivergences(named, meanings);

  const ofChanges = [
    ...[...named].map(([change, claim]) => ({ ...claim, change })),
    ...passedByStart(step, past, version, history),
    ...meanings.problems.keys(),
    ...(await changedOnTheWay(step, version)),
  ];
  const faults = new Map<Change, Symptom>();
  for (const [n, change] of changes.entries()) {
    const fault = unaccepted(named.get(told[n] as Change));
    if (fault) faults.set(change, fault);
  }
  const result = { ...step, past, version, isReleased, meanings, claims: () => [...unsound(), ...ofChanges] };
  return { ...result, next: () => handedOn(commit, { ...result, changes }, unsound, faults) };
}

function isAsPublished({ content, exists }: Version, past: Past): boolean {
  return content === past.content && exists && past.isReleased && !past.isAside && past.obstacles.length === 0;
}

/** A version that is just the published one has nothing new to answer for, and need not be read. */
function unchanged(version: Version, past: Past, { conduct }: History): Judged {
  const { account, meanings, header } = past;
  const reading = { parsed: { faults: [] }, account, rows: account.rows, judged: undefined };
  return {
    ...stepOf(version.path, header, reading, conduct),
    ...{ past, version, isReleased: true, meanings: { meanings, problems: new Map(), notes: [] } },
    claims: () => [],
    next: () => past,
  };
}

function handedOn(
  commit: string,
  judged: Omit<Judged, "next">,
  unsound: () => Claim[],
  faults: Map<Change, Symptom>,
): Past {
  const { past, account, rows, changes, version, isReleased } = judged;
  const [listing, ledger] = [ownListing(version), isReleased ? readablePart(judged.parsed) : undefined];
  const left = changes.flatMap(({ kind, before }) =>
    before && kind !== "reused" && kind !== "returned" ? bindingOf(before) : [],
  );
  return {
    ...wrongsOf(commit, judged, unsound, [past]),
    account: rows && isReleased ? account.after(rows, changes, faults) : account,
    meanings: judged.meanings.meanings,
    isReleased,
    header: past.header ?? (ledger && { schema: ledger.schema, intrinsicAbi: ledger.intrinsicAbi }),
    listing: (rows && listing) || past.listing,
    starts: listing ? version.starts : past.starts,
    waivers: version.waivers,
    content: version.content,
    path: version.path,
    latest: rows ?? past.latest,
    leftOut: rows ? (judged.parsed?.guessed ?? []) : past.leftOut,
    inherited: past.inherited,
    departures: left.length > 0 ? [...past.departures, [commit, left]] : past.departures,
  };
}

/** A table that goes to another of the policy's ledgers leaves this one's guard, and may break nothing as it goes. */
async function changedOnTheWay(step: Step, version: Version): Promise<Claim[]> {
  const { account, conduct } = step;
  const gone = new Set(step.changes.flatMap(({ kind, before }) => (kind === "vanished" ? before.table : [])));
  const after = gone.size > 0 ? (await version.rowsOfOthers()).filter(({ table }) => gone.has(table)) : [];
  if (after.length === 0) return [];
  const breaks = account.changes(after, conduct).filter(({ kind }) => kind === "renumbered" || kind === "reused");
  return [...nameChanges(breaks, { ...step, before: account.rows, after }).values()];
}

/** The removed rows that a new `start` leaves behind. Their IDs stay taken all the same. */
function passedByStart(step: Step, past: Past, version: Version, { graph }: History): Claim[] {
  const { account } = step;
  const { starts } = version;
  if (!past.listing || !ownListing(version) || `${starts}` === `${past.starts}`) return [];
  const departures = new Map(past.departures.flatMap(([commit, rows]) => rows.map((row) => [row, commit])));
  const isBefore = (row: Row, commits: readonly string[]): boolean =>
    commits.some((start) => graph.isAncestor(departures.get(bindingOf(row)) ?? "", start));
  const passed = account.removed().filter((row) => isBefore(row, starts) && !isBefore(row, past.starts));
  return passed.flatMap((row) => {
    const claim = nameChange({ kind: "unguarded", before: row, after: row }, step);
    const message = `${describeRow(row)} was published and removed, and the new \`start\` leaves that behind`;
    return claim ? { ...claim, message, help: "keep the earlier `start`" } : [];
  });
}

/** A revived row has a meaning again, so each row has the status that the version gives it. */
function publishedRows(account: Account, rows: readonly Row[] = []): PublishedRows | undefined {
  if (account.isEmpty()) return undefined;
  return (keys) => {
    const byKey = (all: readonly Row[]) =>
      all.filter((row) => keys.has(nameKey(row))).map((row) => [nameKey(row), row] as const);
    const now = new Map(byKey(rows));
    return new Map(
      byKey(account.all())
        .reverse()
        .map(([key, row]) => [key, { ...row, status: (now.get(key) ?? row).status }]),
    );
  };
}

/** Version 1 of the policy waived what a release changed as a disagreement with the published branch. */
function spellAsDivergences(named: ReadonlyMap<Change, Claim>, meanings: MeaningStep): void {
  const add = (problem: Symptom, spelling: Partial<Symptom>): void => {
    problem.formerly = [...(problem.formerly ?? []), { ...problem, ...spelling, rule: "ledger/diverged" }];
  };
  for (const [{ before, after }, problem] of named) if (before && after) add(problem, divergence(after, before));
  for (const problem of meanings.problems.keys()) add(problem, {});
}
