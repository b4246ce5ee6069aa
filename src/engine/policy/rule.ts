import { CannotCheck } from "../../core/errors.js";
import { type Fault, type Problem, type RuleInfo, underRule } from "../../core/finding.js";

/** A group and a name, as in `ledger/entry-removed`. */
export const RULE_ID = /^[a-z][a-z0-9-]*\/[a-z][a-z0-9-]*$/;

export interface Rule<Input = never> extends RuleInfo {
  /** A pure function. A rule has none if a reader or a compiler finds its faults. */
  check?(input: Input): readonly Fault[];
}

export function defineRule<Input = never>(rule: Rule<Input>): Rule<Input> {
  return rule;
}

export function runRules<Input>(rules: readonly Rule<Input>[], input: Input): Problem[] {
  return rules.flatMap((rule) => (rule.check ? underRule(rule.id, faultsFrom(rule.id, rule.check(input))) : []));
}

/** What a rule's check returned. A user's may be anything, such as the promise of an async function. */
export function faultsFrom(rule: string, returned: readonly Fault[]): readonly Fault[] {
  if (Array.isArray(returned)) return returned;
  throw new CannotCheck({
    message: `the rule ${rule} did not return a list of faults`,
    help: "return a list, which is empty if all is well; a rule cannot be async",
  });
}

/** A problem, with what decides how it is reported and waived. */
export interface Symptom extends Problem {
  /** The mistake from which it follows, as others do. */
  cause?: Symptom;
  /** A question's waiver counts at once, and a break's once it has landed. Nothing can be checked past an obstacle. */
  kind?: "question" | "break" | "obstacle";
  /** What happened to it and to those like it in its table, which are told together and each waived apart. */
  crowd?: string;
  /** How waivers of the policy's version 1 may spell the same change. */
  formerly?: readonly Problem[];
}

/** Other advice for a problem, and for the cause that may be reported in its place. */
export function withHelp({ cause, ...problem }: Symptom, help: string): Symptom {
  return { ...problem, help, cause: cause && { ...cause, help } };
}
