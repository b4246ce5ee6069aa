import { sameText } from "../../core/line-ends.js";
import { gateReport, type Report, withCounts } from "../../core/report.js";
import type { Snapshot } from "../../core/snapshot.js";
import { plural } from "../../core/text.js";
import type { Repository } from "../git/model.js";
import { existsIn } from "../ledger/paths.js";
import { POLICY_PATH, type Policy, tableLedgers } from "../policy/policy.js";
import { isInput } from "../policy/resolve.js";
import { includedPaths } from "../readers/includes.js";

/** Another policy, such as the base's, may guard a ledger that this one does not name. */
const ANY_LEDGER = /(^|\/)abi-v\d+\.toml$/;

/** The files in which the index differs from `HEAD`. */
export interface StagedChange {
  repository: Repository;
  head: Snapshot;
  changed: readonly string[];
}

/** Whether the commit hook was started by `pre-commit run`. In a commit, Git would have named the index. */
export function isRunByHand(): boolean {
  return Boolean(process.env.PRE_COMMIT) && !process.env.GIT_INDEX_FILE;
}

/** The verdict on an index that differs from `HEAD` in no catalog file; `undefined` for any other. */
export async function passIfUnrelated(
  repository: Repository,
  mergeHeads: readonly string[],
  policyOf: (snapshot: Snapshot) => Promise<Policy | undefined>,
  touchesOutputs: (commit: StagedChange, policy: Policy) => Promise<boolean>,
): Promise<Report | undefined> {
  const head = await repository.resolve("HEAD");
  // A merge can drop the other side's rows and yet equal HEAD.
  if (!head || mergeHeads.length > 0) return undefined;
  const before = repository.snapshot(head);
  // HEAD's policy is the index's too, or else it is among the changes.
  const [changed, policy] = await Promise.all([repository.changedPaths(head), policyOf(before)]);
  const commit = { repository, head: before, changed };
  const isRelated = async (guard: Policy): Promise<boolean> =>
    (await touchesInputs(commit, guard)) || touchesOutputs(commit, guard);
  if (!policy || (await isRelated(policy)) || (await lacksGuardedFile(before, policy))) return undefined;
  // The published policy may guard files that this branch's does not name.
  const published = await otherPublishedPolicy(repository, policy, before);
  const other = published && (await policyOf(published));
  if (other && (await isRelated(other))) return undefined;
  const summary = `no guarded file among ${plural(changed.length, "staged file")}`;
  return withCounts(gateReport("check", summary, { checked: { staged: changed.length } }));
}

/** While a guarded file is gone, its rows could change unseen wherever they went. A preset may list more than there are. */
async function lacksGuardedFile(head: Snapshot, policy: Policy): Promise<boolean> {
  const files = policy.path ? tableLedgers(policy) : policy.ledgers;
  const gone = (await Promise.all(files.map(({ path }) => existsIn(head, path)))).filter((found) => !found);
  return policy.path ? gone.length > 0 : gone.length === files.length;
}

/** The published branch's files, if it has a policy file other than `HEAD`'s. */
async function otherPublishedPolicy(
  repository: Repository,
  { history }: Policy,
  head: Snapshot,
): Promise<Snapshot | undefined> {
  const tip = (await Promise.all(history.published.map((name) => repository.resolve(name)))).find(Boolean);
  if (!tip) return undefined;
  const published = repository.snapshot(tip);
  const [theirs, own] = await Promise.all([published.read(POLICY_PATH), head.read(POLICY_PATH)]);
  return theirs && !sameText(theirs, own) ? published : undefined;
}

async function touchesInputs({ head, changed }: StagedChange, policy: Policy): Promise<boolean> {
  if (changed.some((path) => path === POLICY_PATH || ANY_LEDGER.test(path) || isInput(path, policy))) return true;
  const isChanged = new Set(changed);
  for (const ledger of policy.ledgers) {
    if ((await includedPaths(ledger, head)).some((path) => isChanged.has(path))) return true;
  }
  return false;
}
