import type { Problem } from "../../core/finding.js";
import { gateReport, type Report } from "../../core/report.js";
import { plural } from "../../core/text.js";
import { shortId } from "../git/model.js";
import type { Symptom } from "../policy/judge.js";
import { judgeStep } from "../policy/rules/ledger/judge.js";
import { auditRange } from "./audit-range.js";
import { HISTORY_GATE } from "./branch-report.js";
import { type Context, findingsIn, withLaterVersions } from "./context.js";
import { LedgerReader } from "./ledger-reader.js";
import { replayUpTo } from "./line.js";
import { meaningPaths } from "./meanings.js";

/** Judges a move of the published branch as `audit` would afterwards. With no `after`, the branch is deleted. */
export async function reportPush(
  context: Context,
  before: string | undefined,
  after: string | undefined,
): Promise<Report> {
  const { repository } = context;
  const range = { include: after ? [after] : [], exclude: before ? [before] : [] };
  const audit = await auditRange(context, range);
  let { problems } = audit;

  const commits = new Map(before ? (await repository.commits(range)).map(({ id, parents }) => [id, parents]) : []);
  let foot = after;
  while (foot && commits.has(foot)) foot = commits.get(foot)?.[0];
  // The old tip leaves the first-parent line, so no audit will see what it published.
  if (before && foot !== before) {
    const lost = await losses(context, before, after);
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
  return gateReport(HISTORY_GATE, `${plural(audit.rows, "row")} over ${plural(audit.commits, "published commit")}`, {
    checked: { commits: audit.commits, entries: audit.rows, ledgers: audit.ledgers.length },
    findings: findingsIn(context, problems),
    notes: audit.notes,
  });
}

const LAND_OTHERWISE =
  "this push puts a branch's own commits on the published first-parent line, drafts and all; " +
  "land the branch with a merge commit (git merge --no-ff), a squash or a rebase";

function withHelp({ cause, ...problem }: Symptom, help: string): Symptom {
  return { ...problem, help, cause: cause && { ...cause, help } };
}

/** What `after` breaks of all that `before` had published. */
async function losses(context: Context, before: string, after: string | undefined): Promise<Problem[]> {
  const { repository, policy } = context;
  const { ledgers, answer } = await withLaterVersions(
    policy.ledgers,
    (paths) => repository.filesAt(after ? [before, after] : [before], paths),
    ([files], path) => files?.has(path) === true,
  );
  const problems: Problem[] = [];
  for (const ledger of ledgers.filter(({ released }) => released)) {
    const { path } = ledger;
    const { last, published } = await replayUpTo(context, ledger, before);
    const parsed = await new LedgerReader(repository, ledger).read(answer[1]?.get(path));
    const rules = context.rules.filter(({ id }) => id !== "ledger/draft-changed" && id !== "ledger/born-retired");
    problems.push(...judgeStep({ path, parsed, published }, [last], rules).problems);
  }
  if (after && meaningPaths(context).length > 0) {
    const { judgeMeaning } = await import("./meaning-trail.js");
    problems.push(...(await judgeMeaning(repository.snapshot(before), repository.snapshot(after), context)).problems);
  }
  const help = `${shortId(before)} published it, and stays published; push a commit on top of that one`;
  return problems.map((problem) => ({ ...problem, commit: after, ...(problem.rule === "ledger/deleted" && { help }) }));
}
