import { faultKey, type Problem, underRule } from "../../core/finding.js";
import { once } from "../../core/memo.js";
import { type Range, shortId } from "../git/model.js";
import { parentsOf, requireWhole } from "../git/range.js";
import { diffRows, type RowPair, sharedPrefix } from "../ledger/diff.js";
import type { Row } from "../ledger/model.js";
import { pairTables, placeKey } from "../ledger/table.js";
import type { Symptom } from "../policy/rule.js";
import type { TimelineStep } from "../report/timeline.js";
import { type LedgerAccount, unreleasedNote, type Visitor } from "./account.js";
import type { Context } from "./context.js";
import { divergedMeanings } from "./diverged-meanings.js";
import { type Divergence, distinctProblems } from "./grants.js";
import { givesOutIds, hiddenPast } from "./hidden-past.js";
import { Published } from "./published.js";
import type { Release } from "./published-ref.js";
import { madeAt } from "./version.js";

export interface Audit {
  problems: Symptom[];
  timeline: TimelineStep[];
  notes: string[];
  commits: number;
  /** At the range's end. */
  rows: number;
  /** The ledgers that any audited commit has. */
  ledgers: string[];
  /** The account of each tip. */
  lines: Published[];
}

export interface AuditQuery {
  range: Range;
  releases: readonly Release[];
  visit?: Visitor;
}

/** Judges the first-parent line of each tip of a range. */
export async function auditRange(context: Context, query: AuditQuery): Promise<Audit> {
  const { repository, policy } = context;
  const { range } = query;
  const start = policy.history.start && (await repository.resolve(policy.history.start));
  const bounded = { ...range, exclude: [...range.exclude, ...(start ? await parentsOf(repository, start) : [])] };
  await requireWhole(repository, bounded);
  const notes = start ? [`the policy starts the audit at ${shortId(start)}`] : [];
  const audit: Audit = { problems: [], timeline: [], notes, commits: 0, rows: 0, ledgers: [], lines: [] };
  const walk = async (): Promise<void> => {
    for (const tip of range.include) await auditLine(context, tip, query, audit);
  };
  const [commits] = await Promise.all([repository.count(bounded), walk()]);
  // The lines of several tips run together where they meet.
  const problems = new Map(
    audit.problems.map((problem) => [[faultKey(problem), problem.path, problem.commit].join(), problem]),
  );
  const timeline = new Map(audit.timeline.map((step) => [`${step.commit} ${step.path} ${step.table}`, step]));
  return { ...audit, commits, problems: [...problems.values()], timeline: [...timeline.values()] };
}

async function auditLine(
  context: Context,
  tip: string,
  { range, releases, visit }: AuditQuery,
  audit: Audit,
): Promise<void> {
  const { published, inRange, isTouched } = await openRange(context, tip, range.exclude, releases);
  const walkTo = async (commit: string): Promise<Published> =>
    (await Published.open(context, { tip: commit, releases, chains: [[commit, tip]] })).walk();
  const earlier = once(() => Promise.all(range.exclude.map(walkTo)));
  const grown = new Set<string>();
  await published.walk({
    meanings: true,
    visit(commit, before, after, path) {
      if (!inRange(commit.id)) return;
      visit?.(commit, before, after, path);
      const isCut = published.all().some(({ ledger, cutAt }) => cutAt && ledger.spec && ledger.path === path);
      if (isCut && givesOutIds(before, after)) grown.add(path);
      const { id, date, subject } = commit;
      for (const step of stepsBetween(before?.rows ?? [], after?.rows ?? []))
        audit.timeline.push({ commit: id, date, subject, path, ...step });
    },
  });
  audit.lines.push(published);
  audit.rows = 0;
  for (const account of published.all().filter(({ exists }) => exists)) {
    const { ledger, last, trail } = account;
    const unread = trail?.end() ?? { problems: [], notes: [] };
    const diverged = isTouched ? await newDivergences(context, published, account, earlier) : [];
    const releasesUnread = range.exclude.length === 0 ? await unreadReleases(published, account) : [];
    const hidden = hiddenPast(account, () => grown.has(ledger.path));
    audit.problems = audit.problems.concat(
      account.problems.filter(({ commit }) => inRange(commit)),
      stillUnreadable(account, inRange),
      unread.problems,
      diverged,
      releasesUnread,
      hidden.problems,
    );
    audit.rows += last.ledger?.rows.length ?? 0;
    if (!audit.ledgers.includes(ledger.path)) audit.ledgers.push(ledger.path);
    audit.notes.push(...(account.released ? [] : [unreleasedNote(ledger)]), ...unread.notes, ...hidden.notes);
  }
}

