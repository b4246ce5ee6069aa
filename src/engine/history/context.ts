import type { Finding, Problem } from "../../core/finding.js";
import type { Repository } from "../git/model.js";
import { formatOf } from "../ledger/formats/index.js";
import type { MeaningReader } from "../ledger/meaning.js";
import { judge } from "../policy/judge.js";
import { loadPolicy } from "../policy/load.js";
import type { LedgerPolicy, Policy, PolicyOptions } from "../policy/policy.js";
import type { Rule } from "../policy/rule.js";
import { ledgerRules } from "../policy/rules/ledger/index.js";
import type { LedgerStep } from "../policy/rules/ledger/step.js";
import type { Scope } from "../policy/waivers.js";

/** What a walk through history needs of a catalog's source. */
export interface HistorySource {
  meanings: MeaningReader;
  /** A finding's help, as it holds for this kind of catalog. */
  advise(help: string): string;
}

/** What a walk through history needs of a project. Each commit may have another policy, and so another source. */
export interface HistoryProject {
  /** Absolute. In a monorepo it may lie below Git's root. */
  readonly root: string;
  /** The policy that the caller chose, if any. */
  readonly choice: PolicyOptions;
  /** False where it is read through a caller's file system, from which no module can be run. */
  readonly onDisk: boolean;
  repository(): Promise<Repository>;
  sourceFor(policy: Policy): HistorySource;
}

export type LedgerRules = readonly Rule<LedgerStep>[];

/** What a walk through history is judged by. */
export interface Context {
  repository: Repository;
  policy: Policy;
  source: HistorySource;
  /** The built-in ledger rules, and the caller's. */
  rules: LedgerRules;
}

export async function contextOf(project: HistoryProject, policy: Policy, rules: LedgerRules = []): Promise<Context> {
  const repository = await project.repository();
  return { repository, policy, source: project.sourceFor(policy), rules: [...ledgerRules, ...rules] };
}

/** As `contextOf`, with the rules in the modules that the work tree's own policy names. No commit's are ever run. */
export async function trustedContext(
  project: HistoryProject,
  policy: Policy,
  rules: LedgerRules = [],
): Promise<Context> {
  const { root, workTree } = await project.repository();
  // A policy that cannot be read must not stop the base's from judging the branch that broke it.
  const own =
    workTree && project.onDisk ? await loadPolicy(workTree, project.choice).catch(() => undefined) : undefined;
  if (!own?.ruleModules.length) return contextOf(project, policy, rules);
  const { loadOwnRules } = await import("../policy/modules.js");
  return contextOf(project, policy, [...rules, ...(await loadOwnRules(own, { root, policy: own }))]);
}

export function findingsIn({ policy, rules, source }: Context, problems: readonly Problem[], scope?: Scope): Finding[] {
  return judge(problems, policy, { rules, scope }).map((finding) => ({
    ...finding,
    help: source.advise(finding.help),
  }));
}

/** An unreleased ledger publishes nothing, so a row in it is no draft either. */
export function rulesFor({ rules }: Context, { released }: Pick<LedgerPolicy, "released">): LedgerRules {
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
  const next = listed
    .flatMap((ledger) => formatOf(ledger).nextVersion(ledger.path) ?? [])
    .filter((path) => !paths.includes(path));
  const answer = await query([...paths, ...next]);
  const found = next.filter((path) => exists(answer, path)).map((path) => ({ path, released: true }));
  return found.length === 0 ? { ledgers: listed, answer } : withLaterVersions([...listed, ...found], query, exists);
}
