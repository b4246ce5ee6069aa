import { type Finding, type Problem, type RuleInfo, type Severity, toFinding } from "../../core/finding.js";
import { UNVERIFIED } from "../../core/report.js";
import { shellWord } from "../../core/shell.js";
import type { Verdicts, Waiver } from "./policy.js";
import type { Symptom } from "./rule.js";
import { allRules } from "./rules/index.js";
import { idleWaivers, type Scope, unusedWaivers, waiverFor, waiverOf } from "./waivers.js";

export interface JudgeOptions {
  /** What the run looked at. Without it, no waiver is reported as unused. */
  scope?: Scope;
  /** Rules besides the built-in ones. */
  rules?: readonly Pick<RuleInfo, "id" | "severity">[];
  /** The waivers of the change that is being judged. They answer its questions, and excuse no break. */
  answers?: readonly Waiver[];
}

/**
 * Drops the problems that the policy waives or turns off, and gives the rest their severities. A problem gives way to
 * its cause if that has the same severity.
 */
export function judge(problems: readonly Symptom[], policy: Verdicts, options: JudgeOptions = {}): Finding[] {
  const { scope, rules = [], answers = [] } = options;
  const defaults = new Map([...rules, ...allRules].map(({ id, severity }) => [id, severity]));
  const severityOf = ({ rule }: Problem): Severity | "off" => policy.severities[rule] ?? defaults.get(rule) ?? "error";

  const findingOf = (symptom: Symptom): Finding | undefined => {
    const { cause: _cause, formerly: _formerly, kind, ...problem } = symptom;
    const severity = severityOf(problem);
    if (problem.rule === UNVERIFIED || kind === "obstacle") return toFinding(problem, "error");
    if (severity === "off" || waiverOf(symptom, policy.waivers)) return undefined;
    if (problem.rule.startsWith("policy/")) return toFinding(problem, severity);
    const answer = kind === "question" && waiverOf(symptom, answers);
    if (answer) return toFinding({ ...problem, help: `its author accepted this: ${answer.reason}` }, "note");
    return { ...toFinding(problem, severity), help: problem.help + acceptance(symptom), waiver: waiverFor(problem) };
  };

  // The symptoms of one cause share a key here, so that the cause stands once.
  const findings = new Map<Symptom | string, Finding>();
  const ofWaivers = [...idleWaivers(problems, policy), ...(scope ? unusedWaivers(problems, policy, scope) : [])];
  for (const problem of [...problems, ...(ofWaivers as Symptom[])]) {
    const own = findingOf(problem);
    if (!own) continue;
    const { cause, commit } = problem;
    const ofCause = cause && findingOf({ ...cause, ...(commit && { commit }) });
    if (ofCause?.severity === own.severity) findings.set(`${ofCause.key} ${ofCause.commit}`, ofCause);
    else findings.set(problem, own);
  }
  return [...findings.values()];
}

/** To follow the help of a change to a published row. */
function acceptance({ kind, catalog_id: name }: Symptom): string {
  if (!kind || name === undefined) return "";
  const command = `intrinsic-ledger accept --reason WHY ${name.startsWith("-") ? "-- " : ""}${shellWord(name)}`;
  return `\nif the change is meant, ${kind === "break" ? "first land, by itself, the waiver from" : "run"}: ${command}`;
}
