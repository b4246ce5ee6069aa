import type { Snapshot } from "../../core/snapshot.js";
import type { Repository } from "../git/model.js";
import { findPolicy, loadPolicy } from "../policy/load.js";
import type { LedgerPolicy, Policy, PolicyOptions } from "../policy/policy.js";
import { PRESETS } from "../policy/preset-names.js";
import { presetPolicy } from "../policy/presets.js";

/** A commit, other content, or nothing. */
type Source = string | Snapshot | undefined;

/** The first source's policy. If none has one, the preset whose ledger `tip` once had: deleting it hides nothing. */
export async function policyOf(
  repository: Repository,
  sources: readonly Source[],
  tip: string | undefined,
  options: PolicyOptions,
): Promise<Policy> {
  if (options.policy !== undefined || options.preset !== undefined) return loadPolicy([], options);
  for (const snapshot of snapshotsOf(repository, sources)) {
    const policy = await findPolicy(snapshot);
    if (policy) return policy;
  }
  for (const policy of PRESETS.map(presetPolicy)) {
    if (tip && (await repository.firstParentChanges(tip, [], [policy.ledger])).length > 0) return policy;
  }
  return presetPolicy("default");
}

/** The base's ledgers, and those that the branch's own policy adds. That can only widen the check. */
export async function ledgersOf(
  policy: Policy,
  end: Snapshot | undefined,
  options: PolicyOptions,
): Promise<readonly LedgerPolicy[]> {
  const own = await loadPolicy(end ?? [], options).catch(() => policy);
  const added = own.ledgers.filter(({ path }) => !policy.ledgers.some((known) => known.path === path));
  return own.path ? [...policy.ledgers, ...added] : policy.ledgers;
}

function snapshotsOf(repository: Repository, sources: readonly Source[]): Snapshot[] {
  return [...new Set(sources)].flatMap((source) =>
    typeof source === "string" ? repository.snapshot(source) : (source ?? []),
  );
}
