import { CannotCheck } from "../../core/errors.js";
import { faultKey, type Problem } from "../../core/finding.js";
import { type Range, shortId } from "../git/model.js";
import { parentsOf, requireWhole } from "../git/range.js";
import { diffRows, type RowPair } from "../ledger/diff.js";
import type { Row } from "../ledger/model.js";
import { baseline } from "../policy/rules/ledger/judge.js";
import { unreleasedNote } from "./branch-report.js";
import { type Context, withLaterVersions } from "./context.js";
import { findStart, type Line, readLine, replay, type Visitor } from "./line.js";
import { judgeLineMeanings, meaningPaths } from "./meanings.js";

/** A published commit that changed a ledger's rows. The lists hold ABI IDs. */
export interface TimelineStep {
  commit: string;
  /** When it was committed, in UTC. */
  date: string;
  subject: string;
  path: string;
  /** How many the ledger has after it. */
  rows: number;
  added: string[];
  retired: string[];
  changed: string[];
  removed: string[];
  revived: string[];
}

export interface Audit {
  problems: Problem[];
  timeline: TimelineStep[];
  notes: string[];
  commits: number;
  /** At the range's end. */
  rows: number;
  /** The ledgers that any audited commit has. */
  ledgers: string[];
}

/** Judges the first-parent line of each tip of a range. */
export async function auditRange(context: Context, range: Range, visit?: Visitor): Promise<Audit> {
  const { repository } = context;
  const start = await findStart(context);
  const bounded = { ...range, exclude: [...range.exclude, ...(start ? await parentsOf(repository, start) : [])] };
  await requireWhole(repository, bounded);
  const notes = start ? [`the policy starts the audit at ${shortId(start)}`] : [];
  const audit: Audit = { problems: [], timeline: [], notes, commits: 0, rows: 0, ledgers: [] };
  const walk = async (): Promise<void> => {
    for (const tip of range.include) await auditLine(context, tip, range.exclude, start, audit, visit);
  };
  const [commits] = await Promise.all([repository.count(bounded), walk()]);
  // The lines of several tips run together where they meet.
  const unique = <T>(items: T[]): T[] => [...new Map(items.map((item) => [JSON.stringify(item), item])).values()];
  const { problems, timeline } = audit;
  return {
    ...audit,
    commits,
    ...(range.include.length > 1 && { problems: unique(problems), timeline: unique(timeline) }),
  };
}

async function auditLine(
  context: Context,
  tip: string,
  exclude: readonly string[],
  start: string | undefined,
  audit: Audit,
  visit?: Visitor,
): Promise<void> {
  const origin = start && (await originOf(context, start, tip));
  if (start && !origin) return;
  const { ledgers, answer } = await withLaterVersions(
    context.policy.ledgers,
    (paths) => readRange(context, tip, exclude, origin, [...paths, ...meaningPaths(context)]),
    ({ line }, path) => has(line, path),
  );
  const { line, inRange } = answer;
  const steps: TimelineStep[] = [];
  audit.rows = 0;
  for (const ledger of ledgers.filter(({ path }) => has(line, path))) {
    const { path } = ledger;
    const { last, problems } = await replay(context, ledger, line, (commit, before, after) => {
      if (!inRange(commit.id)) return;
      visit?.(commit, before, after);
      const changes = describeChanges(before?.rows ?? [], after?.rows ?? []);
      if (Object.values(changes).every((ids) => ids.length === 0)) return;
      steps.push({
        commit: commit.id,
        date: commit.date,
        subject: commit.subject,
        path,
        rows: after?.rows.length ?? 0,
        ...changes,
      });
    });
    // A file that was broken before the range, and still is, has not been read.
    const unread = last.parsed?.ledger
      ? []
      : baseline(path, last.parsed).problems.filter(({ rule }) => rule === "ledger/invalid");
    const causes = new Set(
      unread.map((fault) => problems.findLast((problem) => faultKey(problem) === faultKey(fault))),
    );
    for (const problem of problems) {
      if (inRange(problem.commit)) audit.problems.push(problem);
      else if (causes.has(problem))
        audit.problems.push(line.changes.length > 0 ? problem : { ...problem, commit: undefined });
    }
    audit.rows += last.ledger?.rows.length ?? 0;
    if (!audit.ledgers.includes(path)) audit.ledgers.push(path);
    if (!ledger.released) audit.notes.push(unreleasedNote(ledger));
  }
  const order = new Map(line.changes.map(({ id }, n) => [id, n]));
  audit.timeline = audit.timeline.concat(steps.sort((a, b) => (order.get(a.commit) ?? 0) - (order.get(b.commit) ?? 0)));

  const meanings = await judgeLineMeanings(context, line);
  audit.problems = audit.problems.concat(meanings.problems.filter(({ commit }) => !commit || inRange(commit)));
  audit.notes.push(...meanings.notes);
}

/** `undefined` for a tip that is older than the start. */
async function originOf({ repository, policy }: Context, start: string, tip: string): Promise<string | undefined> {
  const bases = await repository.mergeBases(start, tip);
  if (bases.includes(start)) return start;
  if (bases.includes(tip)) return undefined;
  throw new CannotCheck({
    path: policy.path,
    message: `auditing starts at ${shortId(start)}, which is not in the history of ${shortId(tip)}`,
    help: "audit the published branch, or correct `start` under [history]",
  });
}

/** The line runs from the start, since what a step must keep depends on all before it. Only the range is reported. */
async function readRange(
  context: Context,
  tip: string,
  exclude: readonly string[],
  origin: string | undefined,
  paths: readonly string[],
): Promise<{ line: Line; inRange(commit: string | undefined): boolean }> {
  if (exclude.length === 0) return { line: await readLine(context, tip, origin, paths), inRange: () => true };
  const changes = new Set((await context.repository.firstParentChanges(tip, exclude, paths)).map(({ id }) => id));
  const line = await readLine(context, tip, changes.size > 0 ? origin : tip, paths);
  return { line, inRange: (commit) => changes.has(commit ?? "") };
}

function has({ origin, changes }: Line, path: string): boolean {
  return origin?.files.has(path) === true || changes.some(({ files }) => files.has(path));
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
