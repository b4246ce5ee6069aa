import { isDeepStrictEqual } from "node:util";
import { InvalidInput } from "../../core/errors.js";
import type { Fault, Finding } from "../../core/finding.js";
import { unverified } from "../../core/report.js";
import { isAncestor } from "../git/range.js";
import { judge } from "../policy/judge.js";
import { findPolicy } from "../policy/load.js";
import { POLICY_PATH, type Policy, tableLedgers } from "../policy/policy.js";
import { presetPolicy } from "../policy/presets.js";
import type { Context } from "./context.js";
import { commitsIn, listedIn, type TrackedLedger } from "./layout.js";
import { type Landing, policyQuestions } from "./policy-questions.js";
import { branchName, findRefs, type RefDemand } from "./published-ref.js";

/**
 * Validates the policy that would hold once a change has landed. It is that one which is judged, and not the published
 * one, so a broken policy cannot land and never refuses its own repair.
 */
export async function landingFindings(context: Context, landing: Landing): Promise<Finding[]> {
  const { end, earlier } = landing;
  const differs = !context.chosen && !earlier.some(({ policyId }) => policyId === end.policyId);
  const isChanged = differs && end.policyId !== undefined;
  let { policy } = context;
  try {
    if (isChanged) policy = (await findPolicy(end.snapshot)) ?? policy;
  } catch (error) {
    if (error instanceof InvalidInput) return [unverified(error.fault)];
    throw error;
  }
  return [
    ...(await startFindings(context, policy, landing)),
    ...(await branchFindings(context, policy, landing.refs)),
    ...(differs && earlier.length > 0 ? await policyQuestions(context, landing) : []),
    ...[
      ...(context.chosen ? [] : missingFiles(landing, isChanged)),
      ...(isChanged ? lostCatalog(context, policy, landing) : []),
    ].map(unverified),
  ];
}

/** A new `start` or `accepted_until` must name a published commit. A preset's may be of a history that this repository lacks. */
async function startFindings(
  { repository, policy: judging }: Context,
  policy: Policy,
  { published, earlier }: Landing,
): Promise<Finding[]> {
  if ((await repository.shallowCuts()).size > 0) return [];
  const findings: Finding[] = [];
  for (const start of new Set(commitsIn(policy))) {
    const commit = await repository.resolve(start);
    if (
      commitsIn(presetPolicy(policy.preset)).includes(start) ||
      (commit && published && (await isAncestor(repository, commit, published)))
    )
      continue;
    const key = policy.ledgers.some(({ acceptedUntil }) => acceptedUntil === start) ? "accepted_until" : "start";
    const fault = startFault(start, policy.path, commit ? "it is not published" : undefined, key);
    const isOld = earlier.length > 0 && commitsIn(judging).includes(start);
    findings.push(...(isOld ? judge([{ rule: "policy/unknown-ref", ...fault }], judging) : [unverified(fault)]));
  }
  return findings;
}

export function startFault(
  start: string,
  path: string | undefined,
  why = "this repository has no such commit",
  key = "start",
): Fault {
  return {
    path,
    message: `${key === "start" ? "auditing starts at" : "faults are accepted until"} ${start}, and ${why}`,
    help: `give \`${key}\` a commit of the published branch; a rebase or a squash gives a commit a new ID`,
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

/** No gate would look at a file of tables that is not where the policy says. A preset may list one that was never there. */
function missingFiles({ end, ledgers }: Landing, isChanged: boolean): Fault[] {
  const { policy } = end;
  if (!policy) return [];
  return ledgers.flatMap((ledger) => {
    const [listed, found] = [listedIn({ ledgers: tableLedgers(policy) }, ledger), end.find(ledger)];
    const isWrong = found.file
      ? found.path !== listed?.path
      : isChanged && !listedIn(presetPolicy(policy.preset), ledger);
    if (!listed || !isWrong) return [];
    return {
      path: policy.path,
      message: `the policy names ${listed.path}, and there is no such file${found.file ? `; those rows are in ${found.path}` : ""}`,
      help: "correct `path` under [[ledger]], in the commit that moves the file",
    };
  });
}

/** The catalog was found, but only where another policy has it. */
function lostCatalog(
  { sourceFor, policy: judging }: Context,
  policy: Policy,
  { end, earlier, ledgers }: Landing,
): Fault[] {
  const [own, found] = [sourceFor(policy).meanings, end.catalog()];
  if (found.files.size === 0 || isDeepStrictEqual(own.paths, found.reader.paths)) return [];
  if (own.kind === found.reader.kind) {
    const message = `the policy looks for the catalog in ${policy.catalog.directory || "the root"}, and it is not there`;
    return [
      {
        path: policy.path,
        message,
        help: "correct `directory` under [catalog], or move the catalog in the same commit",
      },
    ];
  }
  // A `[[ledger]]` replaces the default one, and a policy that lists only tables has no catalog to check.
  const wasListed = (ledger: TrackedLedger): boolean =>
    earlier.some((layout) => listedIn(layout.policy ?? judging, ledger));
  return ledgers
    .filter(
      (ledger) => !listedIn(policy, ledger) && end.isJoinedTo(ledger) && end.find(ledger).file && wasListed(ledger),
    )
    .map((ledger) => ({
      path: policy.path,
      message: `the policy no longer lists ${end.find(ledger).path}, so its catalog would not be checked`,
      help: `keep \`extends = "${judging.preset}"\`, and beside any other [[ledger]], add one with that \`path\``,
    }));
}
