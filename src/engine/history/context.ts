import type { Cache } from "../../core/cache.js";
import type { Finding } from "../../core/finding.js";
import type { Repository } from "../git/model.js";
import type { MeaningReader } from "../ledger/meaning.js";
import { type JudgeOptions, judge } from "../policy/judge.js";
import { loadPolicy } from "../policy/load.js";
import type { Policy, PolicyOptions } from "../policy/policy.js";
import type { Symptom } from "../policy/rule.js";
import type { LedgerRules } from "../policy/rules/ledger/step.js";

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
  cache(): Promise<Cache>;
  sourceFor(policy: Policy): HistorySource;
}

/** What a walk through history is judged by. */
export interface Context {
  repository: Repository;
  cache: Cache;
  policy: Policy;
  /** Whether the caller chose the policy. If so, no commit's own says where its files are. */
  chosen: boolean;
  sourceFor(policy: Policy): HistorySource;
  /** The caller's own, and the repository's. */
  rules: LedgerRules;
  /** The judge is to compare no meanings, though it still sees the commits that change them. */
  rowsOnly?: boolean;
}

export async function contextOf(project: HistoryProject, policy: Policy, rules: LedgerRules = []): Promise<Context> {
  const repository = await project.repository();
  const { sourceFor, choice } = project;
  return { repository, cache: await project.cache(), policy, chosen: isChosen(choice), sourceFor, rules };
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

export function isChosen({ policy, preset }: PolicyOptions): boolean {
  return policy !== undefined || preset !== undefined;
}

export function findingsIn(
  { policy, rules, chosen, sourceFor }: Context,
  problems: readonly Symptom[],
  options: JudgeOptions,
): Finding[] {
  const { advise } = sourceFor(policy);
  return judge(problems, policy, { ...options, rules, isChosen: chosen }).map((finding) => ({
    ...finding,
    help: advise(finding.help),
  }));
}

export function guardsMeanings({ policy }: Context): boolean {
  return policy.severities["catalog/meaning-changed"] !== "off";
}
