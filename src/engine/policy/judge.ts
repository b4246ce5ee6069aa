import { type Finding, type RuleInfo, type Severity, toFinding } from "../../core/finding.js";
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
  const unused = scope ? unusedWaivers(problems, policy, scope) : [];
  const all: Symptom[] = [...problems, ...broadWaivers(problems, policy), ...unused];

  // The symptoms of one cause share a key here, so that the cause stands once.
  const findings = new Map<Symptom | string, Finding>();
  for (const problem of all) {
    const own = findingOf(problem, policy, defaults);
    if (!own) continue;
    const { cause, commit, inherited } = problem;
    const ofCause = cause && findingOf({ ...cause, ...(commit && { commit }), inherited }, policy, defaults);
    const givesWay = ofCause?.severity === own.severity && (inherited || own.severity === "error");
    if (givesWay) findings.set(`${ofCause.key} ${ofCause.commit}`, ofCause);
    else findings.set(problem, own);
  }
  return [...findings.values()];
}

/** `undefined` for a problem that is waived or turned off. */
function findingOf(symptom: Symptom, policy: Verdicts, defaults: ReadonlyMap<string, Severity>): Finding | undefined {
  const { cause: _cause, inherited, ...problem } = symptom;
  const { rule } = problem;
  if (rule === UNVERIFIED) return toFinding(problem, "error");
  const severity = policy.severities[rule] ?? defaults.get(rule) ?? "error";
  if (severity === "off" || isWaived(symptom, policy.waivers)) return undefined;
  const finding = toFinding(problem, inherited && severity === "error" ? "warning" : severity);
  if (rule.startsWith("policy/")) return finding;
  const help = inherited ? `this is already on the published branch; to mend it there: ${problem.help}` : problem.help;
  return { ...finding, help, waiver: waiverFor(problem) };
}
