import { type Finding, type Problem, type RuleInfo, toFinding } from "../../core/finding.js";
import { UNVERIFIED } from "../../core/report.js";
import type { Verdicts } from "./policy.js";
import { allRules } from "./rules/index.js";
import { excuses, type Scope, unusedWaivers } from "./waivers.js";

export interface JudgeOptions {
  /** What the run looked at. Without it, no waiver is reported as unused. */
  scope?: Scope;
  /** Rules besides the built-in ones. */
  rules?: readonly Pick<RuleInfo, "id" | "severity">[];
}

/** A problem that may follow from a mistake which others follow from too. */
export interface Symptom extends Problem {
  cause?: Problem;
}

/**
 * Drops the problems that the policy waives or turns off, and gives the rest their severities. An error gives way to its
 * cause only if that is an error too, so a waiver for the cause excuses none of its symptoms.
 */
export function judge(
  problems: readonly Symptom[],
  policy: Verdicts,
  { scope, rules = [] }: JudgeOptions = {},
): Finding[] {
  const defaults = new Map([...rules, ...allRules].map(({ id, severity }) => [id, severity]));
  const findingOf = (problem: Problem): Finding | undefined => {
    const { rule } = problem;
    if (rule === UNVERIFIED) return toFinding(problem, "error");
    const severity = policy.severities[rule] ?? defaults.get(rule) ?? "error";
    const excused = severity === "off" || policy.waivers.some((waiver) => excuses(waiver, problem));
    return excused ? undefined : toFinding(problem, severity);
  };
  const findings = new Map<Problem | string, Finding>();
  const all: Symptom[] = [...problems, ...(scope ? unusedWaivers(problems, policy, scope) : [])];
  for (const { cause, ...problem } of all) {
    const own = findingOf(problem);
    const root = cause && findingOf(problem.commit ? { ...cause, commit: problem.commit } : cause);
    if (own?.severity === "error" && root?.severity === "error") findings.set(`${root.key} ${root.commit}`, root);
    else if (own) findings.set(problem, own);
  }
  return [...findings.values()];
}
