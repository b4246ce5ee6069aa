import type { Ledger, Row } from "../ledger/model.js";
import type { LedgerPolicy, Policy } from "../policy/policy.js";
import type { Base, BaseOptions } from "./base.js";
import { readBranch } from "./branch-graph.js";
import { contextOf, type HistoryProject } from "./context.js";
import { KeptRows } from "./kept-rows.js";
import { findJudge } from "./pending.js";
import { Published } from "./published.js";
import { releasesBeside } from "./releases.js";
import { pendingRevision } from "./revision.js";

/** What the commands that give or take an ID must know of the project's current ledger. */
interface GivenRows {
  /** Tells a published row from a draft. A draft whose ID was given to another operation is still a draft. */
  isPublished(row: Row): boolean;
  /** The published rows that the current branch has met, and so must keep. */
  kept(): Promise<readonly Row[]>;
}

async function givenRows(project: HistoryProject, { path }: LedgerPolicy, options: BaseOptions): Promise<GivenRows> {
  const { base, policy } = await findJudge(project, "work tree", options);
  const context = await contextOf(project, policy);
  const { repository } = context;
  const head = await repository.resolve("HEAD");
  const releases = await releasesBeside(context, base.others, base.refs.view);
  const pending = pendingRevision(repository, "work tree");
  const graph = await readBranch(context, {
    base: base.commit,
    releases,
    heads: head ? [head] : [],
    pending,
    commits: "none",
  });
  const ledger = graph.published.layouts.ledgers.find(({ paths }) => paths.includes(path));
  if (!ledger) return { isPublished: () => false, kept: async () => [] };
  const account = graph.published.accountOf(ledger);
  const given = (await graph.published.grantsOf(ledger)).ledger;
  const byId = new Map((given ?? account.last.ledger)?.rows.map((row) => [row.abiId, row]));
  return {
    isPublished({ abiId, catalogId, operationKey }) {
      const row = byId.get(abiId);
      return row?.operationKey === operationKey || row?.catalogId === catalogId;
    },
    kept: async () => (await new KeptRows(graph, account, given).keptBy(graph.steps.at(-1)?.bases ?? []))?.rows ?? [],
  };
}

export async function publishedTest(
  project: HistoryProject,
  ledger: LedgerPolicy,
  options: BaseOptions,
): Promise<(row: Row) => boolean> {
  return (await givenRows(project, ledger, options)).isPublished;
}

export async function rowsToKeep(
  project: HistoryProject,
  ledger: LedgerPolicy,
  options: BaseOptions,
): Promise<readonly Row[]> {
  return (await givenRows(project, ledger, options)).kept();
}

/** All that the published branch and the releases have given out of a ledger. No file in the work tree is read. */
export async function givenLedger(
  project: HistoryProject,
  policy: Policy,
  base: Base,
  { path }: LedgerPolicy,
): Promise<Ledger | undefined> {
  const context = await contextOf(project, policy);
  const releases = await releasesBeside(context, base.others, base.refs.view);
  const published = await (await Published.open(context, { tip: base.commit, releases })).walk();
  const ledger = published.layouts.ledgers.find(({ paths }) => paths.includes(path));
  return ledger && (await published.grantsOf(ledger)).ledger;
}

/** Tells the rows that may not change. An unreleased ledger has none, even on the published branch. */
export async function frozenTest(
  project: HistoryProject,
  ledger: LedgerPolicy,
  options: BaseOptions,
): Promise<(row: Row) => boolean> {
  return ledger.released ? publishedTest(project, ledger, options) : () => false;
}
