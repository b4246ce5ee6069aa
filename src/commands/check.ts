import { combineReports, type Report, runCheck } from "../core/report.js";
import { CHECK } from "../engine/outputs/review.js";
import type { CheckRequest } from "../engine/outputs/source.js";
import { tableLedgers } from "../engine/policy/policy.js";
import { withoutRepeats } from "../engine/policy/repeats.js";
import type { OpenProject, ProjectOptions, RuleOptions } from "../project/open.js";
import { requireCatalog } from "../project/sources.js";

export interface CheckOptions extends ProjectOptions, RuleOptions {
  /** The published branch, against which tables and the outputs of another generator are judged. */
  baseRef?: string;
}

/** The work tree's catalog, and the rows of its tables. A catalog's own ledger is held against its entries. */
export async function check(project: OpenProject, options: CheckOptions = {}): Promise<Report> {
  const catalog = await checkCatalog(project, options);
  // If the policy is broken, the first gate has said so.
  const checkout = await project.checkout().catch(() => undefined);
  if (!checkout || tableLedgers(checkout.policy).length === 0) return catalog;
  const { checkPendingLedgers } = await import("../engine/history/pending.js");
  return combineReports(withoutRepeats([catalog, await checkPendingLedgers(project, options, "work tree")]));
}

/** Whether the work tree's outputs and evidence are what its inputs give. It writes nothing. */
export function checkCatalog(
  project: OpenProject,
  options: CheckOptions = {},
  { rebuild = false } = {},
): Promise<Report> {
  return runCheck(CHECK, async () => {
    const checkout = await project.checkout();
    await requireCatalog(checkout);
    const { root, policy, source, tree } = checkout;
    const request: CheckRequest = {
      policy,
      source,
      root,
      snapshot: tree,
      kind: "work tree",
      rules: options.rules,
      rebuild,
    };
    return source.checkWorkTree(project, request, options);
  });
}
