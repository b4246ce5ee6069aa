import { faultKey } from "../../core/finding.js";
import { byText, memoize, once } from "../../core/memo.js";
import { plural } from "../../core/text.js";
import type { Account, TableNames } from "../ledger/account.js";
import { bindingOf, type Row } from "../ledger/model.js";
import { tablesOf } from "../ledger/row-index.js";
import type { Symptom } from "../policy/rule.js";
import { Aftermath, type MadeClaim, shippers } from "./aftermath.js";
import { collisions, type Disagreement, divergences, type Tip } from "./agreement.js";
import { unreadVerdict } from "./catalog.js";
import type { Judged } from "./commit.js";
import type { Refs } from "./graph.js";
import { losses } from "./losses.js";
import { PastNeeded } from "./meanings.js";
import { type History, madeAt } from "./model.js";
import { isLaterValue } from "./naming.js";
import { judgeProposed, type Outcome, type Proposed } from "./proposal.js";
import { type CommitRecord, numbered, type RowStep, recordOf } from "./record.js";
import { Walk } from "./walk.js";

/** A ref's place among the published ones: 0 is the published branch, and the releases follow. */
type LineNumber = number;

/** What a gate asks. It only chooses commits. */
export interface Inquiry {
  published: Refs;
  /** Commits that are not published, parents first. The drafts of the last are held against the published lines. */
  proposed?: readonly Proposed[];
  /** Where published commits are judged: the commits to report, and the line that is asked about, unless it is gone. */
  audited?: {
    line: LineNumber | undefined;
    isReported(commit: string): boolean;
    /** Whether each problem is to say what of it still stands, and which releases shipped the old value. */
    tellsAftermath?: boolean;
  };
  /** How the refs stood before. The disagreements that they had then are not reported. */
  earlier?: readonly Refs[];
  /** The ref that a push moves, where `earlier[0]` is how the refs stood, and whether it loses commits. */
  moved?: { line: LineNumber; isShortened: boolean };
  /** Sees what each reported commit of the published branch does to the rows. */
  visit?(commit: string, step: RowStep, rows?: readonly Row[]): void;
  /** Whether `visit` is to be given all the `rows` of each version, which must then be read again. */
  showsAllRows?: boolean;
}

export interface Verdict {
  problems: Symptom[];
  notes: string[];
  /** The published lines, of which the first is the published branch. */
  tips: Tip[];
  /** The last of the proposed commits. */
  end?: Judged;
  /** Whether a reported commit adds a row. */
  givesOutIds: boolean;
}

/**
 * Judges one ledger by four sentences, which docs/reference/history.md explains:
 * 1. Each version is sound.
 * 2. Each commit keeps its past.
 * 3. Lines agree.
 * 4. Nothing published is lost.
 */
export async function judgeHistory(history: History, inquiry: Inquiry): Promise<Verdict> {
  const { audited } = inquiry;
  const changesSomething = (commit: string): boolean =>
    Boolean(audited?.isReported(commit)) && !history.isUnchanged(commit);
  const isThorough = audited !== undefined && [...history.graph.parents.keys()].some(changesSomething);
  return hear(history, inquiry, isThorough).catch((error) =>
    error instanceof PastNeeded ? hear(history, inquiry, true) : Promise.reject(error),
  );
}

/** The commit that brought a row to a tip's line, unless the published branch did. */
type ArrivalOf = (tip: string | undefined, row: Row) => string | undefined;

