import { type Report, runCheck } from "../core/report.js";
import { CHECK, checkOutputs } from "../engine/outputs/review.js";
import { requireCatalog } from "../intrinsics/catalog/shards.js";
import { type NestedOptions, openProject, type ProjectOptions, type RuleOptions } from "../project/open.js";

export interface CheckOptions extends ProjectOptions, RuleOptions {
  /** In a guarded repository: the branch against which committed changes to the outputs are judged. */
  baseRef?: string;
}

/** Whether the work tree's outputs and evidence are what its inputs give. It writes nothing. */
export function check(options: CheckOptions = {}): Promise<Report> {
  return checkWorkTree(options);
}

export function checkWorkTree(options: CheckOptions & NestedOptions, { rebuild = false } = {}): Promise<Report> {
  return runCheck(CHECK, async () => {
    const project = await openProject(options);
    const { root, policy, tree } = project;
    if (policy.generator)
      return (await import("../engine/outputs/generator/work-tree.js")).checkGuarded(project, options, rebuild);
    await requireCatalog(project);
    return checkOutputs({ policy, root, snapshot: tree, kind: "work tree", rules: options.rules });
  });
}
