import { gateReport, type Report } from "../core/report.js";
import type { Checkout } from "../engine/outputs/project.js";
import { judge } from "../engine/policy/judge.js";
import type { LoadedCatalog } from "../intrinsics/catalog/load.js";
import { loadShards, refuseExcused, unreadable } from "../intrinsics/catalog/shards.js";
import type { OpenProject } from "./open.js";
import { requireCatalog } from "./sources.js";

/** The work tree of a command that needs a catalog in our own formats. */
export async function openShards(project: OpenProject, command: string): Promise<Checkout> {
  const checkout = await project.checkout();
  checkout.source.requireShards(command);
  await requireCatalog(checkout);
  return checkout;
}

export interface OpenCatalog extends LoadedCatalog {
  checkout: Checkout;
}

/** For a command that describes the catalog: a report if that cannot be read. It may be out of step with its ledger. */
export async function openCatalog(project: OpenProject, command: string): Promise<OpenCatalog | Report> {
  const checkout = await openShards(project, command);
  const { tree, policy } = checkout;
  const loaded = await loadShards(tree, policy);
  const problems = unreadable(loaded);
  if (problems.length === 0) return { ...loaded, checkout };
  refuseExcused({ problems }, policy);
  return gateReport(command, "the catalog could not be read", { findings: judge(problems, policy) });
}
