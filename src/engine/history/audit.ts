import { isDeepStrictEqual } from "node:util";
import { cached } from "../../core/cache.js";
import { CannotCheck } from "../../core/errors.js";
import { faultKey, underRule } from "../../core/finding.js";
import { groupBy } from "../../core/group.js";
import { listSome } from "../../core/text.js";
import { syntaxOf } from "../formats/index.js";
import { type Range, shortId } from "../git/model.js";
import { parentsOf, requireWhole, resolveRange } from "../git/range.js";
import type { Refs, Release } from "../judge/graph.js";
import type { RowStep } from "../judge/record.js";
import { diffRows, listChanges, type RowPair } from "../ledger/diff.js";
import { type Row, tableOf } from "../ledger/model.js";
import { existsIn, isAt } from "../ledger/paths.js";
import { findPolicy } from "../policy/load.js";
import { listsOnlyGenerators, type Policy, tableLedgers } from "../policy/policy.js";
import type { Symptom } from "../policy/rule.js";
import { waiverOf } from "../policy/waivers.js";
import type { TimelineStep } from "../report/timeline.js";
import { type Context, type HistoryProject, isChosen, trustedContext } from "./context.js";
import { policyOf } from "./judging-policy.js";
import { startFault } from "./landing.js";
import { noLedger, requireOwnFile } from "./ledger-reader.js";
import { viewOf } from "./published-ref.js";
import { findReleases } from "./releases.js";
import { revisionOf } from "./revision.js";
import { type Survey, survey, type Visitor } from "./survey.js";
import { readTerrain, type Terrain } from "./terrain.js";

type Line = Terrain & Survey;

export interface Audit {
  context: Context;
  range: Range;
  releases: Release[];
  problems: Symptom[];
  timeline: TimelineStep[];
  notes: string[];
  /** One for each tip of the range. */
  lines: Line[];
  commits: number;
  /** The ledgers that any audited commit has. */
  ledgers: Set<string>;
}

/** Judges the first-parent line of each tip of a range. An audit is asked for by the owner, so it takes today's policy. */
export async function runAudit(
  project: HistoryProject,
  options: { range?: string; showsAllRows?: boolean } & Partial<Pick<Context, "rules" | "rowsOnly">>,
  visit?: Visitor,
): Promise<Audit> {
  const repository = await project.repository();
  const range = await resolveRange(repository, options.range ?? "HEAD");
  const tip = range.include[0] as string;
  const onDisk = !isChosen(project.choice) && repository.workTree && (await findPolicy(repository.workTree));
  const policy = onDisk || (await policyOf(project, undefined, revisionOf(repository, tip)));
  const context = { ...(await trustedContext(project, policy, options.rules)), rowsOnly: options.rowsOnly };
  const start = await requireStart(context, range);
  const bounded = { ...range, exclude: [...range.exclude, ...(start ? await parentsOf(repository, start) : [])] };
  await requireWhole(repository, bounded);

  const releases = await findReleases(repository, policy.history.releases, viewOf(repository));
  const timeline = new Map<string, TimelineStep>();
  const see: Visitor = (commit, step, ledger, rows) => {
    visit?.(commit, step, ledger, rows);
    const [{ id, date, subject }, { path }] = [commit, ledger];
    for (const table of tableSteps(step))
      timeline.set(`${id} ${path} ${table.table}`, { commit: id, date, subject, path, ...table });
  };
  const lines: Line[] = [];
  const walk = async (): Promise<void> => {
    for (const main of range.include)
      lines.push(await auditLine(context, { main, releases }, range, see, options.showsAllRows));
  };
  const [commits] = await Promise.all([countOf(context, bounded), walk()]);

  const found = lines.flatMap((line) => line.problems);
  if (onDisk) found.push(...(await misdescribed(context, lines[0] as Line, found, tip)));
  // The lines of several tips run together where they meet.
  const problems = new Map(found.map((problem) => [[faultKey(problem), problem.path, problem.commit].join(), problem]));
  const ledgers = new Set(lines.flatMap(({ verdicts }) => [...verdicts.keys()].map(({ path }) => path)));
  const notes = [...boundsOf(policy, start), ...lines.flatMap((line) => line.notes)];
  if (ledgers.size === 0) notes.push(await requireLedger(context, tip));
  const results = { problems: [...problems.values()], timeline: [...timeline.values()], notes };
  return { context, range, releases, lines, commits, ledgers, ...results };
}

/** For the notes: what the policy leaves behind. */
function boundsOf({ ledgers }: Policy, start: string | undefined): string[] {
  const accepted = [...groupBy(ledgers, ({ acceptedUntil }) => acceptedUntil)].flatMap(([until, own]) => {
    const paths = own.map(({ path }) => path);
    return until ? `the policy accepts the faults up to ${shortId(until)} in ${listSome(paths, 3)}` : [];
  });
  return [...(start ? [`the policy starts the audit at ${shortId(start)}`] : []), ...accepted];
}

