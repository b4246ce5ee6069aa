import type { Verdict } from "../judge/judge.js";
import { Account } from "../ledger/account.js";
import { type Row, sharesName } from "../ledger/model.js";
import { RowIndex } from "../ledger/row-index.js";
import type { LedgerPolicy, Policy } from "../policy/policy.js";
import type { Base, BaseOptions } from "./base.js";
import { contextOf, type HistoryProject } from "./context.js";
import { type Branch, surveyBranch } from "./gates.js";
import { findJudge } from "./pending.js";
import { publishedRefs } from "./releases.js";
import { pendingRevision } from "./revision.js";

// What the commands that give, take or move an ID must know of a ledger's past.

async function verdictOn(
  project: HistoryProject,
  { path }: LedgerPolicy,
  policy: Policy,
  base: Base,
  branch: Pick<Branch, "heads" | "pending">,
): Promise<Verdict | undefined> {
  const context = await contextOf(project, { ...policy, severities: { "catalog/meaning-changed": "off" } });
  const [{ verdicts }] = await surveyBranch(context, {
    ...branch,
    published: await publishedRefs(context, base),
    commits: "standing",
  });
  return [...verdicts].find(([{ paths }]) => paths.includes(path))?.[1];
}

async function workTreeVerdict(
  project: HistoryProject,
  ledger: LedgerPolicy,
  options: BaseOptions,
): Promise<Verdict | undefined> {
  const { base, policy } = await findJudge(project, "work tree", options);
  const repository = await project.repository();
  const head = await repository.resolve("HEAD");
  return verdictOn(project, ledger, policy, base, {
    heads: head ? [head] : [],
    pending: pendingRevision(repository, "work tree"),
  });
}

/** Tells a published row from a draft. A draft whose ID was given to another operation is still a draft. */
export async function publishedTest(
  project: HistoryProject,
  ledger: LedgerPolicy,
  options: BaseOptions,
): Promise<(row: Row) => boolean> {
  const tips = (await workTreeVerdict(project, ledger, options))?.tips ?? [];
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
  const account = (await workTreeVerdict(project, ledger, options))?.end?.account ?? Account.EMPTY;
  return [...account.rows, ...account.removed()];
}

/** What the published branch and each release have given out of a ledger. No file in the work tree is read. */
export async function givenAccounts(
  project: HistoryProject,
  policy: Policy,
  base: Base,
  ledger: LedgerPolicy,
): Promise<Account[]> {
  const accounts =
    (await verdictOn(project, ledger, policy, base, { heads: [] }))?.tips.map(({ past }) => past.account) ?? [];
  return accounts.map((account) => account.namedAs(accounts[0] as Account));
}
