import { faultKey } from "../../core/finding.js";
import { plural } from "../../core/text.js";
import type { Account } from "../ledger/account.js";
import { bindingOf, type Row } from "../ledger/model.js";
import type { Symptom } from "../policy/rule.js";
import { collisions, type Disagreement, divergences, type Tip } from "./agreement.js";
import { unreadVerdict } from "./catalog.js";
import { losses } from "./losses.js";
import { PastNeeded } from "./meanings.js";
import { type Claim, type History, madeAt, type Refs } from "./model.js";
import { judgeProposed, type Proposed } from "./proposal.js";
import { type Judged, Walk } from "./walk.js";

/** A ref's place among the published ones: 0 is the published branch, and the releases follow. */
type LineNumber = number;

/** What a gate asks. It only chooses commits. */
export interface Inquiry {
  published: Refs;
  /** Commits that are not published, parents first. The drafts of the last are held against the published lines. */
  proposed?: readonly Proposed[];
  /** Where published commits are judged: the commits to report, and the line that is asked about, unless it is gone. */
  audited?: { line: LineNumber | undefined; isReported(commit: string): boolean };
  /** How the refs stood before. The disagreements that they had then are not reported. */
  earlier?: readonly Refs[];
  /** A ref that has lost commits since `earlier[0]`. */
  shortened?: LineNumber;
  /** Sees what each reported commit of the published branch does to the rows. */
  visit?(commit: string, before: readonly Row[], after: readonly Row[]): void;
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

async function hear(history: History, inquiry: Inquiry, withMeanings: boolean): Promise<Verdict> {
  const { published, proposed = [], audited } = inquiry;
  const verdict: Verdict = { problems: [], notes: [], tips: [], givesOutIds: false };
  const claims: { commit: string; claim: Claim; account: Account }[] = [];
  const unread: string[] = [];
  /** By row: the commits that gave it its ID and its name, oldest first. */
  const arrivals = new Map<string, string[]>();
  const record = (commit: string, { changes, account, meanings }: Judged, made: Claim[], isReported: boolean): void => {
    for (const { after } of onMain.has(commit) ? [] : changes)
      if (after) arrivals.set(bindingOf(after), [...(arrivals.get(bindingOf(after)) ?? []), commit]);
    if (!isReported) return;
    for (const claim of made) claims.push({ commit, claim, account });
    unread.push(...meanings.notes);
    verdict.givesOutIds ||= changes.some(({ kind }) => kind === "added");
  };
  const atArrival =
    (tip: string | undefined) =>
    ([row, problem]: Disagreement): Symptom =>
      madeAt(arrivals.get(bindingOf(row))?.find((commit) => history.graph.linesOf([tip]).has(commit)) ?? tip, problem);

  const onMain = history.graph.linesOf([published.main]);
  const walk = await Walk.of(history, published, {
    withMeanings,
    wanted: proposed.map(({ commit }) => commit),
    visit(commit, judged, made) {
      const isReported = Boolean(audited?.isReported(commit)) && !history.isForgiven(commit);
      record(commit, judged, made, isReported);
      if (isReported && onMain.has(commit)) showRows(commit, judged, history, inquiry);
    },
  });
  const { tips } = walk;
  const [main] = tips as [Tip];
  const end = await judgeProposed(walk, history, proposed, (commit, judged, made) =>
    record(commit, judged, made, true),
  );
  verdict.problems.push(...claims.flatMap((claim) => settle(claim, walk, history, published)));

  if (end) {
    const { judged, obstacles } = end;
    const found = await collisions(judged, judged.meanings.meanings, tips);
    // A branch may be older than the mending of a file that it has left alone.
    const isMended = main.past.isReleased && main.past.obstacles.length === 0;
    const standing = obstacles.filter((problem) => !isMended || !judged.past.obstacles.includes(problem));
    const catalog = unreadVerdict(judged.version.catalog, judged.meanings.unread);
    verdict.problems.push(...found.map(atArrival(proposed.at(-1)?.commit)), ...standing, ...catalog.problems);
    verdict.notes.push(...catalog.notes);
  }
  if (audited) {
    const earlier: Walk[] = [];
    const found = await disagreements(walk, history);
    if (found.length > 0 || inquiry.shortened !== undefined)
      for (const refs of inquiry.earlier ?? []) earlier.push(await Walk.of(history, refs, { withMeanings }));
    const old = new Set<string>();
    for (const then of found.length > 0 ? earlier : [])
      for (const [, [, problem]] of await disagreements(then, history)) old.add(faultKey(problem));
    for (const [tip, disagreement] of found) {
      if (!old.has(faultKey(disagreement[1]))) verdict.problems.push(atArrival(tip.commit)(disagreement));
      old.add(faultKey(disagreement[1]));
    }
    const tip = tips[audited.line ?? -1];
    if (earlier[0])
      verdict.problems.push(...(await lostRows(earlier[0], tips, tip, inquiry.shortened, verdict.problems, history)));
    const catalog = unreadVerdict(tip?.past.meanings.catalog, [...(tip?.past.meanings.unread.values() ?? [])][0]);
    verdict.problems.push(...(tip === main || tip?.past.isReleased ? tip.past.obstacles : []), ...catalog.problems);
    verdict.notes.push(...catalog.notes);
  }
  const [note, ...more] = new Set(unread);
  if (note) verdict.notes.unshift(more.length > 0 ? `${note}; nor in ${plural(more.length, "later version")}` : note);
  // Where a problem stands twice, the later says more: an obstacle cannot be waived.
  const distinct = new Map(verdict.problems.map((problem) => [`${faultKey(problem)} ${problem.commit}`, problem]));
  return { ...verdict, problems: [...distinct.values()], tips, end: end?.judged };
}

/** A ledger's timeline starts at its release. One that is still unreleased is shown as it has been designed. */
function showRows(
  commit: string,
  { past, account, rows, parsed, version }: Judged,
  { ledger }: History,
  { visit }: Inquiry,
): void {
  const isReleased = past.isReleased || (typeof version.listing === "object" ? version.listing : ledger).released;
  if (!visit || (parsed && !rows) || (ledger.released && !isReleased)) return;
  const shown = past.isReleased || ledger.released ? account.rows : (past.latest ?? []);
  visit(commit, past.obstacles.some(({ rule }) => rule === "ledger/deleted") ? [] : shown, rows ?? []);
}

/** The problem that a claim comes to, now that every published line is known. */
function settle(
  { commit, claim, account }: { commit: string; claim: Claim; account: Account },
  { tips, lines }: Walk,
  { graph }: History,
  { releases }: Refs,
): Symptom[] {
  const { unlessGiven, ifShipped, ...problem } = claim;
  if (unlessGiven) {
    const others = tips.filter((tip) => tip.commit && !graph.isAncestor(commit, tip.commit));
    if (others.some(({ past }) => past.account.namedAs(account).hasHad(unlessGiven))) return [];
  }
  if (ifShipped) {
    // A release branch that the commit would continue is mended by it.
    const shipped = tips
      .slice(1)
      .filter(
        (tip, n) =>
          releases[n]?.isTag || lines.main.has(tip.commit ?? "") || !lines.basesOf(commit).includes(tip.commit ?? ""),
      );
    if (!shipped.some(({ past }) => past.account.namedAs(account).rows.some(ifShipped))) return [];
  }
  return [madeAt(commit, problem)];
}

/** A release that lies on the published branch's own line has nothing of its own. */
async function disagreements({ tips, lines }: Walk, { ledger }: History): Promise<[Tip, Disagreement][]> {
  const apart = tips.filter(({ commit }, n) => n === 0 || !lines.main.has(commit ?? ""));
  const found: [Tip, Disagreement][] = [];
  for (const [n, tip] of apart.entries()) {
    if (n > 0)
      for (const one of await divergences(tip, apart.slice(0, n), tip.past.path ?? ledger.path)) found.push([tip, one]);
  }
  return found;
}

async function lostRows(
  before: Walk,
  tips: readonly Tip[],
  heir: Tip | undefined,
  shortened: number | undefined,
  found: readonly Symptom[],
  { ledger }: History,
): Promise<Symptom[]> {
  const old = shortened === undefined ? undefined : before.tips[shortened];
  if (!old?.past.isReleased) return [];
  const successor =
    heir?.commit === undefined
      ? undefined
      : { account: heir.past.account, step: await before.judge(heir.commit, old.past) };
  // With no published branch, nothing would be guarded any more.
  const others =
    shortened === 0 && !successor ? [] : tips.filter((tip) => tip !== heir).map(({ past }) => past.account);
  const lost = losses({ name: old.name, path: old.past.path ?? ledger.path, old: old.past.account, successor, others });
  const keyOf = ({ rule, table, abi_id }: Symptom): string => [rule, table, abi_id].join(" ");
  const reported = new Set(found.filter(({ kind }) => kind === "break").map(keyOf));
  // What the new line did in its own commits is judged there.
  const own = new Set(found.map(faultKey));
  return lost
    .filter((problem) => !reported.has(keyOf(problem)) && !own.has(faultKey(problem)))
    .map((problem) => madeAt(heir?.commit, problem));
}
