import type { Finding, Problem } from "../core/finding.js";
import { UNVERIFIED } from "../core/report.js";
import type { Policy } from "./policy.js";
import type { RuleInfo } from "./rule.js";
import { allRules } from "./rules/index.js";
import { excuses, type Scope, unusedWaivers } from "./waivers.js";

export type { Scope } from "./waivers.js";

export interface JudgeOptions {
  /** What the run looked at. Without it, no waiver is reported as unused. */
  scope?: Scope;
  /** Rules besides the built-in ones. */
  rules?: readonly Pick<RuleInfo, "id" | "severity">[];
}

/** Drops the problems that the policy waives or turns off, and gives the rest their severities. */
export function judge(
  problems: readonly Problem[],
  policy: Policy,
  { scope, rules = [] }: JudgeOptions = {},
): Finding[] {
  const defaults = new Map([...rules, ...allRules].map(({ id, severity }) => [id, severity]));
  const standing = problems.filter(
    (problem) => problem.rule === UNVERIFIED || !policy.waivers.some((waiver) => excuses(waiver, problem)),
  );
  return [...standing, ...(scope ? unusedWaivers(problems, policy, scope) : [])].flatMap(({ rule, ...fault }) => {
    const severity = rule === UNVERIFIED ? "error" : (policy.severities[rule] ?? defaults.get(rule) ?? "error");
    return severity === "off" ? [] : [{ rule, ...fault, severity }];
  });
}
