import { type Report, runCheck } from "../core/report.js";
import { CHECK } from "../engine/outputs/review.js";
import type { CheckRequest } from "../engine/outputs/source.js";
import type { OpenProject, ProjectOptions, RuleOptions } from "../project/open.js";
import { requireCatalog } from "../project/sources.js";

export interface CheckOptions extends ProjectOptions, RuleOptions {
  /** In a guarded repository: the branch against which committed changes to the outputs are judged. */
  baseRef?: string;
}

/** Whether the work tree's outputs and evidence are what its inputs give. It writes nothing. */
export function check(project: OpenProject, options: CheckOptions = {}, { rebuild = false } = {}): Promise<Report> {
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
