import { InvalidInput } from "../../core/errors.js";
import type { Fault, Finding } from "../../core/finding.js";
import { unverified } from "../../core/report.js";
import { isAncestor } from "../git/range.js";
import { judge } from "../policy/judge.js";
import { findPolicy } from "../policy/load.js";
import { POLICY_PATH, type Policy } from "../policy/policy.js";
import type { Context } from "./context.js";
import type { Landing } from "./landing.js";
import { layoutFindings } from "./layout-check.js";
import { branchName, findRefs, type RefView } from "./published-ref.js";

/** What a gate makes of a policy that names no existing branch as published. */
export interface RefDemand {
  view: RefView;
  /** `if changed`: the base was given, so only a new list is looked at. */
  missing: "error" | "warning" | "if changed";
  /** A branch that is being created, or that a CI event names. */
  assumed?: string;
}

/**
 * Validates the policy that would hold once a change has landed. It is that one which is judged, and not the published
 * one, so a broken policy cannot land and never refuses its own repair.
 */
export async function policyFindings(context: Context, landing: Landing, refs: RefDemand): Promise<Finding[]> {
  const { end, earlier } = landing;
  const isChanged =
    !context.chosen && end.policyId !== undefined && !earlier.some(({ policyId }) => policyId === end.policyId);
  let { policy } = context;
  try {
    if (isChanged) policy = (await findPolicy(end.snapshot)) ?? policy;
  } catch (error) {
    if (error instanceof InvalidInput) return [unverified(error.fault)];
    throw error;
  }
  return [
    ...(await startFindings(context, policy, landing)),
    ...(await branchFindings(context, policy, refs)),
    ...(await layoutFindings(context, landing, isChanged ? policy : undefined)),
  ];
}

async function startFindings(
  { repository, policy: judging }: Context,
  { path, history }: Policy,
  { tips, before, earlier }: Landing,
): Promise<Finding[]> {
  const { start } = history;
  if (!start || (await repository.shallowCuts()).size > 0) return [];
  const commit = await repository.resolve(start);
  const leadsTo = async (tip: string | undefined): Promise<boolean> =>
    Boolean(commit && tip && (await isAncestor(repository, commit, tip)));
  if ((await Promise.all(tips.map(leadsTo))).includes(true)) return [];
  const fault = startFault(start, path, commit ? "it is not in this history" : undefined);
  const isOld = earlier.length > 0 && start === judging.history.start && !(await leadsTo(before));
  return isOld ? judge([{ rule: "policy/unknown-ref", ...fault }], judging) : [unverified(fault)];
}

export function startFault(start: string, path: string | undefined, why = "this repository has no such commit"): Fault {
  return {
    path,
    message: `auditing starts at ${start}, and ${why}`,
    help: "correct `start` under [history]; a rebase or a squash gives a commit a new ID",
  };
}

async function branchFindings(
  { repository, policy: judging }: Context,
  { path, history }: Policy,
  refs: RefDemand,
): Promise<Finding[]> {
  const { published: names } = history;
  const { view, missing, assumed } = refs;
  if (missing === "if changed" && names.join() === judging.history.published.join()) return [];
  if (names.some((name) => branchName(name) === assumed) || (await findRefs(repository, names, view)).length > 0)
    return [];
  // On an empty server, `origin/HEAD` is the branch that its own HEAD waits for.
  if (view.receiving && names.includes("origin/HEAD") && (await repository.headBranch()) === `refs/heads/${assumed}`)
    return [];
  const fault = {
    path,
    message: `none of the policy's published refs exists (${names.join(", ")}), so no ID is guarded as published`,
    help: `fetch or push that branch, or name yours in ${POLICY_PATH}, under [history]: published = ["origin/NAME", "NAME"]`,
  };
  return missing === "error" ? [unverified(fault)] : judge([{ rule: "policy/unknown-ref", ...fault }], judging);
}
