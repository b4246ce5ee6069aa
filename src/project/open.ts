import type { Snapshot } from "../core/snapshot.js";
import { workTree } from "../core/work-tree.js";
import { heldTo } from "../engine/policy/base-policy.js";
import { loadPolicy } from "../engine/policy/load.js";
import type { Policy, PolicyOptions } from "../engine/policy/policy.js";
import type { OwnRule } from "../intrinsics/catalog/own-rule.js";
import { findRoot } from "./root.js";

export interface ProjectOptions extends PolicyOptions {
  /** Default: found from the current folder. */
  repoRoot?: string;
  backend?: "auto" | "native" | "isomorphic";
}

export interface RuleOptions {
  /** Rules of the caller's own, besides the built-in ones and those that the policy names. */
  rules?: readonly OwnRule[];
}

/** For one workflow that calls another. */
export interface NestedOptions extends ProjectOptions {
  /** The base's policy, whose severities and waivers then hold. */
  judgedBy?: Policy;
}

export interface Project {
  /** Absolute. In a monorepo it may lie below Git's root. */
  root: string;
  /** The work tree's policy. */
  policy: Policy;
  tree: Snapshot;
}

export async function openProject(options: NestedOptions = {}): Promise<Project> {
  const root = findRoot(options.repoRoot);
  const tree = workTree(root);
  const own = await loadPolicy(tree, options);
  return { root, tree, policy: options.judgedBy ? heldTo(options.judgedBy, own) : own };
}