async function hear(history: History, inquiry: Inquiry, withMeanings: boolean): Promise<Verdict> {
  const { published, proposed = [], audited, visit, showsAllRows = false } = inquiry;
  const onMain = history.graph.lines(published).main;
  const claims: MadeClaim[] = [];
  const unread = new Set<string>();
  let givesOutIds = false;
  /** By row: the commits that gave it its ID and its name, oldest first. */
  const arrivals = new Map<string, string[]>();
  const see = (commit: string, record: CommitRecord, isReported: boolean, judged?: Judged): void => {
    for (const row of record.arrivals) arrivals.set(row, [...(arrivals.get(row) ?? []), commit]);
    if (!isReported) return;
    for (const claim of record.claims) claims.push({ commit, claim, names: record.names });
    for (const note of record.notes) unread.add(note);
    givesOutIds ||= record.givesOutIds;
    if (record.rows) visit?.(commit, record.rows, showsAllRows ? numbered(judged?.rows) : undefined);
  };
  const lineOf = byText((tip) => history.graph.linesOf([tip]));
  const arrivalOf: ArrivalOf = (tip, row) =>
    arrivals.get(bindingOf(row))?.find((commit) => tip && lineOf(tip).has(commit));
  const last = proposed.at(-1)?.commit;

  const isReported = (commit: string): boolean => Boolean(audited?.isReported(commit)) && !history.isForgiven(commit);
  const walk = await Walk.of(history, published, {
    withMeanings,
    wanted: proposed.map(({ commit }) => commit),
    watcher: {
      // A row that lines disagree on is told at the commit that brought it, which may be a release's.
      mustSee: (commit) =>
        isReported(commit) || (!onMain.has(commit) && (audited !== undefined || lineOf(last ?? "").has(commit))),
      rereads: showsAllRows,
      see: (commit, record, judged) => see(commit, record, isReported(commit), judged),
    },
  });
  const end = await judgeProposed(walk, history, proposed, (commit, judged, made) =>
    see(commit, recordOf(judged, made, history, onMain.has(commit)), true),
  );
  const aftermath = audited?.tellsAftermath ? new Aftermath(walk.tips, history.graph) : undefined;
  const made = claims.flatMap((one) =>
    settle(one, walk, history, published).map((problem) => ({ ...problem, ...aftermath?.of(one) })),
  );
  const atEnd = end
    ? await proposedEnd(end, walk, ([row, problem]) => madeAt(arrivalOf(last, row) ?? last, problem))
    : await auditedEnd(made, walk, history, inquiry, arrivalOf);

  const [note, ...more] = unread;
  const notes = note ? [more.length > 0 ? `${note}; nor in ${plural(more.length, "later version")}` : note] : [];
  // Where a problem stands twice, the later says more: an obstacle cannot be waived.
  const distinct = new Map([...made, ...atEnd.problems].map((one) => [`${faultKey(one)} ${one.commit}`, one]));
  return {
    problems: [...distinct.values()],
    notes: [...notes, ...atEnd.notes],
    tips: walk.tips,
    end: end?.judged,
    givesOutIds,
  };
}

type Remarks = Pick<Verdict, "problems" | "notes">;

/** What keeps the end of a branch from landing. */
async function proposedEnd(
  { judged, obstacles }: Outcome,
  walk: Walk,
  atArrival: (found: Disagreement) => Symptom,
): Promise<Remarks> {
  const tips = distinctLines(walk);
  const found = await collisions(judged, tips);
  // A branch may be older than the mending of a file that it has left alone.
  const isMended = tips[0]?.past.isReleased && tips[0].past.obstacles.length === 0;
  const standing = obstacles.filter((problem) => !isMended || !judged.past.obstacles.includes(problem));
  const { problems, notes } = unreadVerdict(judged.version.catalog, judged.meanings.unread);
  return { problems: [...found.map(atArrival), ...standing, ...problems], notes };
}

/** What is wrong between the published lines as they now stand, and was not before. */
async function auditedEnd(
  made: readonly Symptom[],
  walk: Walk,
  history: History,
  { audited, earlier = [], moved }: Inquiry,
  arrivalOf: ArrivalOf,
): Promise<Remarks> {
  if (!audited) return { problems: [], notes: [] };
  const before = once(() => Promise.all(earlier.map((refs) => walk.at(refs))));
  // A line that has merged the pushed commits would seem to have had their rows, so it is asked as it stood.
  const others = walk.tips.flatMap(({ commit }, n) => (n === audited.line ? [] : commit));
  const isMerged = moved && [...history.graph.ancestorsOf(others)].some(audited.isReported);
  const stood = isMerged ? (await before())[0]?.tips : undefined;
  const tips = walk.tips.map((tip, n) => (n !== audited.line && stood?.[n]) || tip);
  // A release that is pushed comes last, so unless it loses commits, the others agree as much as they did.
  const from = moved && !moved.isShortened ? moved.line : 0;
  const found = await disagreements({ tips, lines: walk.lines }, history, arrivalOf, from);
  const known = new Set<string>();
  const accepted = found.length > 0 && history.accepted ? [await walk.at(history.accepted)] : [];
  for (const then of found.length > 0 ? [...(await before()), ...accepted] : [])
    for (const [, [, problem]] of await disagreements(then, history, arrivalOf, 0)) known.add(faultKey(problem));
  const diverged = found
    .filter(([, [, problem]]) => !known.has(faultKey(problem)) && known.add(faultKey(problem)))
    .map(([{ commit }, [row, problem]]) => {
      // A release cannot be put right, so a disagreement with one stands for as long as it is found.
      const aftermath = audited.tellsAftermath && { standing: [row.catalogId], releases: shippers(row, tips) };
      return madeAt(arrivalOf(commit, row) ?? commit, { ...problem, ...aftermath });
    });

  const tip = walk.tips[audited.line ?? -1];
  // A push is one change: a row cannot leave the guard in one of its commits, and move in another.
  const [then] = moved && (moved.isShortened || made.some(({ kind }) => kind === "question")) ? await before() : [];
  const lost = moved && then ? await lostRows(then, walk.tips, tip, moved, [...made, ...diverged], history) : [];
  const obstacles = tip && (audited.line === 0 || tip.past.isReleased) ? tip.past.obstacles : [];
  const { problems, notes } = unreadVerdict(
    tip?.past.meanings.catalog,
    tip?.past.meanings.unread.values().next().value,
  );
  return { problems: [...diverged, ...lost, ...obstacles, ...problems], notes };
}

