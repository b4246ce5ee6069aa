import { resolve } from "node:path";
import type { OwnRule } from "../../intrinsics/catalog/own-rule.js";
import type { ProjectOptions } from "../../project/open.js";
import { findRoot } from "../../project/root.js";
import type { FileSystem, Repository } from "../git/model.js";
import { openRepository } from "../git/repository.js";
import { loadPolicy } from "../policy/load.js";
import type { LedgerPolicy, Policy } from "../policy/policy.js";
import type { Rule } from "../policy/rule.js";
import { ledgerRules } from "../policy/rules/ledger/index.js";
import type { LedgerStep } from "../policy/rules/ledger/step.js";

export interface HistoryOptions extends ProjectOptions {
  /** Read the repository through this, with isomorphic-git, in place of the disk. */
  fs?: FileSystem;
  /** In a bare repository: the folder, in its commits, that holds the project. */
  prefix?: string;
  /** The caller's own rules. Each sees every version of a ledger that the built-in ones do. */
  rules?: readonly OwnRule[];
}

/** What a walk through history is judged by. */
export interface Context {
  repository: Repository;
  policy: Policy;
  /** The built-in ledger rules, and the caller's. */
  rules: readonly Rule<LedgerStep>[];
}

export function openHistory(options: HistoryOptions): Promise<Repository> {
  const repoRoot = options.fs ? resolve(options.repoRoot ?? ".") : findRoot(options.repoRoot);
  return openRepository({ ...options, repoRoot });
}

export function contextOf(repository: Repository, policy: Policy, { rules = [] }: HistoryOptions): Context {
  return { repository, policy, rules: [...ledgerRules, ...rules] };
}

/** As `contextOf`, with the rules in the modules that the work tree's own policy names. No commit's are ever run. */
export async function trustedContext(
  repository: Repository,
  policy: Policy,
  options: HistoryOptions,
): Promise<Context> {
  const { root, workTree } = repository;
  // A policy that cannot be read must not stop the base's from judging the branch that broke it.
  const own = workTree && !options.fs ? await loadPolicy(workTree, options).catch(() => undefined) : undefined;
  if (!own?.ruleModules.length) return contextOf(repository, policy, options);
  const { loadOwnRules } = await import("../policy/modules.js");
  const rules = [...(options.rules ?? []), ...(await loadOwnRules(own, { root, policy: own }))];
  return contextOf(repository, policy, { rules });
}

/** An unreleased ledger publishes nothing, so a row in it is no draft either. */
export function rulesFor(
  { rules }: Context,
  { released }: Pick<LedgerPolicy, "released">,
): readonly Rule<LedgerStep>[] {
  return released ? rules : rules.filter(({ id }) => id !== "ledger/born-retired" && id !== "ledger/draft-changed");
}

/**
 * Runs a query on the policy's ledgers and on the ABI version after each. Where that one exists too, it is judged
 * though no policy lists it, and the query runs again with the next.
 */
export async function withLaterVersions<T>(
  listed: readonly LedgerPolicy[],
  query: (paths: string[]) => Promise<T>,
  exists: (answer: T, path: string) => boolean,
): Promise<{ ledgers: readonly LedgerPolicy[]; answer: T }> {
  const paths = listed.map(({ path }) => path);
  const next = paths
    .map((path) => path.replace(/(?<=(?:^|\/)abi-v)\d+(?=\.toml$)/, (version) => String(Number(version) + 1)))
    .filter((path) => !paths.includes(path));
  const answer = await query([...paths, ...next]);
  const found = next.filter((path) => exists(answer, path)).map((path) => ({ path, released: true }));
  return found.length === 0 ? { ledgers: listed, answer } : withLaterVersions([...listed, ...found], query, exists);
}
