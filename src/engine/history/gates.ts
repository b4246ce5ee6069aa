import { gateReport, type Report } from "../../core/report.js";
import { plural } from "../../core/text.js";
import { requireWhole } from "../git/range.js";
import { Lines, type Refs, type Release } from "../judge/graph.js";
import type { Inquiry } from "../judge/judge.js";
import { PENDING } from "../judge/model.js";
import type { Proposed } from "../judge/proposal.js";
import { withHelp } from "../policy/rule.js";
import { type Context, findingsIn } from "./context.js";
import { landingFindings } from "./landing.js";
import { lineDownTo } from "./line.js";
import type { RefDemand } from "./published-ref.js";
import type { Revision } from "./revision.js";
import { type Survey, survey } from "./survey.js";
import { readTerrain, type Terrain } from "./terrain.js";

// A gate only chooses commits. There are two ways to choose: a branch that may land, and a published ref that moves.

export const HISTORY_GATE = "check-abi-history";

export interface Branch {
  published: Refs;
  /** The branch's last commit, or the parents of `pending`. */
  heads: readonly string[];
  /** The index or the work tree, judged as one more commit. */
  pending?: Revision;
  /**
   * Whose faults are reported besides those that `pending` makes: each commit's, or the heads' as one step. With `none`,
   * those of the first head are left alone. With `standing`, `pending` answers for all that it has.
   */
  commits: "each" | "end" | "none" | "standing";
  /** Whether it also answers for the commits that it would bring from a release. */
  bringsReleases?: boolean;
}

export async function surveyBranch(context: Context, branch: Branch): Promise<[Survey, Terrain]> {
  const { published, heads } = branch;
  const range = { include: heads, exclude: published.main ? [published.main] : [] };
  const [terrain] = await Promise.all([readTerrain(context, branch), requireWhole(context.repository, range)]);
  const { graph } = terrain;
  const landed = graph.ancestorsOf(published.releases.map(({ commit }) => commit));
  const own = terrain.range.filter((commit) => !landed.has(commit));
  const proposed = proposedCommits(context, branch, own, terrain);
  const brought = new Set(branch.bringsReleases ? terrain.range : []);
  const audited =
    brought.size > own.length ? { line: 0, isReported: (commit: string) => brought.has(commit) } : undefined;
  return [await survey(context, terrain, { published, proposed, audited }), terrain];
}

/** The commits to judge, of those that are a branch's `own`. */
function proposedCommits(
  { policy }: Context,
  { heads, pending, commits }: Branch,
  own: readonly string[],
  { graph, layouts }: Terrain,
): Proposed[] {
  const inTurn = (isReported: boolean): Proposed[] =>
    own.map((commit) => ({ commit, since: graph.parentsOf(commit), isReported }));
  const atOnce = (ends: readonly string[], isReported: boolean): Proposed[] =>
    ends.filter((id) => own.includes(id)).map((commit) => ({ commit, since: [], isReported }));
  const last = (since: readonly string[]): Proposed[] =>
    pending ? [{ commit: PENDING, since, isReported: true }] : [];
  if (commits === "each") return [...inTurn(true), ...last(heads)];
  if (commits === "end") return [...atOnce(heads, true), ...last(heads)];
  if (commits === "none") return [...atOnce(heads.slice(0, 1), false), ...last(heads)];
  // It takes a look at each commit to say which made a fault, and only a waiver that names one asks that.
  const waivers = [...policy.waivers, ...((pending && layouts.known(PENDING).policy?.waivers) ?? [])];
  const isNamed = waivers.some(({ commit }) => commit && own.some((id) => id.startsWith(commit)));
  return [...(isNamed ? inTurn(false) : []), ...last([])];
}

/** `checked.ledgers` is 0 if there is no ledger. */
export async function reportBranch(context: Context, branch: Branch, refs: RefDemand): Promise<Report> {
  const { heads, pending, commits, published } = branch;
  const [found, terrain] = await surveyBranch(context, branch);
  const count = commits === "each" || commits === "end" ? terrain.range.length : undefined;
  const extent = [
    count === undefined ? [] : plural(count, "commit") + (commits === "end" ? " as one" : ""),
    pending?.snapshot.label ?? [],
  ];
  const end = pending ? PENDING : (heads[0] as string);
  return reportOf(context, found, terrain, {
    end,
    base: published.main,
    refs,
    count: count ?? 0,
    extent: extent.flat().join(" and "),
  });
}

