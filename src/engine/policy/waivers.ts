import type { Problem } from "../../core/finding.js";
import { isWithin } from "../../core/snapshot.js";
import type { Verdicts, Waiver } from "./policy.js";

/** What a run looked at, and so which waivers it could have used. */
export interface Scope {
  /** The rules that it ran: IDs, or groups such as `ledger`. */
  rules: readonly string[];
  /** Whether it read the commit that starts with these digits. */
  readCommit?(prefix: string): boolean;
}

/** Every field that the waiver gives must match. */
export function excuses({ rule, id, commit, path }: Waiver, problem: Problem): boolean {
  return (
    rule === problem.rule &&
    (id === undefined || id === problem.abi_id || id === problem.catalog_id) &&
    (commit === undefined || problem.commit?.startsWith(commit) === true) &&
    (path === undefined || (problem.path !== undefined && isWithin(problem.path, path)))
  );
}

export function unusedWaivers(problems: readonly Problem[], policy: Verdicts, scope: Scope): Problem[] {
  const inScope = ({ rule, commit }: Waiver): boolean =>
    scope.rules.some((ran) => isWithin(rule, ran)) && (commit === undefined || scope.readCommit?.(commit) === true);
  return policy.waivers
    .filter((waiver) => inScope(waiver) && !problems.some((problem) => excuses(waiver, problem)))
    .map(({ rule, id, commit, path, line }) => ({
      rule: "policy/unused-waiver",
      path: policy.path,
      line,
      message: `the waiver of ${rule} for ${[id, commit, path].filter(Boolean).join(" at ")} excuses nothing`,
      help: "remove it, unless the change that it excuses is still to land",
    }));
}
