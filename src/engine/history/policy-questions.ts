import type { Fault, Finding } from "../../core/finding.js";
import { readRows } from "../formats/index.js";
import type { Release } from "../judge/graph.js";
import { conductOf } from "../ledger/conduct.js";
import { isAt } from "../ledger/paths.js";
import { POLICY_PATH, type Policy } from "../policy/policy.js";
import { presetFor } from "../policy/presets.js";
import type { Symptom } from "../policy/rule.js";
import { type Context, findingsIn } from "./context.js";
import { type Layout, listedIn, type TrackedLedger } from "./layout.js";
import { findRefs, type RefDemand, type RefView } from "./published-ref.js";
import { findReleases } from "./releases.js";

export interface Landing {
  /** What would land, and what it was made from. */
  end: Layout;
  earlier: readonly Layout[];
  ledgers: readonly TrackedLedger[];
  /** The commit in whose history a `start` must lie. */
  published: string | undefined;
  refs: RefDemand;
}

/** The ways in which a change of policy ends a guard though no row differs. Its author may answer for each. */
export async function policyQuestions(context: Context, change: Landing): Promise<Finding[]> {
  const { end } = change;
  const landing = end.policy ?? (await presetFor(end.snapshot)) ?? context.policy;
  const faults = [...(await unpublishedRefs(context, landing, change.refs.view)), ...(await filesLeftBehind(change))];
  const problems = faults.map(
    (fault): Symptom => ({
      ...fault,
      rule: "ledger/unguarded",
      kind: "question",
      path: POLICY_PATH,
      facts: Object.values(fault.values ?? {}),
    }),
  );
  return findingsIn(context, problems, { answers: landing.waivers });
}

/** A policy that stops naming a branch or a tag frees the IDs that only that ref has given out. */
async function unpublishedRefs({ repository, policy }: Context, landing: Policy, view: RefView): Promise<Fault[]> {
  const spell = ({ history }: Policy): string => `published: ${[...history.published, ...history.releases].join(", ")}`;
  if (spell(policy) === spell(landing)) return [];
  const refsOf = async (own: Policy): Promise<Release[]> => [
    ...(await findRefs(repository, own.history.published, view)).slice(0, 1),
    ...(await findReleases(repository, own.history.releases, view)),
  ];
  const kept = (await refsOf(landing)).map(({ commit }) => commit);
  for (const { name, commit } of kept.length > 0 ? await refsOf(policy) : []) {
    if (kept.includes(commit) || (await repository.count({ include: [commit], exclude: kept })) === 0) continue;
    const message = `the policy no longer publishes ${name}, so the IDs that only its commits gave out would be free again`;
    const help = "keep `published` and `releases` under [history]";
    return [{ values: { before: spell(policy), after: spell(landing) }, message, help }];
  }
  return [];
}

/** The guard follows a ledger's `path`. If the old file still has rows, it was copied and not moved. */
async function filesLeftBehind({ end, earlier, ledgers }: Landing): Promise<Fault[]> {
  const faults: Fault[] = [];
  for (const ledger of ledgers.filter((one) => conductOf(one).rules.unguarded)) {
    const [was, is] = [earlier[0], end].map((layout) => listedIn(layout?.policy, ledger));
    if (!was || !is || end.policy?.ledgers.some(({ path }) => path === was.path || isAt(was.path, path))) continue;
    const left = await readRows(was, end.snapshot);
    if (!left?.rows.some((_, n) => !isAt(left.pathOf?.(n) ?? was.path, is.path))) continue;
    const message = `${was.path} still has rows, and the policy now guards ${is.path} in its place`;
    faults.push({ values: { before: was.path, after: is.path }, message, help: "delete the old file, or list both" });
  }
  return faults;
}
