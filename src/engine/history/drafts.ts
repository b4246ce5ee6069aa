import { memoize } from "../../core/memo.js";
import type { Verdict } from "../judge/judge.js";
import { Account } from "../ledger/account.js";
import { type Row, sharesName } from "../ledger/model.js";
import { RowIndex } from "../ledger/row-index.js";
import type { LedgerPolicy } from "../policy/policy.js";
import type { BaseOptions } from "./base.js";
import { contextOf, type HistoryProject } from "./context.js";
import { surveyBranch } from "./gates.js";
import { checkoutBranch, findJudge, type Judge } from "./pending.js";
import { publishedRefs } from "./releases.js";

// What the commands that give, take or move an ID must know of a ledger's past.

/** Without `judge`, the work tree is judged too. */
async function verdictsOn(
  project: HistoryProject,
  options: BaseOptions,
  judge?: Judge,
): Promise<(ledger: LedgerPolicy) => Verdict | undefined> {
  const { base, policy } = judge ?? (await findJudge(project, "work tree", options));
  const context = await contextOf(project, { ...policy, severities: { "catalog/meaning-changed": "off" } });
  const branch = judge
    ? { published: await publishedRefs(context, base), heads: [] }
    : await checkoutBranch(context, base, "work tree", []);
  const [{ verdicts }] = await surveyBranch(context, { ...branch, commits: "standing" });
  const byPath = new Map(
    [...verdicts].flatMap(([{ paths }, verdict]) => paths.map((path) => [path, verdict] as const)).reverse(),
  );
  return ({ path }) => byPath.get(path);
}

/** Tells a published row from a draft. A draft whose ID was given to another operation is still a draft. */
export async function publishedTest(
  project: HistoryProject,
  ledger: LedgerPolicy,
  options: BaseOptions,
): Promise<(row: Row) => boolean> {
  const tips = (await verdictsOn(project, options))(ledger)?.tips ?? [];
  const given = new RowIndex(tips.flatMap(({ past }) => (past.isReleased ? past.account.all() : (past.latest ?? []))));
  return (row) => given.at(row).some((other) => sharesName(other, row));
}

/** Tells the rows that may not change. An unreleased ledger has none, even on the published branch. */
export async function frozenTest(
  project: HistoryProject,
  ledger: LedgerPolicy,
  options: BaseOptions,
): Promise<(row: Row) => boolean> {
  return ledger.released ? publishedTest(project, ledger, options) : () => false;
}

/** The published rows that the current branch has met, and whose names must keep their IDs. */
export async function rowsToKeep(project: HistoryProject, ledger: LedgerPolicy, options: BaseOptions): Promise<Row[]> {
  const account = (await verdictsOn(project, options))(ledger)?.end?.account ?? Account.EMPTY;
  return [...account.rows, ...account.removed()];
}

/** What the published branch and each release have given out of each ledger. No file in the work tree is read. */
export async function givenLines(
  project: HistoryProject,
  judge: Judge,
): Promise<(ledger: LedgerPolicy) => { name: string; account: Account }[]> {
  const verdictOn = await verdictsOn(project, {}, judge);
  return memoize((ledger) => {
    const tips = verdictOn(ledger)?.tips ?? [];
    return tips.map(({ name, past }) => ({ name, account: past.account.namedAs(tips[0]?.past.account as Account) }));
  });
}