type InRange = (commit: string | undefined) => boolean;

/** The line runs from the start, since what a step must keep depends on all before it. Only the range is reported. */
async function openRange(
  context: Context,
  tip: string,
  exclude: readonly string[],
  releases: readonly Release[],
): Promise<{ published: Published; inRange: InRange; isTouched: boolean }> {
  const open = (origin?: string): Promise<Published> =>
    Published.open(context, { tip, origin, releases, chains: [[...exclude, tip]] });
  const published = await open();
  if (exclude.length === 0) return { published, inRange: () => true, isTouched: true };
  const { layouts } = published;
  const commits = await context.repository.at("").firstParentChanges(tip, exclude, layouts.watched());
  const changes = new Set<string | undefined>(commits.map(({ id }) => id));
  const isTouched = changes.size > 0;
  // A range that touches none of the project's files needs no replay, unless a ledger that it once had is gone.
  const isWhole = layouts.ledgers.every((ledger) => layouts.version(tip).find(ledger).file);
  return {
    published: isTouched || !isWhole ? published : await open(tip),
    inRange: (commit) => changes.has(commit),
    isTouched,
  };
}

/** A file that was broken before the range, and still is, has not been read. */
function stillUnreadable({ last, problems }: LedgerAccount, inRange: InRange): Problem[] {
  const standing = problems.filter(
    (problem) => problem.rule === "ledger/invalid" && last.standing.has(faultKey(problem)),
  );
  const latest = new Map(standing.map((problem) => [faultKey(problem), problem]));
  return [...latest.values()].flatMap((problem) => (inRange(problem.commit) ? [] : { ...problem, commit: undefined }));
}

/** A part of history answers for the disagreements with releases that did not stand before it, at any of `earlier`. */
async function newDivergences(
  context: Context,
  published: Published,
  account: LedgerAccount,
  earlier: () => Promise<Published[]>,
): Promise<Problem[]> {
  const all = await divergencesOf(context, published, account);
  if (all.length === 0 || (await earlier()).length === 0) return distinctProblems(all);
  const keyOf = ({ release, row }: Divergence): string => `${release.name} ${placeKey(row)}`;
  const old = new Set<string>();
  for (const line of await earlier()) {
    const then = line.accountLike(account.ledger);
    for (const divergence of then ? await divergencesOf(context, line, then) : []) old.add(keyOf(divergence));
  }
  return distinctProblems(all.filter((divergence) => !divergence.wasShared && !old.has(keyOf(divergence))));
}

async function divergencesOf(context: Context, published: Published, account: LedgerAccount): Promise<Divergence[]> {
  const { divergences } = await published.grantsOf(account.ledger);
  return [...divergences, ...(await divergedMeanings(context, published, account))];
}

async function unreadReleases(published: Published, { ledger }: LedgerAccount): Promise<Problem[]> {
  const { releases } = await published.grantsOf(ledger);
  return releases.flatMap(({ release, parsed }) =>
    underRule("ledger/invalid", parsed.faults).map((problem) => madeAt(release.commit, problem)),
  );
}

function stepsBetween(
  before: readonly Row[],
  after: readonly Row[],
): Omit<TimelineStep, "commit" | "date" | "subject" | "path">[] {
  return pairTables(before, after).flatMap(({ table, olds, news: rows }) => {
    if (olds.length === rows.length && sharedPrefix(olds, rows) === rows.length) return [];
    const changes = describeChanges(olds, rows);
    if (Object.values(changes).every((ids) => ids.length === 0)) return [];
    return { ...(table !== undefined && { table: structuredClone(table) }), rows: rows.length, ...changes };
  });
}

function describeChanges(
  before: readonly Row[],
  after: readonly Row[],
): Pick<TimelineStep, "added" | "retired" | "changed" | "removed" | "revived"> {
  const { added, retired, changed, removed, revived } = diffRows(before, after);
  // An ID is a slice of its file's text, and would keep all of that in memory.
  const ids = (rows: (Row | RowPair)[]): string[] =>
    structuredClone(rows.map((row) => ("after" in row ? row.after : row).abiId));
  return {
    added: ids(added),
    retired: ids(retired),
    changed: ids(changed),
    removed: ids(removed),
    revived: ids(revived),
  };
}
