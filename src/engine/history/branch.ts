import { faultKey, type Problem } from "../../core/finding.js";
import { UNVERIFIED } from "../../core/report.js";
import { sameIdentity } from "../ledger/diff.js";
import type { Symptom } from "../policy/rule.js";
import { isUnreadable, type JudgedLedger, judgeDrafts, judgeStep } from "../policy/rules/ledger/judge.js";
import { type LedgerAccount, unreleasedNote } from "./account.js";
import type { BranchGraph } from "./branch-graph.js";
import { BranchMeanings } from "./branch-meanings.js";
import { BranchWalk } from "./branch-walk.js";
import type { Verdict } from "./catalog-version.js";
import { type Context, rulesFor } from "./context.js";
import { divergedMeanings } from "./diverged-meanings.js";
import { distinctProblems, type Grants } from "./grants.js";
import { givesOutIds, hiddenPast } from "./hidden-past.js";
import { KeptRows } from "./kept-rows.js";
import { kindOf } from "./ledger-kind.js";
import { isRegular, requireOwnFile } from "./ledger-reader.js";
import { PENDING } from "./revision.js";
import { madeAt, type TrackedLedger } from "./version.js";

export interface BranchLedger extends Verdict {
  /** At the branch's end. */
  rows: number;
  /** Whether the published branch or the branch has this ledger at all. */
  exists: boolean;
}

/** Judges one ledger along a branch: each step keeps the rows, and their meanings, that were published at its bases. */
export async function judgeBranchLedger(
  context: Context,
  graph: BranchGraph,
  ledger: TrackedLedger,
): Promise<BranchLedger> {
  const account = graph.published.accountOf(ledger);
  const hasLedger = (id: string): boolean => graph.version(id).find(ledger).file !== undefined;
  const touched = [graph.end, ...graph.steps.flatMap(({ id, bases }) => [id, ...bases])];
  await refuseLinks(context, graph, account);
  if (!touched.some(hasLedger) && (!account.exists || account.last.parsed)) {
    return { problems: [], notes: [], rows: 0, exists: account.exists };
  }
  const grants = await graph.published.grantsOf(ledger);
  const kept = new KeptRows(graph, account, grants.ledger);
  const meanings = new BranchMeanings(context, graph, ledger);
  const isReleased = account.exists ? account.released : ledger.released;
  const drafts = graph.branch.commits !== "end" && !context.policy.history.endOnly;
  const rules = rulesFor(context, ledger, { released: isReleased, drafts });
  const { end, problems, arrivalOf } = await new BranchWalk(graph, account, kept, meanings, rules).run();

  const diverged = await ownDivergences(context, graph, account, grants, end);
  const clashes = (await clashesOf(graph, kept, judgeDrafts(end, grants.ledger, kindOf(ledger).rules), end)).filter(
    ({ abi_id }) => !diverged.some((found) => found.abi_id === abi_id),
  );
  const atEnd = await meanings.atEnd(end, kept.isGiven);
  const backports = atEnd.problems.filter(
    ({ abi_id, rule }) => rule === UNVERIFIED || !diverged.some((found) => found.abi_id === abi_id),
  );
  problems.push(...diverged, ...clashes.map((clash) => madeAt(arrivalOf(clash), clash)), ...backports);
  const hidden = hiddenPast(account, () => givesOutIds(end.published, end.ledger));
  problems.push(...inherited(context, account, end, problems), ...hidden.problems);
  const notes = [...(isReleased ? [] : [unreleasedNote(ledger)]), ...atEnd.notes, ...hidden.notes];
  return { problems, notes, rows: end.ledger?.rows.length ?? 0, exists: true };
}

/** On disk, links are followed and submodules are entered; in a commit they are not. */
async function refuseLinks(
  { repository }: Context,
  { branch, version }: BranchGraph,
  { ledger, last }: LedgerAccount,
): Promise<void> {
  const [head] = branch.heads;
  const onDisk = branch.pending && version(PENDING).find(ledger);
  const atHead = head === undefined ? undefined : version(head).find(ledger).file;
  if (head && onDisk?.file && !last.ledger && !(atHead && isRegular(atHead)))
    await requireOwnFile(repository, head, onDisk.path);
}

/** What the rows that the branch brought would break if they landed. A row that came with its merge base is not its own. */
async function clashesOf(
  { forks }: BranchGraph,
  kept: KeptRows,
  clashes: Problem[],
  end: JudgedLedger,
): Promise<Problem[]> {
  if (clashes.length === 0) return [];
  const bases = await Promise.all(forks.map((fork) => kept.rowsAt(fork)));
  const came = bases.flatMap((base) => base?.rows ?? []);
  const isOwn = ({ abi_id, catalog_id }: Problem): boolean => {
    const row = end.ledger?.rows.find(({ abiId, catalogId }) => abiId === abi_id && catalogId === catalog_id);
    return !row || !came.some((old) => old.abiId === row.abiId && sameIdentity(old, row));
  };
  return clashes.filter(isOwn);
}

/** The disagreements of a release that the branch is or continues, as far as its end still has them. */
async function ownDivergences(
  context: Context,
  { branch, range, published }: BranchGraph,
  account: LedgerAccount,
  grants: Grants,
  end: JudgedLedger,
): Promise<Problem[]> {
  const pushed = branch.pushed?.release;
  const own = grants.divergences.filter(
    ({ release, row, wasShared }) =>
      range.has(release.commit) &&
      !wasShared &&
      end.ledger?.rows.some((now) => now.abiId === row.abiId && sameIdentity(now, row)),
  );
  const meanings =
    pushed && range.has(pushed.commit) ? await divergedMeanings(context, published, account, pushed) : [];
  return distinctProblems([...own, ...meanings]);
}

/** The faults that stand on the published branch, and that the branch leaves alone. */
function inherited(
  context: Context,
  account: LedgerAccount,
  end: JudgedLedger,
  reported: readonly Problem[],
): Symptom[] {
  if (account.last.standing.size === 0 || (!end.parsed && end.standing.size === 0)) return [];
  const known = new Set(reported.map(faultKey));
  const rules = rulesFor(context, account.ledger, { released: account.released, drafts: false });
  const standing = judgeStep(
    { path: end.path, parsed: end.parsed, spec: end.spec, published: account.published },
    [],
    rules,
  ).problems;
  const commits = new Map(account.problems.map((problem) => [faultKey(problem), problem.commit]));
  return standing.flatMap((problem) => {
    const key = faultKey(problem);
    if (!account.last.standing.has(key) || known.has(key)) return [];
    // A ledger that cannot be read hides every later change, so it blocks a branch that did not break it too.
    return madeAt(commits.get(key), { ...problem, inherited: !isUnreadable(problem) });
  });
}
