import { CannotCheck } from "../../core/errors.js";
import type { Problem } from "../../core/finding.js";
import type { Snapshot } from "../../core/snapshot.js";
import { judge } from "../../engine/policy/judge.js";
import type { Policy } from "../../engine/policy/policy.js";
import { openProject, type Project, type ProjectOptions } from "../../project/open.js";
import { refuseSubfolder } from "../../project/root.js";
import { type LoadedCatalog, loadCatalog } from "./load.js";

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

/** The project of a command that needs a catalog in our own formats. */
export async function openOwned(command: string, options: ProjectOptions): Promise<Project> {
  const project = await openProject(options);
  requireOwned(project.policy, command);
  await requireCatalog(project);
  return project;
}

export function loadOwned(snapshot: Snapshot, policy: Policy): Promise<LoadedCatalog> {
  return loadCatalog(snapshot, { directory: policy.catalog.directory, ledger: policy.ledger });
}

/** The problems that mean a file could not be read, as against a catalog that is only out of step with its ledger. */
export function unreadable({ problems }: Pick<LoadedCatalog, "problems">): Problem[] {
  return problems.filter(({ rule }) => rule.endsWith("/invalid"));
}

/** A policy may lower or waive the fault of a file that cannot be read, but the work that needed it has not passed. */
export function refuseExcused(inputs: Pick<LoadedCatalog, "problems">, policy: Policy): void {
  const [first] = unreadable(inputs);
  if (!first || judge(inputs.problems, policy).some(({ severity }) => severity === "error")) return;
  const { rule: _excused, ...fault } = first;
  throw new CannotCheck({ ...fault, message: `nothing can be built from this file: ${fault.message}` });
}
