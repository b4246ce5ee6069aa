import { CannotCheck } from "../core/errors.js";
import type { Snapshot } from "../core/snapshot.js";
import { syntaxOf } from "../engine/formats/index.js";
import { snapshotAt } from "../engine/history/revision.js";
import { wholeLedger } from "../engine/ledger/format.js";
import type { Ledger } from "../engine/ledger/model.js";
import { loadPolicy } from "../engine/policy/load.js";
import { ledgerAt, type Policy } from "../engine/policy/policy.js";
import type { Catalog } from "../intrinsics/catalog/model.js";
import type { OpenProject, RevisionOptions } from "../project/open.js";

export interface ReadOptions extends RevisionOptions {
  /** Any revision. The default is the work tree, or `HEAD` in a bare repository. */
  ref?: string;
}

export interface ReadLedgerOptions extends ReadOptions {
  /** Which ledger, where there are several. The default is the newest. */
  path?: string;
}

/** Rejects with a `LedgerError` if the revision has no such ledger, or an invalid one. */
export async function readLedger(project: OpenProject, options: ReadLedgerOptions = {}): Promise<Ledger> {
  const { snapshot, policy } = await open(project, options);
  const paths = options.path === undefined ? policy.ledgers.map(({ path }) => path).reverse() : [options.path];
  for (const path of paths) {
    const parsed = await syntaxOf(ledgerAt(policy, path)).read(snapshot, path);
    if (parsed) return wholeLedger(parsed);
  }
  throw new CannotCheck({
    path: paths[0],
    message: `${snapshot.label} has no ledger at ${paths[0]}`,
    help: "name a later revision, or a policy that says where the ledger is",
  });
}

/** The catalog that the revision's shards and ledger give. An entry that has no row yet is left out. */
export async function readCatalog(project: OpenProject, options: ReadOptions = {}): Promise<Catalog> {
  const { snapshot, policy } = await open(project, options);
  return project.sourceFor(policy).readCatalog(snapshot);
}

async function open(project: OpenProject, { ref }: ReadOptions): Promise<{ snapshot: Snapshot; policy: Policy }> {
  const { snapshot } = await snapshotAt(await project.repository(), ref);
  return { snapshot, policy: await loadPolicy(snapshot, project.choice) };
}
