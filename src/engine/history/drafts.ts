import type { Project, ProjectOptions } from "../../project/open.js";
import type { Repository } from "../git/model.js";
import { openRepository } from "../git/repository.js";
import { mustParseLedger } from "../ledger/formats/abi-toml/parse.js";
import type { Row } from "../ledger/model.js";
import { findBase } from "./base.js";

export interface DraftOptions extends ProjectOptions {
  /** The published branch. Default: as for `check-abi-history`. */
  baseRef?: string;
}

/** Tells a published row of the project's ledger from a draft. A draft whose ID the base gave away is still a draft. */
export async function publishedTest({ root, policy }: Project, options: DraftOptions): Promise<(row: Row) => boolean> {
  const repository = await openRepository({ repoRoot: root, backend: options.backend });
  const { commit } = await findBase(repository, options);
  const published = new Map((await rowsAt(repository, commit, policy.ledger)).map((row) => [row.abiId, row]));
  return ({ abiId, catalogId, operationKey }) => {
    const row = published.get(abiId);
    return row?.operationKey === operationKey || row?.catalogId === catalogId;
  };
}

/** The published rows that the current branch has met, and so must keep. */
export async function rowsToKeep({ root, policy }: Project, options: DraftOptions): Promise<Row[]> {
  const repository = await openRepository({ repoRoot: root, backend: options.backend });
  const [{ commit }, head] = await Promise.all([findBase(repository, options), repository.resolve("HEAD")]);
  const bases = commit && head ? await repository.mergeBases(commit, head) : [];
  return rowsAt(repository, bases[0], policy.ledger);
}

async function rowsAt(repository: Repository, commit: string | undefined, path: string): Promise<Row[]> {
  const bytes = commit === undefined ? undefined : await repository.snapshot(commit).read(path);
  return bytes ? [...mustParseLedger(bytes, path).rows] : [];
}
