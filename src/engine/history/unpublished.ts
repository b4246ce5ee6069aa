import type { Finding } from "../../core/finding.js";
import type { Release } from "../judge/graph.js";
import { POLICY_PATH, type Policy } from "../policy/policy.js";
import { presetFor } from "../policy/presets.js";
import { ACCEPT_COMMAND } from "../policy/waivers.js";
import { type Context, findingsIn } from "./context.js";
import type { Layout } from "./layouts.js";
import { findRefs, type RefView } from "./published-ref.js";
import { findReleases } from "./releases.js";

/** A policy that stops naming a branch or a tag frees the IDs that only that ref has given out. */
export async function unpublishedRefs(
  context: Context,
  end: Layout,
  earlier: readonly Layout[],
  view: RefView,
): Promise<Finding[]> {
  const { repository, policy: judging, chosen } = context;
  if (chosen || earlier.length === 0 || earlier.some(({ policyId }) => policyId === end.policyId)) return [];
  const landing = end.policy ?? (await presetFor(end.snapshot)) ?? judging;
  const spell = ({ history }: Policy): string => [...history.published, ...history.releases].join(", ");
  if (spell(judging) === spell(landing)) return [];
  const refsOf = async (policy: Policy): Promise<Release[]> => [
    ...(await findRefs(repository, policy.history.published, view)).slice(0, 1),
    ...(await findReleases(repository, policy, view)),
  ];
  const kept = (await refsOf(landing)).map(({ commit }) => commit);
  const lost: string[] = [];
  for (const { name, commit } of kept.length > 0 ? await refsOf(judging) : [])
    if ((await repository.count({ include: [commit], exclude: kept })) > 0) lost.push(name);
  if (lost.length === 0) return [];
  const values = { before: `published: ${spell(judging)}`, after: `published: ${spell(landing)}` };
  const problem = {
    rule: "ledger/unguarded",
    kind: "question" as const,
    path: POLICY_PATH,
    values,
    facts: [values.before, values.after],
    message: `the policy no longer publishes ${lost.slice(0, 3).join(", ")}${lost.length > 3 ? " and others" : ""}, so the IDs that only those commits gave out would be free again`,
    help: `keep \`published\` and \`releases\` under [history]\nif the change is meant, run: ${ACCEPT_COMMAND} ledger/unguarded`,
  };
  return findingsIn(context, [problem], { answers: landing.waivers });
}
