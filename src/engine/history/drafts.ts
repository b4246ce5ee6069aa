import type { Repository } from "../git/model.js";
import { mustParse } from "../ledger/formats/index.js";
import type { Row } from "../ledger/model.js";
import type { LedgerPolicy } from "../policy/policy.js";
import { type BaseOptions, findBase } from "./base.js";
import type { HistoryProject } from "./context.js";

/** Tells a published row of the ledger from a draft. A draft whose ID the base gave away is still a draft. */
export async function publishedTest(
  project: HistoryProject,
  ledger: LedgerPolicy,
  options: BaseOptions,
): Promise<(row: Row) => boolean> {
  const { commit } = await findBase(project, options);
  const published = new Map((await rowsAt(await project.repository(), commit, ledger)).map((row) => [row.abiId, row]));
  return ({ abiId, catalogId, operationKey }) => {
    const row = published.get(abiId);
    return row?.operationKey === operationKey || row?.catalogId === catalogId;
  };
}

/** The published rows that the current branch has met, and so must keep. */
export async function rowsToKeep(project: HistoryProject, ledger: LedgerPolicy, options: BaseOptions): Promise<Row[]> {
  const repository = await project.repository();
  const [{ commit }, head] = await Promise.all([findBase(project, options), repository.resolve("HEAD")]);
  const bases = commit && head ? await repository.mergeBases(commit, head) : [];
  return rowsAt(repository, bases[0], ledger);
}

async function rowsAt(repository: Repository, commit: string | undefined, ledger: LedgerPolicy): Promise<Row[]> {
  const bytes = commit === undefined ? undefined : await repository.snapshot(commit).read(ledger.path);
  return bytes ? [...mustParse(ledger, bytes).rows] : [];
}
