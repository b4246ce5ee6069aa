import { gateReport, type Report } from "../core/report.js";
import type { Checkout } from "../engine/outputs/project.js";
import { judge } from "../engine/policy/judge.js";
import type { LoadedCatalog } from "../intrinsics/catalog/load.js";
import type { LookUp } from "../intrinsics/sources/look-up.js";
import type { IntrinsicSource } from "../intrinsics/sources/source.js";
import type { OpenProject } from "./open.js";
import { requireCatalog } from "./sources.js";

/** The work tree of a command that needs a catalog, of any kind. */
export async function openCheckout(project: OpenProject): Promise<Checkout<IntrinsicSource>> {
  const checkout = await project.checkout();
  await requireCatalog(checkout);
  return checkout;
}

/** The work tree of a command that needs a catalog in our own formats. */
export async function openShards(project: OpenProject, command: string): Promise<Checkout> {
  const checkout = await project.checkout();
  checkout.source.requireShards(command);
  await requireCatalog(checkout);
  return checkout;
}

/** For a command that describes the catalog: a report if that cannot be read. */
export async function openCatalog(project: OpenProject, command: string): Promise<LookUp | Report> {
  return (await openCheckout(project)).source.lookUp(project, command);
}

/** For a command that edits shards: a report if they cannot be read. They may be out of step with their ledger. */
export async function readShards(checkout: Checkout, command: string): Promise<LoadedCatalog | Report> {
  const { tree, policy } = checkout;
  const { loadShards, refuseExcused, unreadable } = await import("../intrinsics/catalog/shards.js");
  const loaded = await loadShards(tree, policy);
  const problems = unreadable(loaded);
  if (problems.length === 0) return loaded;
  refuseExcused({ problems }, policy);
  return gateReport(command, "the catalog could not be read", { findings: judge(problems, policy) });
}
