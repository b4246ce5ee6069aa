import { resolve } from "node:path";
import { cacheIn, NO_CACHE } from "../core/cache.js";
import { memoize, once } from "../core/memo.js";
import { workTree } from "../core/work-tree.js";
import type { FileSystem } from "../engine/git/model.js";
import type { GitLocation } from "../engine/git/native/locate.js";
import type { Checkout, Project } from "../engine/outputs/project.js";
import { heldTo } from "../engine/policy/base-policy.js";
import { loadPolicy } from "../engine/policy/load.js";
import type { Policy, PolicyOptions } from "../engine/policy/policy.js";
import type { PolicyFile } from "../engine/policy/schema.js";
import type { OwnRule } from "../intrinsics/catalog/model.js";
import { ledgerAlone } from "../intrinsics/sources/ledger-alone.js";
import type { IntrinsicSource } from "../intrinsics/sources/source.js";
import { withGenerators } from "../intrinsics/sources/with-generators.js";
import { findRoot } from "./root.js";
import { chooseSource, keepsOnlyLedgers, requireCatalog } from "./sources.js";

export interface ProjectOptions extends PolicyOptions {
  /** Default: found from the current folder. */
  repoRoot?: string;
  backend?: "auto" | "native" | "isomorphic";
}

/** For the commands that can work from history alone. */
export interface RevisionOptions extends ProjectOptions {
  /** Read the repository through this, with isomorphic-git, in place of the disk. */
  fs?: FileSystem;
  /** In a bare repository: the folder, in its commits, that holds the project. */
  prefix?: string;
}

export interface RuleOptions {
  /** Rules of the caller's own, besides the built-in ones and those that the policy names. */
  rules?: readonly OwnRule[];
}

export interface OpenProject extends Project<IntrinsicSource> {
  /** Its caller said where it is, so it was not found from the current folder. */
  wasNamed: boolean;
  /** The staged commit has been looked at, and cannot pass as unrelated. */
  isCommitRelated: boolean;
}

/**
 * It reads nothing yet, and so cannot fail: what is wrong with the repository is reported by the gate that needs it.
 * `relatedCommitIn` is its repository, if the command line's entry has found that and could not pass the commit there.
 */
export function projectAt(
  options: RevisionOptions & { ledger?: unknown; defaultRoot?: string } = {},
  relatedCommitIn?: GitLocation,
): OpenProject {
  const { repoRoot, backend, fs, prefix, policy, preset } = options;
  const choice = { policy, preset };
  const root = once(() =>
    fs
      ? resolve(repoRoot ?? ".")
      : findRoot(repoRoot ?? options.defaultRoot, { hasOwnPolicy: (policy ?? options.ledger) !== undefined }),
  );
  const sourceFor = memoize(chooseSource);
  const repository = once(async () => {
    const { openRepository } = await import("../engine/git/repository.js");
    const explicit = repoRoot !== undefined;
    return openRepository({ repoRoot: root(), explicit, backend, fs, prefix }, relatedCommitIn);
  });
  return {
    get root() {
      return root();
    },
    choice,
    onDisk: !fs,
    wasNamed: (repoRoot ?? fs ?? policy ?? preset) !== undefined,
    isCommitRelated: relatedCommitIn !== undefined,
    sourceFor,
    repository,
    cache: once(async () => {
      const { commonDir, prefix: folder } = await repository();
      return fs ? NO_CACHE : cacheIn(commonDir, folder);
    }),
    checkout: once(() => readCheckout(root(), choice, sourceFor)),
    async sourceIn(tree, own) {
      await requireCatalog({ root: root(), tree, policy: own });
      return (await keepsOnlyLedgers(tree, own)) ? withGenerators(ledgerAlone(), own) : sourceFor(own);
    },
  };
}

async function readCheckout(
  root: string,
  choice: PolicyOptions,
  sourceFor: OpenProject["sourceFor"],
): Promise<Checkout<IntrinsicSource>> {
  const tree = workTree(root);
  const policy = await loadPolicy(tree, choice);
  return { root, tree, policy, source: sourceFor(policy) };
}

/** The project as if its caller had given this policy; with none, under the policy file as it is now. */
export function underPolicy(project: OpenProject, policy?: PolicyFile): OpenProject {
  const choice = { policy };
  return { ...project, choice, checkout: once(() => readCheckout(project.root, choice, project.sourceFor)) };
}

/** The project with its work tree under the base's severities and waivers, so that a change cannot excuse itself. */
export function judgedBy(project: OpenProject, base: Policy): OpenProject {
  const checkout = once(async () => {
    const own = await project.checkout();
    return { ...own, policy: heldTo(base, own.policy) };
  });
  return { ...project, checkout };
}
