import { posix } from "node:path";
import { CannotCheck } from "../core/errors.js";
import type { Snapshot } from "../core/snapshot.js";
import { sourceFiles } from "../engine/outputs/files.js";
import type { Checkout } from "../engine/outputs/project.js";
import { hasOnlyTables, type Policy, tableLedgers } from "../engine/policy/policy.js";
import { hasLedgerOf } from "../engine/policy/presets.js";
import { cudaOxideSource } from "../intrinsics/sources/cuda-oxide/source.js";
import { generatorSource } from "../intrinsics/sources/generator.js";
import { ledgerAlone } from "../intrinsics/sources/ledger-alone.js";
import { shardSource } from "../intrinsics/sources/shards/source.js";
import type { IntrinsicSource } from "../intrinsics/sources/source.js";
import { withGenerators } from "../intrinsics/sources/with-generators.js";
import { projectsBelow, refuseSubfolder } from "./root.js";

/** The one place that asks what kind of repository this is. */
export function chooseSource(policy: Policy): IntrinsicSource {
  return withGenerators(catalogSource(policy), policy);
}

function catalogSource(policy: Policy): IntrinsicSource {
  if (policy.generator?.stamps === "cuda-oxide") return cudaOxideSource(policy, policy.generator);
  if (policy.generator) return generatorSource(policy, policy.generator);
  return hasOnlyTables(policy) ? ledgerAlone() : shardSource(policy);
}

/** Whether there are ledgers and no other input, so that there is nothing to generate. */
export async function keepsOnlyLedgers(snapshot: Snapshot, policy: Policy): Promise<boolean> {
  const { catalog, outputs, ledgers } = policy;
  const isLedger = (file: string): boolean => ledgers.some(({ path }) => path === file);
  if (policy.generator) return (await sourceFiles(snapshot, catalog.inputs)).every(isLedger);
  const files = [...(await snapshot.list(catalog.directory)), ...(await snapshot.list(outputs.directory))];
  return files.length > 0 && files.every(isLedger);
}

/** Whether `init` has a catalog to start, or one whose outputs it has still to write. */
export async function catalogState({ tree, policy }: Checkout): Promise<"absent" | "unwritten" | "present"> {
  if (policy.generator || hasOnlyTables(policy)) return "present";
  if (!(await tree.read(policy.ledger))) return policy.generators.length > 0 ? "present" : "absent";
  const hasOutputs = (await tree.list(policy.outputs.directory)).length > 0;
  return !hasOutputs && (await tree.read(posix.join(policy.catalog.directory, "overlay.toml")))
    ? "unwritten"
    : "present";
}

/** Whether a folder has no trace of a catalog, of tables or of a policy. */
export async function isVacant(checkout: Omit<Checkout, "source">): Promise<boolean> {
  return !checkout.policy.path && (await guardsNothing(checkout));
}

async function guardsNothing({ tree, policy }: Omit<Checkout, "source">): Promise<boolean> {
  if (policy.generator || policy.generators.length > 0 || tableLedgers(policy).length > 0) return false;
  return (await tree.list(policy.catalog.directory)).length === 0 && !(await hasLedgerOf(policy, tree));
}

/** A folder with no trace of a catalog is a wrong folder, or has an empty policy, and is not a broken catalog. */
export async function requireCatalog(checkout: Omit<Checkout, "source">): Promise<void> {
  if (!(await guardsNothing(checkout))) return;
  const { root, tree, policy } = checkout;
  if (policy.path) {
    throw new CannotCheck({
      path: policy.path,
      message: `the policy guards nothing: it lists no table or generator, and ${tree.label} has no catalog in ${policy.catalog.directory}/`,
      help: "add a [[ledger]] or a [[generator]], or delete the policy; if there was a catalog, restore it, or correct `directory` under [catalog]",
    });
  }
  refuseSubfolder(root);
  const below = projectsBelow(root);
  throw new CannotCheck({
    message: `there is no catalog in ${root}`,
    help:
      below.length > 0
        ? `name a folder that has one with --repo-root: ${below.join(", ")}`
        : "to find your tables of IDs, run: intrinsic-ledger scan; to start a catalog, run: intrinsic-ledger init; for another folder, give --repo-root",
  });
}
