import { type LoadedCatalog, loadCatalog } from "../../catalog/load.js";
import { CannotCheck } from "../../core/errors.js";
import type { Problem } from "../../core/finding.js";
import { didYouMean } from "../../core/near.js";
import type { Snapshot } from "../../core/snapshot.js";
import type { Policy } from "../../policy/policy.js";
import type { Project } from "./open.js";
import { refuseSubfolder } from "./root.js";

/** For a command that reads or writes our own formats, which a guarded repository does not use. */
export function requireOwned({ generator }: Policy, command: string): void {
  if (!generator) return;
  throw new CannotCheck({
    message: `\`${command}\` works on our own shards, and this catalog is built by ${generator.name}`,
    help: `edit and read it as ${generator.name} expects; check, generate, audit, log, diff, retire and reconcile work here`,
  });
}

/** A folder with no trace of a catalog is a wrong folder, and not a broken catalog. */
export async function requireCatalog({ root, tree, policy }: Project): Promise<void> {
  if (policy.generator || policy.path || (await tree.list(policy.catalog.directory)).length > 0) return;
  refuseSubfolder(root);
  throw new CannotCheck({
    message: `there is no catalog in ${root}`,
    help: "run the command in a work tree that has one, or name it with --repo-root; to start one, run: intrinsic-ledger init",
  });
}

/** Whether the catalog's folder holds ledgers and nothing else, so that there is nothing to generate. */
export async function keepsOnlyLedgers(snapshot: Snapshot, { catalog, outputs, ledgers }: Policy): Promise<boolean> {
  const files = [...(await snapshot.list(catalog.directory)), ...(await snapshot.list(outputs.directory))];
  return files.length > 0 && files.every((file) => ledgers.some(({ path }) => path === file));
}

export function loadOwned(snapshot: Snapshot, policy: Policy): Promise<LoadedCatalog> {
  return loadCatalog(snapshot, { directory: policy.catalog.directory, ledger: policy.ledger });
}

/** The problems that mean a file could not be read, as against a catalog that is only out of step with its ledger. */
export function unreadable({ problems }: LoadedCatalog): Problem[] {
  return problems.filter(({ rule }) => rule.endsWith("/invalid"));
}

/** Checks a `--family` flag, where one was given. */
export function requireFamily({ overlay }: LoadedCatalog, family: string | undefined): void {
  const names = overlay.families.map(({ name }) => name);
  if (family === undefined || names.includes(family)) return;
  throw new CannotCheck({
    message: `there is no family ${family}`,
    help: didYouMean(family, names, `the families are: ${names.join(", ")}`),
  });
}