export interface Push {
  /** As they were. The one that moves may be among them. */
  published: Refs;
  /** The release that moves; absent for the published branch. */
  release?: Omit<Release, "commit">;
  /** `undefined` where the ref is new, or is deleted. */
  before: string | undefined;
  after: string | undefined;
}

/** Reports what `audit` would find after the push and not before it, and what the ref loses. */
export async function reportPush(
  context: Context,
  { published, release, before, after }: Push,
  refs: RefDemand,
): Promise<Report> {
  const { repository } = context;
  // A release on the published branch is part of that line, so a new one there gives out nothing.
  const { main } = published;
  if (release && !before && after && main && (await lineDownTo(repository, main, after)).includes(after))
    return gateReport(HISTORY_GATE, "its commit is published already");
  const others = published.releases.filter(({ name, isTag }) => name !== release?.name || isTag !== release.isTag);
  const at = (commit: string | undefined): Refs =>
    release
      ? { main: published.main, releases: [...others, ...(commit ? [{ ...release, commit }] : [])] }
      : { main: commit, releases: others };
  const known = [before, release && published.main].filter((id) => id !== undefined);
  const range = { include: after ? [after] : [], exclude: known };
  const [terrain, count] = await Promise.all([
    readTerrain(context, { published: at(after), earlier: before ? [before] : [] }),
    repository.count(range),
    requireWhole(repository, range),
  ]);

  const { graph } = terrain;
  const [line, old] = [
    graph.linesOf([after]),
    release ? new Lines(graph, at(before)).published : graph.linesOf([before]),
  ];
  const isShortened = before !== undefined && !line.has(before);
  const place = release ? others.length + 1 : 0;
  const inquiry: Inquiry = {
    published: at(after),
    audited: {
      line: after === undefined ? undefined : place,
      isReported: (commit) => line.has(commit) && !old.has(commit),
    },
    earlier: [at(before)],
    moved: { line: place, isShortened },
  };
  const found = await survey(context, terrain, inquiry);
  const isFastForward = before !== undefined && after !== undefined && graph.isAncestor(before, after);
  found.problems = found.problems.map((problem) => {
    const [parent, merged] = isFastForward ? graph.parentsOf(problem.commit ?? "") : [];
    if (isShortened && merged) return withHelp(problem, `${LAND_OTHERWISE}; or else ${problem.help}`);
    return problem.kind === "break" && parent && !old.has(parent)
      ? withHelp(problem, `${problem.help}; ${SQUASH}`)
      : problem;
  });
  const base = release ? published.main : before;
  return reportOf(context, found, terrain, {
    end: after,
    base,
    before,
    refs,
    count,
    extent: plural(count, "published commit"),
  });
}

const SQUASH = "if an earlier commit of this push added the row, squash the two";
const LAND_OTHERWISE =
  "this push puts a branch's own commits on the published first-parent line, drafts and all; " +
  "land the branch with a merge commit (git merge --no-ff), a squash or a rebase (after a pull: git rebase, and next time git pull --rebase)";

interface Proposal {
  /** What would land, unless a ref is deleted. */
  end: string | undefined;
  /** The tip of the published branch, and of the ref that moves. */
  base: string | undefined;
  before?: string;
  refs: RefDemand;
  count: number;
  extent: string;
}

/** The policy that would land may answer the questions, and is itself checked once the rows pass. */
async function reportOf(
  context: Context,
  { problems, notes, rows, verdicts }: Survey,
  { graph, layouts }: Terrain,
  { end, base, before, refs, count, extent }: Proposal,
): Promise<Report> {
  const layout = end === undefined ? undefined : await layouts.at(end);
  const findings = findingsIn(context, problems, { answers: context.chosen ? [] : layout?.policy?.waivers });
  if (end && layout && verdicts.size > 0 && findings.every(({ severity }) => severity !== "error")) {
    const lines = new Lines(graph, { main: base, releases: [] });
    const forks = before ? [before] : lines.landed().has(end) ? [end] : lines.basesOf(end);
    const earlier = await Promise.all(forks.map((id) => layouts.at(id)));
    const published = base ?? (end === PENDING ? graph.parentsOf(end)[0] : end);
    findings.push(
      ...(await landingFindings(context, { end: layout, earlier, ledgers: layouts.places.ledgers, published, refs })),
    );
  }
  const checked = { commits: count, entries: rows, ledgers: verdicts.size };
  return gateReport(HISTORY_GATE, `${plural(rows, "row")} over ${extent}`, { checked, findings, notes });
}
