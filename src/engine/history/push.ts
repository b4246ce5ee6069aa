import type { Problem } from "../../core/finding.js";
import { gateReport, type Report } from "../../core/report.js";
import { plural } from "../../core/text.js";
import { shortId } from "../git/model.js";
import { type Symptom, withHelp } from "../policy/rule.js";
import { type Audit, auditRange } from "./audit-range.js";
import { HISTORY_GATE } from "./branch-report.js";
import { type Context, findingsIn } from "./context.js";
import { forgottenRows, removedBetween } from "./forgotten.js";
import { policyFindings, type RefDemand } from "./policy-check.js";
import { Published } from "./published.js";
import type { Release } from "./published-ref.js";
import { emptyRevision, PENDING } from "./revision.js";

export interface PublishedPush {
  before: string | undefined;
  /** `undefined` where the branch is deleted. */
  after: string | undefined;
  releases: readonly Release[];
}

/** Judges a move of the published branch as `audit` would afterwards. */
export async function reportPush(
  context: Context,
  { before, after, releases }: PublishedPush,
  refs: RefDemand,
): Promise<Report> {
  const { repository } = context;
  const range = { include: after ? [after] : [], exclude: before ? [before] : [] };
  const audit = await auditRange(context, { range, releases });
  let problems = [...audit.problems, ...stillDeleted(audit)];

  const commits = new Map(before ? (await repository.commits(range)).map(({ id, parents }) => [id, parents]) : []);
  let foot = after;
  while (foot && commits.has(foot)) foot = commits.get(foot)?.[0];
  // The old tip leaves the first-parent line, so no audit will see what it published.
  if (before && foot !== before) {
    const lost = await losses(context, before, after, audit.lines[0]);
    const key = ({ rule, path, abi_id }: Problem): string => [rule, path, abi_id].join(" ");
    const [found, atEnd] = [new Set(problems.map(key)), new Set(lost.map(key))];
    const isMerge = ({ commit }: Problem): boolean => (commits.get(commit ?? "")?.length ?? 0) > 1;
    problems = [
      ...problems.map((problem) =>
        isMerge(problem) && !atEnd.has(key(problem)) ? withHelp(problem, LAND_OTHERWISE) : problem,
      ),
      ...lost.filter((problem) => !found.has(key(problem))),
    ];
  }
  const findings = findingsIn(context, problems);
  const layouts = audit.lines[0]?.layouts;
  if (after && layouts && audit.ledgers.length > 0 && findings.every(({ severity }) => severity !== "error")) {
    const landing = {
      end: layouts.version(after),
      ledgers: layouts.ledgers,
      earlier: before ? [layouts.version(before)] : [],
      tips: [after],
      before,
    };
    findings.push(...(await policyFindings(context, landing, refs)));
  }
  return gateReport(HISTORY_GATE, `${plural(audit.rows, "row")} over ${plural(audit.commits, "published commit")}`, {
    checked: { commits: audit.commits, entries: audit.rows, ledgers: audit.ledgers.length },
    findings,
    notes: audit.notes,
  });
}

/** A ledger that an earlier push deleted hides what this one does to its rows. */
function stillDeleted({ lines, problems: reported }: Audit): Symptom[] {
  const gone = lines.flatMap((line) => line.all()).filter(({ last }) => !last.parsed);
  return gone
    .flatMap(({ problems }) => problems.findLast(({ rule }) => rule === "ledger/deleted") ?? [])
    .filter(({ path, commit }) => !reported.some((problem) => problem.path === path && problem.commit === commit));
}

const LAND_OTHERWISE =
  "this push puts a branch's own commits on the published first-parent line, drafts and all; " +
  "land the branch with a merge commit (git merge --no-ff), a squash or a rebase";

/** What `after` breaks of all that `before` had published: it is judged as one more step on the old line. */
async function losses(
  context: Context,
  before: string,
  after: string | undefined,
  newLine: Published | undefined,
): Promise<Problem[]> {
  const pending = after ? undefined : emptyRevision();
  const chains = [after ? [before, after] : [PENDING]];
  const published = await (await Published.open(context, { tip: before, chains, pending })).walk({ meanings: true });
  const problems: Problem[] = [];
  for (const account of published.all().filter(({ released }) => released)) {
    const [known, old] = [account.problems.length, account.published];
    await account.advance(published.layouts.version(after ?? PENDING), { allowsTombstones: true });
    problems.push(...account.problems.slice(known), ...(account.trail?.end().problems ?? []));
    if (!account.ledger.spec?.removal || !account.last.ledger) continue;
    const successor = newLine?.accountLike(account.ledger);
    const unknown = removedBetween(old, account.last.ledger).filter((row) => !successor?.hasHad(row));
    const why = `${shortId(before)}, which published it, leaves the first-parent line`;
    problems.push(...forgottenRows(account.last.path, unknown, why, "remove it in a commit on top of that one"));
  }
  const help = `${shortId(before)} published it, and stays published; push a commit on top of that one`;
  return problems.map((problem) => ({ ...problem, commit: after, ...(problem.rule === "ledger/deleted" && { help }) }));
}
