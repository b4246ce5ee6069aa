import { type Finding, type Problem, type RuleInfo, type Severity, toFinding } from "../../core/finding.js";
import { UNVERIFIED } from "../../core/report.js";
import { shellWord } from "../../core/shell.js";
import { withAftermath } from "./aftermath.js";
import type { Verdicts, Waiver } from "./policy.js";
import type { Symptom } from "./rule.js";
import { allRules } from "./rules/index.js";
import { causeOf } from "./rules/ledger/causes.js";
import { ACCEPT_COMMAND, idleWaivers, type Scope, unusedWaivers, waiverFor, waiverOf } from "./waivers.js";

export interface JudgeOptions {
  /** What the run looked at. Without it, no waiver is reported as unused. */
  scope?: Scope;
  /** Rules besides the built-in ones. */
  rules?: readonly Pick<RuleInfo, "id" | "severity">[];
  /** The waivers of the change that is being judged. They answer its questions, and excuse no break. */
  answers?: readonly Waiver[];
  /** Whether the changes are published already, so that no waiver has to land before them. */
  isPublished?: boolean;
  /** Whether the policy is a caller's, which `accept` cannot write. */
  isChosen?: boolean;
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
    const { cause: _cause, formerly: _formerly, crowd: _crowd, kind, ...problem } = symptom;
    const severity = severityOf(problem);
    if (problem.rule === UNVERIFIED || kind === "obstacle") return toFinding(problem, "error");
    if (severity === "off" || waiverOf(symptom, policy.waivers)) return undefined;
    if (problem.rule.startsWith("policy/")) return toFinding(problem, severity);
    const answer = kind === "question" && waiverOf(symptom, answers);
    if (answer) return toFinding({ ...problem, help: `its author accepted this: ${answer.reason}` }, "note");
    const help = problem.help + acceptance(symptom, symptom.catalog_id ?? symptom.rule, options);
    return { ...toFinding(problem, severity), help, waiver: waiverFor(problem) };
  };

  // The symptoms of one cause share a key here, so that the cause stands once.
  const findings = new Map<Symptom | string, Told>();
  const ofWaivers = [...idleWaivers(problems, policy), ...(scope ? unusedWaivers(problems, policy, scope) : [])];
  for (const problem of [...problems, ...(ofWaivers as Symptom[])]) {
    const own = findingOf(problem);
    if (!own) continue;
    const { cause, commit, rule, path, table, crowd } = problem;
    const ofCause = cause && findingOf({ ...cause, ...(commit && { commit }) });
    const isCaused = ofCause?.severity === own.severity;
    const crowdKey = crowd && own.waiver && [rule, path, table, commit].join("\n");
    const key = isCaused ? `${ofCause.key} ${commit}` : crowdKey || problem;
    const told = findings.get(key) ?? { cause: isCaused ? ofCause : undefined, symptoms: [], findings: [] };
    told.symptoms.push(problem);
    told.findings.push(own);
    findings.set(key, told);
  }
  return [...findings.values()].map((told) => withAftermath(told.cause ?? together(told, options), told.symptoms));
}

/** The problems that one finding tells of, each with the finding that it would have alone. */
interface Told {
  cause: Finding | undefined;
  symptoms: Symptom[];
  findings: Finding[];
}

function together({ symptoms, findings }: Told, options: JudgeOptions): Finding {
  const [[first, ...rest], [finding]] = [symptoms as [Symptom], findings as [Finding]];
  if (rest.length === 0) return finding;
  const { message, excerpt, key } = toFinding(causeOf([first, ...rest], first.crowd ?? ""), finding.severity);
  const waiver = findings.map((own) => own.waiver).join("\n");
  return { ...finding, message, excerpt, key, waiver, help: first.help + acceptance(first, key, options) };
}

/** To follow the help of a change to a published row. */
function acceptance({ kind }: Symptom, name: string, { isPublished, isChosen }: JudgeOptions): string {
  if (!kind || isChosen) return "";
  const how = kind === "break" && !isPublished ? "first land, by itself, the waiver from" : "run";
  return `\nif the change is meant, ${how}: ${ACCEPT_COMMAND} ${name.startsWith("-") ? "-- " : ""}${shellWord(name)}`;
}
