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
async function verdictOn(
  project: HistoryProject,
  { path }: LedgerPolicy,
  options: BaseOptions,
  judge?: Judge,
): Promise<Verdict | undefined> {
  const { base, policy } = judge ?? (await findJudge(project, "work tree", options));
  const context = await contextOf(project, { ...policy, severities: { "catalog/meaning-changed": "off" } });
  const branch = judge
    ? { published: await publishedRefs(context, base), heads: [] }
    : await checkoutBranch(context, base, "work tree", []);
  const [{ verdicts }] = await surveyBranch(context, { ...branch, commits: "standing" });
  return [...verdicts].find(([{ paths }]) => paths.includes(path))?.[1];
}

/** Tells a published row from a draft. A draft whose ID was given to another operation is still a draft. */
export async function publishedTest(
  project: HistoryProject,
  ledger: LedgerPolicy,
  options: BaseOptions,
): Promise<(row: Row) => boolean> {
  const tips = (await verdictOn(project, ledger, options))?.tips ?? [];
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
  const account = (await verdictOn(project, ledger, options))?.end?.account ?? Account.EMPTY;
  return [...account.rows, ...account.removed()];
}

/** What the published branch and each release have given out of a ledger. No file in the work tree is read. */
export async function givenLines(
  project: HistoryProject,
  judge: Judge,
  ledger: LedgerPolicy,
): Promise<{ name: string; account: Account }[]> {
  const tips = (await verdictOn(project, ledger, {}, judge))?.tips ?? [];
  return tips.map(({ name, past }) => ({ name, account: past.account.namedAs(tips[0]?.past.account as Account) }));
}
