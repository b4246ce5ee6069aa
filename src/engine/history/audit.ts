import { isDeepStrictEqual } from "node:util";
import { cached } from "../../core/cache.js";
import { CannotCheck } from "../../core/errors.js";
import { faultKey, underRule } from "../../core/finding.js";
import { groupBy } from "../../core/group.js";
import { listSome } from "../../core/text.js";
import { syntaxOf } from "../formats/index.js";
import { type Range, shortId } from "../git/model.js";
import { parentsOf, requireWhole, resolveRange } from "../git/range.js";
import type { Release } from "../judge/graph.js";
import type { RowStep } from "../judge/record.js";
import { diffRows, listChanges, type RowPair } from "../ledger/diff.js";
import { type Row, tableOf } from "../ledger/model.js";
import { existsIn, isAt } from "../ledger/paths.js";
import { findPolicy } from "../policy/load.js";
import { listsOnlyGenerators, tableLedgers } from "../policy/policy.js";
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

export interface Audit {
  context: Context;
  range: Range;
  releases: Release[];
  problems: Symptom[];
  timeline: TimelineStep[];
  notes: string[];
  /** One for each tip of the range. */
  lines: (Terrain & Pick<Survey, "verdicts">)[];
  commits: number;
  /** At the range's end. */
  rows: number;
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
  const notes = start ? [`the policy starts the audit at ${shortId(start)}`] : [];
  for (const [until, own] of groupBy(policy.ledgers, ({ acceptedUntil }) => acceptedUntil))
    if (until)
      notes.push(
        `the policy accepts the faults up to ${shortId(until)} in ${listSome(
          own.map(({ path }) => path),
          3,
        )}`,
      );
  const audit: Audit = {
    context,
    range,
    releases,
    problems: [],
    timeline: [],
    notes,
    lines: [],
    commits: 0,
    rows: 0,
    ledgers: new Set(),
  };
  const walk = async (): Promise<void> => {
    for (const main of range.include) await auditLine(audit, main, visit, options.showsAllRows);
  };
  [audit.commits] = await Promise.all([countOf(context, bounded), walk()]);
  if (onDisk) audit.problems.push(...(await misdescribed(audit, tip)));
  if (audit.ledgers.size === 0) await requireLedger(context, tip, notes);

  // The lines of several tips run together where they meet.
  const problems = new Map(
    audit.problems.map((problem) => [[faultKey(problem), problem.path, problem.commit].join(), problem]),
  );
  const timeline = new Map(audit.timeline.map((step) => [`${step.commit} ${step.path} ${step.table}`, step]));
  return { ...audit, problems: [...problems.values()], timeline: [...timeline.values()] };
}

/** Git visits every commit to count them. */
async function countOf({ repository, cache }: Context, range: Range): Promise<number> {
  const key = { subject: "count of commits", inputs: [range, [...(await repository.shallowCuts())]] };
  return cached(cache, key, () => repository.count(range));
}

/** The line runs from the start, since what a commit must keep depends on all before it. Only the range is reported. */
async function auditLine(audit: Audit, main: string, visit?: Visitor, showsAllRows?: boolean): Promise<void> {
  const { context, releases, range } = audit;
  const published = { main, releases };
  const terrain = await readTerrain(context, { published, earlier: range.exclude });
  const [hidden, onMain] = [terrain.graph.ancestorsOf(range.exclude), terrain.graph.linesOf([main])];
  const isReported = (commit: string): boolean =>
    range.exclude.length === 0 || (onMain.has(commit) && !hidden.has(commit));
  const earlier = range.exclude.map((commit) => ({ main: commit, releases }));
  const found = await survey(
    context,
    terrain,
    { published, audited: { line: 0, isReported, tellsAftermath: true }, earlier, showsAllRows },
    (commit, step, ledger, rows) => {
      visit?.(commit, step, ledger, rows);
      const { id, date, subject } = commit;
      for (const table of tableSteps(step))
        audit.timeline.push({ commit: id, date, subject, path: ledger.path, ...table });
    },
  );

  // A release answers its own questions, in its own policy.
  const answers = [...found.verdicts.values()].flatMap(({ tips }) => tips.slice(1).flatMap(({ past }) => past.waivers));
  const isAnswered = (problem: Symptom): boolean =>
    problem.kind === "question" &&
    !onMain.has(problem.commit ?? "") &&
    !waiverOf(problem, context.policy.waivers) &&
    waiverOf(problem, answers) !== undefined;
  audit.problems = audit.problems.concat(found.problems.filter((problem) => !isAnswered(problem)));
  audit.lines.push({ ...terrain, verdicts: found.verdicts });
  audit.notes.push(...found.notes);
  audit.rows = found.rows;
  for (const { path } of found.verdicts.keys()) audit.ledgers.add(path);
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
async function misdescribed({ context, problems: found, lines: [line] }: Audit, tip: string): Promise<Symptom[]> {
  const { repository, policy } = context;
  const described = (await line?.layouts.at(tip))?.policy?.ledgers;
  const withRows = [...(line?.verdicts ?? [])].flatMap(([{ path }, { tips }]) =>
    tips[0]?.past.latest?.length ? path : [],
  );
  const problems: Symptom[] = [];
  for (const ledger of policy.path ? tableLedgers(policy) : []) {
    if (withRows.includes(ledger.path) && described?.some((own) => isDeepStrictEqual(own, ledger))) continue;
    if (found.some(({ rule, path = "" }) => rule === "ledger/invalid" && isAt(path, ledger.path))) continue;
    const parsed = repository.workTree && (await syntaxOf(ledger).read(repository.workTree, ledger.path));
    if (parsed && !parsed.partial?.ledger.rows.length) problems.push(...underRule("ledger/invalid", parsed.faults));
  }
  return problems;
}

async function requireLedger({ repository, policy }: Context, tip: string, notes: string[]): Promise<void> {
  const paths = policy.ledgers.map(({ path }) => path);
  for (const path of paths) await requireOwnFile(repository, tip, path);
  const onDisk = await Promise.all(paths.map((path) => repository.workTree && existsIn(repository.workTree, path)));
  if (onDisk.some(Boolean)) {
    notes.push("no audited commit has a ledger");
    return;
  }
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
