import type { Finding, Problem } from "../../../../core/finding.js";
import { judge } from "../../../../engine/policy/judge.js";
import type { Policy } from "../../../../engine/policy/policy.js";
import { waiverFor } from "../../../../engine/policy/waivers.js";
import { type Break, REMOVAL } from "./breaks.js";
import type { FamilyMerge } from "./merge-family.js";

/** What the team must know of a merge into the shard at `path`. `conflicts` are the lines that open one. */
export function mergeFindings(
  path: string,
  { misfit, skipped }: FamilyMerge,
  conflicts: readonly number[],
  policy: Policy,
): Finding[] {
  const problems = conflicts.map((line) => conflictAt(path, line));
  if (misfit) problems.push(misfitIn(path, misfit));
  return [...judge(problems, policy), ...skipFindings(path, skipped, policy)];
}

function conflictAt(path: string, line: number): Problem {
  const help = "keep the lines that you want between the markers, then run: intrinsic-ledger update";
  return { rule: "update/conflict", path, line, message: "you and the package changed this in different ways", help };
}

function misfitIn(path: string, why: string): Problem {
  const help = "compare your shard with the package's catalog/overlay, mend yours, then run: intrinsic-ledger update";
  return { rule: "update/conflict", path, message: `a shipped edit was left out: ${why}`, help };
}

/** One finding for all that was skipped. The waivers that it offers are those that would let the corrections in. */
function skipFindings(path: string, breaks: readonly Break[], policy: Policy): Finding[] {
  if (breaks.length === 0) return [];
  const problem = {
    rule: "update/skipped",
    path,
    message: "a correction was skipped, because it would break what you have published",
    excerpt: breaks.map(({ message }) => message),
    help: "to take it, first land its waiver on the published branch, then run: intrinsic-ledger update",
  };
  const waivers = breaks.filter(({ rule }) => rule !== REMOVAL).map(waiverFor);
  return judge([problem], policy).map((finding) => ({ ...finding, waiver: waivers.join("\n") || undefined }));
}
