import { openRepository } from "../git/repository.js";
import type { Row } from "../ledger/model.js";
import { mustParseLedger } from "../ledger/parse.js";
import { findBase } from "./base.js";
import type { Project, ProjectOptions } from "./project.js";

export interface BaseOptions extends ProjectOptions {
  /** The published branch. Default: as for `check-abi-history`. */
  baseRef?: string;
}

/** Tells a published row of the project's ledger from a draft. A draft whose ID the base gave away is still a draft. */
export async function publishedTest({ root, policy }: Project, options: BaseOptions): Promise<(row: Row) => boolean> {
  const repository = await openRepository({ repoRoot: root, backend: options.backend });
  const { commit } = await findBase(repository, options);
  const bytes = commit === undefined ? undefined : await repository.snapshot(commit).read(policy.ledger);
  const published = new Map((bytes ? mustParseLedger(bytes, policy.ledger).rows : []).map((row) => [row.abiId, row]));
  return ({ abiId, catalogId, operationKey }) => {
    const row = published.get(abiId);
    return row?.operationKey === operationKey || row?.catalogId === catalogId;
  };
}
