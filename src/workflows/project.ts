import { existsSync, realpathSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { CannotCheck } from "../core/errors.js";
import type { Snapshot } from "../core/snapshot.js";
import { workTree } from "../core/work-tree.js";
import { loadPolicy } from "../policy/load.js";
import type { OwnRule } from "../policy/own-rule.js";
import { POLICY_PATH, type Policy, type PolicyOptions } from "../policy/policy.js";
import { heldTo } from "../policy/resolve.js";

export interface ProjectOptions extends PolicyOptions {
  /** Default: found from the current folder. */
  repoRoot?: string;
  backend?: "auto" | "native" | "isomorphic";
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

const LANDMARKS = [POLICY_PATH, "catalog/abi-v1.toml", "intrinsics/abi-v1.toml", ".git"];

/** The given folder; else the nearest one, from the current folder up, that holds a policy, a ledger or `.git`. */
export function findRoot(repoRoot?: string): string {
  if (repoRoot !== undefined) {
    if (statSync(repoRoot, { throwIfNoEntry: false })?.isDirectory()) return realpathSync(repoRoot);
    throw new CannotCheck({
      message: `${resolve(repoRoot)} is not a folder`,
      help: "give --repo-root the repository's root",
    });
  }
  for (let directory = process.cwd(); ; directory = dirname(directory)) {
    if (LANDMARKS.some((name) => existsSync(join(directory, name)))) return directory;
    if (directory === dirname(directory)) return process.cwd();
  }
}
