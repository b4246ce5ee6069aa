import { type Finding, type RuleInfo, toFinding } from "../../core/finding.js";
import { UNVERIFIED } from "../../core/report.js";
import type { Verdicts } from "./policy.js";
import type { Symptom } from "./rule.js";
import { allRules } from "./rules/index.js";
import { broadWaivers, isWaived, type Scope, unusedWaivers, waiverFor } from "./waivers.js";

export interface JudgeOptions {
  /** What the run looked at. Without it, no waiver is reported as unused. */
  scope?: Scope;
  /** Rules besides the built-in ones. */
  rules?: readonly Pick<RuleInfo, "id" | "severity">[];
}

/**
 * Drops the problems that the policy waives or turns off, and gives the rest their severities. An error gives way to its
 * cause only if that is an error too, so a broad waiver for the cause excuses none of its symptoms.
 */
export function judge(
  problems: readonly Symptom[],
  policy: Verdicts,
  { scope, rules = [] }: JudgeOptions = {},
): Finding[] {
  const defaults = new Map([...rules, ...allRules].map(({ id, severity }) => [id, severity]));
  const findingOf = ({ cause, inherited, ...problem }: Symptom): Finding | undefined => {
    const { rule } = problem;
    if (rule === UNVERIFIED) return toFinding(problem, "error");
    const severity = policy.severities[rule] ?? defaults.get(rule) ?? "error";
    if (severity === "off" || isWaived({ ...problem, cause }, policy.waivers)) return undefined;
    const finding = toFinding(problem, inherited && severity === "error" ? "warning" : severity);
    const help = inherited
      ? `this is already on the published branch; to mend it there: ${problem.help}`
      : problem.help;
    return rule.startsWith("policy/") ? finding : { ...finding, help, waiver: waiverFor(problem) };
  };
  const findings = new Map<Symptom | string, Finding>();
  const aboutWaivers = [...broadWaivers(problems, policy), ...(scope ? unusedWaivers(problems, policy, scope) : [])];
  for (const problem of [...problems, ...aboutWaivers] as Symptom[]) {
    const { cause, commit, inherited } = problem;
    const own = findingOf(problem);
    const root = own && cause && findingOf({ ...cause, ...(commit && { commit }), inherited });
    const isGrouped = root && root.severity === own.severity && (inherited || root.severity === "error");
    if (isGrouped) findings.set(`${root.key} ${root.commit}`, root);
    else if (own) findings.set(problem, own);
  }
  return [...findings.values()];
}
