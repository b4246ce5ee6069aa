import { CannotCheck } from "../../core/errors.js";
import type { Problem } from "../../core/finding.js";
import { gateReport, type Report } from "../../core/report.js";
import type { Snapshot } from "../../core/snapshot.js";
import { plural } from "../../core/text.js";
import type { Checkout } from "../../engine/outputs/project.js";
import { judge } from "../../engine/policy/judge.js";
import type { Policy } from "../../engine/policy/policy.js";
import { type CatalogPaths, type LoadedCatalog, loadCatalog } from "./load.js";

export function loadShards(snapshot: Snapshot, policy: Policy): Promise<LoadedCatalog> {
  return loadCatalog(snapshot, catalogPathsOf(policy));
}

export function catalogPathsOf(policy: Policy): CatalogPaths {
  return { directory: policy.catalog.directory, ledger: policy.ledger };
}

/** The shards for a command, which may be out of step with their ledger; or a report, if they cannot be read. */
export async function readShards(
  { tree, policy }: Pick<Checkout, "tree" | "policy">,
  command: string,
): Promise<LoadedCatalog | Report> {
  const loaded = await loadShards(tree, policy);
  return reportUnreadable(loaded, policy, command) ?? loaded;
}

/** What a command reports if a file of the catalog cannot be read. */
export function reportUnreadable(
  loaded: Pick<LoadedCatalog, "problems">,
  policy: Policy,
  command: string,
): Report | undefined {
  const problems = unreadable(loaded);
  if (problems.length === 0) return undefined;
  refuseExcused({ problems }, policy);
  return gateReport(command, "the catalog could not be read", { findings: judge(problems, policy) });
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

export function outOfStepNotes({ problems, unassigned: { length } }: LoadedCatalog): string[] {
  return [
    ...(length > 0 ? [`left out: ${plural(length, "entry")} with no ABI ID; run: intrinsic-ledger sync`] : []),
    ...(problems.length > length ? ["the shards and the ledger disagree; run: intrinsic-ledger check"] : []),
  ];
}