/** Git visits every commit to count them. */
async function countOf({ repository, cache }: Context, range: Range): Promise<number> {
  const key = { subject: "count of commits", inputs: [range, [...(await repository.shallowCuts())]] };
  return cached(cache, key, () => repository.count(range));
}

/** The line runs from the start, since what a commit must keep depends on all before it. Only the range is reported. */
async function auditLine(
  context: Context,
  published: Refs,
  range: Range,
  visit: Visitor,
  showsAllRows?: boolean,
): Promise<Line> {
  const { main, releases } = published;
  const terrain = await readTerrain(context, { published, earlier: range.exclude });
  const [hidden, onMain] = [terrain.graph.ancestorsOf(range.exclude), terrain.graph.linesOf([main])];
  const isReported = (commit: string): boolean =>
    range.exclude.length === 0 || (onMain.has(commit) && !hidden.has(commit));
  const earlier = range.exclude.map((commit) => ({ main: commit, releases }));
  const audited = { line: 0, isReported, tellsAftermath: true };
  const found = await survey(context, terrain, { published, audited, earlier, showsAllRows }, visit);

  // A release answers its own questions, in its own policy.
  const answers = [...found.verdicts.values()].flatMap(({ tips }) => tips.slice(1).flatMap(({ past }) => past.waivers));
  const isAnswered = (problem: Symptom): boolean =>
    problem.kind === "question" &&
    !onMain.has(problem.commit ?? "") &&
    !waiverOf(problem, context.policy.waivers) &&
    waiverOf(problem, answers) !== undefined;
  return { ...terrain, ...found, problems: found.problems.filter((problem) => !isAnswered(problem)) };
}

/** What happened under each ID, table by table. */
function tableSteps({ before, after, sizes }: RowStep): Omit<TimelineStep, "commit" | "date" | "subject" | "path">[] {
  const byTable = groupBy(diffRows(before, after, "id"), (change) => (change.after ?? change.before).table);
  const ids = (rows: (Row | RowPair)[]): string[] => rows.map((row) => ("after" in row ? row.after : row).abiId);
  return [...byTable].map(([table, changes]) => {
    const { added, retired, changed, removed, revived } = listChanges(changes, "id");
    return {
      ...tableOf({ table }),
      rows: sizes.get(table) ?? 0,
      added: ids(added),
      retired: ids(retired),
      changed: ids(changed),
      removed: ids(removed),
      revived: ids(revived),
    };
  });
}

/** Each commit is read as its own policy says, and that must not hide a mistake in the work tree's. */
async function misdescribed(
  { repository, policy }: Context,
  { layouts, verdicts }: Line,
  found: readonly Symptom[],
  tip: string,
): Promise<Symptom[]> {
  const described = (await layouts.at(tip)).policy?.ledgers;
  const withRows = [...verdicts].flatMap(([{ path }, { tips }]) => (tips[0]?.past.latest?.length ? path : []));
  const problems: Symptom[] = [];
  for (const ledger of policy.path ? tableLedgers(policy) : []) {
    if (withRows.includes(ledger.path) && described?.some((own) => isDeepStrictEqual(own, ledger))) continue;
    if (found.some(({ rule, path = "" }) => rule === "ledger/invalid" && isAt(path, ledger.path))) continue;
    const parsed = repository.workTree && (await syntaxOf(ledger).read(repository.workTree, ledger.path));
    if (parsed && !parsed.partial?.ledger.rows.length) problems.push(...underRule("ledger/invalid", parsed.faults));
  }
  return problems;
}

/** Where no commit has a ledger, the work tree must. Gives the note that says so. */
async function requireLedger({ repository, policy }: Context, tip: string): Promise<string> {
  const paths = policy.ledgers.map(({ path }) => path);
  for (const path of paths) await requireOwnFile(repository, tip, path);
  const onDisk = await Promise.all(paths.map((path) => repository.workTree && existsIn(repository.workTree, path)));
  if (onDisk.some(Boolean)) return "no audited commit has a ledger";
  if (!listsOnlyGenerators(policy)) throw noLedger(paths, "this history");
  const help = "for those, run: intrinsic-ledger check; to find files of IDs, run: intrinsic-ledger scan";
  throw new CannotCheck({ message: "the policy guards only generated files, so there are no IDs to audit", help });
}

/** The other gates read all of history where `start` leads nowhere. An audit has been told where to begin, and says so. */
async function requireStart({ repository, policy }: Context, { include }: Range): Promise<string | undefined> {
  const { start } = policy.history;
  if (!start) return undefined;
  const commit = await repository.resolve(start);
  if (!commit && (await repository.shallowCuts()).size === 0) throw new CannotCheck(startFault(start, policy.path));
  for (const tip of commit ? include : []) {
    const bases = await repository.mergeBases(tip, commit as string);
    if (!bases.includes(tip) && !bases.includes(commit as string))
      throw new CannotCheck(startFault(shortId(start), policy.path, `it is not in the history of ${shortId(tip)}`));
  }
  return commit;
}
