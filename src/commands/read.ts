import { CannotCheck, InvalidInput } from "../core/errors.js";
import type { Snapshot } from "../core/snapshot.js";
import { openHistory } from "../engine/history/context.js";
import { type RevisionOptions, snapshotAt } from "../engine/history/revision.js";
import { mustParseLedger } from "../engine/ledger/formats/abi-toml/parse.js";
import type { Ledger } from "../engine/ledger/model.js";
import { loadPolicy } from "../engine/policy/load.js";
import type { Policy } from "../engine/policy/policy.js";
import type { Catalog } from "../intrinsics/catalog/model.js";
import { loadOwned } from "../intrinsics/catalog/shards.js";

export interface ReadOptions extends RevisionOptions {
  /** Any revision. The default is the work tree, or `HEAD` in a bare repository. */
  ref?: string;
}

export interface ReadLedgerOptions extends ReadOptions {
  /** Which ledger, where there are several. The default is the newest. */
  path?: string;
}

/** Rejects with a `LedgerError` if the revision has no such ledger, or an invalid one. */
export async function readLedger(options: ReadLedgerOptions = {}): Promise<Ledger> {
  const { snapshot, policy } = await open(options);
  const paths = options.path === undefined ? policy.ledgers.map(({ path }) => path).reverse() : [options.path];
  for (const path of paths) {
    const bytes = await snapshot.read(path);
    if (bytes) return mustParseLedger(bytes, path);
  }
  throw new CannotCheck({
    path: paths[0],
    message: `${snapshot.label} has no ledger at ${paths[0]}`,
    help: "name a later revision, or a policy that says where the ledger is",
  });
}

/** The catalog that the revision's shards and ledger give. An entry that has no row yet is left out. */
export async function readCatalog(options: ReadOptions = {}): Promise<Catalog> {
  const { snapshot, policy } = await open(options);
  if (policy.generator) {
    throw new CannotCheck({
      message: `this catalog is built by ${policy.generator.name}, in a format of its own`,
      help: "use readLedger for its IDs and signatures, and diff for its changes",
    });
  }
  const { catalog, problems } = await loadOwned(snapshot, policy);
  const fault = problems.find(({ rule }) => rule !== "catalog/unassigned");
  if (fault) throw new InvalidInput(fault);
  return catalog;
}

async function open(options: ReadOptions): Promise<{ snapshot: Snapshot; policy: Policy }> {
  const { snapshot } = await snapshotAt(await openHistory(options), options.ref);
  return { snapshot, policy: await loadPolicy(snapshot, options) };
}