/** The problem that a claim comes to, now that every published line is known. */
function settle(
  { commit, claim, names }: MadeClaim,
  { tips, lines }: Walk,
  { graph, conduct }: History,
  { releases }: Refs,
): Symptom[] {
  const { unlessGiven, ifShipped, change: _change, ...problem } = claim;
  const accountOf = ({ past }: Tip): Account => underNames(names as TableNames)(past.account);
  if (unlessGiven) {
    const others = tips.filter((tip) => tip.commit && !graph.isAncestor(commit, tip.commit));
    if (others.some((tip) => accountOf(tip).hasHad(unlessGiven))) return [];
  }
  if (ifShipped) {
    // A release branch that the commit would continue is mended by it.
    const shipped = tips
      .slice(1)
      .filter(
        (tip, n) =>
          releases[n]?.isTag || lines.main.has(tip.commit ?? "") || !lines.basesOf(commit).includes(tip.commit ?? ""),
      );
    const rowsOf = (tip: Tip): readonly Row[] => tablesOf(accountOf(tip).rows).get(ifShipped.before?.table ?? "") ?? [];
    if (!shipped.some((tip) => rowsOf(tip).some((row) => isLaterValue(row, ifShipped, conduct)))) return [];
  }
  return [madeAt(commit, problem)];
}

/** One commit may make hundreds of claims, and each is put to every release. */
const underNames = memoize((names: TableNames) => memoize((account: Account) => account.withNames(names)));

/** A release that lies on the published branch's own line has nothing of its own. */
function distinctLines({ tips, lines }: Pick<Walk, "tips" | "lines">): Tip[] {
  return tips.filter(({ commit }, n) => n === 0 || !lines.main.has(commit ?? ""));
}

/** Those of each release with the lines before it, from one line on. */
async function disagreements(
  walk: Pick<Walk, "tips" | "lines">,
  { ledger }: History,
  arrivalOf: ArrivalOf,
  from: LineNumber,
): Promise<[Tip, Disagreement][]> {
  const apart = distinctLines(walk);
  const found: [Tip, Disagreement][] = [];
  for (const [n, tip] of apart.entries()) {
    const isOwn = (row: Row): boolean => arrivalOf(tip.commit, row) !== undefined;
    if (n > 0 && walk.tips.indexOf(tip) >= from)
      for (const one of await divergences(tip, apart.slice(0, n), tip.past.path ?? ledger.path, isOwn))
        found.push([tip, one]);
  }
  return found;
}

async function lostRows(
  before: Walk,
  tips: readonly Tip[],
  heir: Tip | undefined,
  { line, isShortened }: NonNullable<Inquiry["moved"]>,
  found: readonly Symptom[],
  { ledger }: History,
): Promise<Symptom[]> {
  const old = before.tips[line];
  if (!old?.past.isReleased) return [];
  // A line that loses commits would forget the later meaning, so it pays nothing back.
  const past = isShortened ? { ...old.past, meanings: old.past.meanings.settling(() => true) } : old.past;
  const successor =
    heir?.commit === undefined
      ? undefined
      : { account: heir.past.account, step: await before.judge(heir.commit, past) };
  // With no published branch, nothing would be guarded any more.
  const others = line === 0 && !successor ? [] : tips.filter((tip) => tip !== heir).map(({ past }) => past.account);
  const keyOf = ({ rule, table, abi_id }: Symptom): string => [rule, table, abi_id].join(" ");
  // What the new line did in its own commits is judged there.
  const told = new Set([...found.filter(({ kind }) => kind === "break").map(keyOf), ...found.map(faultKey)]);
  const isNew = (problem: Symptom): boolean => !told.has(keyOf(problem)) && !told.has(faultKey(problem));
  const lost = isShortened
    ? losses({ name: old.name, path: old.past.path ?? ledger.path, old: old.past.account, successor, others, isNew })
    : (successor?.step.claims() ?? []).filter((claim) => claim.rule === "ledger/renumbered" && isNew(claim));
  return lost.map((problem) => madeAt(heir?.commit, problem));
}
