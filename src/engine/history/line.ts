import { CannotCheck, InvalidInput } from "../../core/errors.js";
import type { Problem } from "../../core/finding.js";
import type { CommitSummary, GitFile, GitFiles } from "../git/model.js";
import type { Ledger } from "../ledger/model.js";
import { parsePolicy } from "../policy/load.js";
import { type LedgerPolicy, POLICY_PATH } from "../policy/policy.js";
import { baseline, type JudgedLedger, judgeStep, publishedAfter } from "../policy/rules/ledger/judge.js";
import { type Context, rulesFor } from "./context.js";
import { LedgerReader } from "./ledger-reader.js";

/** The first-parent line up to a commit: where it starts, and each commit that changes a watched file. */
export interface Line {
  /** Taken as published. Absent when the line runs from the root. */
  origin?: { id: string; files: GitFiles };
  changes: (CommitSummary & { files: GitFiles })[];
}

/** One ledger at the end of a line. */
export interface Replay {
  last: JudgedLedger;
  /** Each row as it was first published, whatever became of it. */
  published: Ledger | undefined;
  problems: Problem[];
}

/** Sees each readable version, with the readable one before it. A released ledger's first version is its release. */
export type Visitor = (commit: CommitSummary, before: Ledger | undefined, after: Ledger | undefined) => void;

/** The commit at which the policy starts the audit, if this clone is not cut after it. */
export async function findStart({ repository, policy }: Context): Promise<string | undefined> {
  const { start } = policy.history;
  const commit = start && (await repository.resolve(start));
  if (!start || commit || (await repository.shallowCuts()).size > 0) return commit;
  throw new CannotCheck({
    path: policy.path,
    message: `auditing starts at ${start}, and this repository has no such commit`,
    help: "correct `start` under [history]; a rebase or a squash gives a commit a new ID",
  });
}

export async function readLine(
  context: Context,
  tip: string,
  origin: string | undefined,
  paths: readonly string[],
): Promise<Line> {
  const { repository } = context;
  const watched = context.policy.path ? [...paths, POLICY_PATH] : paths;
  const origins = origin ? [origin] : [];
  const commits = await repository.firstParentChanges(tip, origins, watched);
  const files = await repository.filesAt([...commits.map(({ id }) => id), ...origins], watched);
  return {
    origin: origin ? { id: origin, files: files.at(-1) as GitFiles } : undefined,
    changes: commits.map((commit, n) => ({ ...commit, files: files[n] as GitFiles })),
  };
}

/** Judges each step of a line against all that was published before it. */
export async function replay(
  context: Context,
  ledger: LedgerPolicy,
  { origin, changes }: Line,
  visit?: Visitor,
): Promise<Replay> {
  const { path } = ledger;
  const reader = new LedgerReader(context.repository, ledger);
  let file = origin?.files.get(path);
  reader.expect([file, ...changes.map(({ files }) => files.get(path))]);
  let last = baseline(path, await reader.read(file));
  let released = ledger.released && file !== undefined;
  let published = released ? last.ledger : undefined;
  let readable = last.ledger;
  let visited = readable;
  const problems: Problem[] = last.problems.map((problem) => ({ ...problem, commit: origin?.id }));

  for (const { files, ...commit } of changes) {
    const next = files.get(path);
    const releasing: boolean =
      !released && ledger.released && next !== undefined && !(await marksUnreleased(context, files, path));
    if (!sameFile(file, next)) {
      // The commit that releases a ledger may also be the last to rebuild it.
      const rules = rulesFor(context, { released: released || (releasing && !file) });
      const version = { path, parsed: await reader.read(next), published };
      last = judgeStep(
        version,
        [last],
        rules.filter(({ id }) => id !== "ledger/draft-changed"),
      );
      for (const problem of last.problems) problems.push({ ...problem, commit: commit.id });
      if (last.ledger || !next) readable = last.ledger;
    }
    released ||= releasing;
    if (readable !== visited && (released || !ledger.released)) {
      visit?.(commit, visited, readable);
      visited = readable;
    }
    if (released && (releasing || !sameFile(file, next))) published = publishedAfter(last);
    file = next;
  }
  return { last, published, problems };
}

function sameFile(a: GitFile | undefined, b: GitFile | undefined): boolean {
  return a?.id === b?.id;
}

/** A commit's own policy can put off a ledger's first release. Nothing can take a release back. */
async function marksUnreleased({ repository }: Context, files: GitFiles, path: string): Promise<boolean> {
  const file = files.get(POLICY_PATH);
  if (!file) return false;
  try {
    const { ledgers } = parsePolicy(await repository.readBlob(file.id), POLICY_PATH);
    return ledgers.some((ledger) => ledger.path === path && !ledger.released);
  } catch (error) {
    if (error instanceof InvalidInput) return false;
    throw error;
  }
}

/** All that is audited up to a commit. It is slow in a long history, so it is read only where a verdict hangs on it. */
export async function lineUpTo(context: Context, commit: string, paths: readonly string[]): Promise<Line> {
  const start = await findStart(context);
  const bases = start ? await context.repository.mergeBases(start, commit) : [];
  const origin = [start, commit].find((id) => id !== undefined && bases.includes(id));
  return readLine(context, commit, origin, paths);
}

export async function replayUpTo(context: Context, ledger: LedgerPolicy, commit: string): Promise<Replay> {
  return replay(context, ledger, await lineUpTo(context, commit, [ledger.path]));
}
