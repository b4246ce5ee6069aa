import type { Fault, Problem, Severity } from "../../core/finding.js";

/** What `explain`, the SARIF rule list and the rules page say of a rule. */
export interface RuleInfo {
  /** `group/name`, such as `ledger/entry-removed`. */
  id: string;
  /** The default; a policy can set another. */
  severity: Severity;
  /** When it fires, in one sentence. */
  summary: string;
  why: string;
  /** How to mend a finding. */
  fix: string;
}

export interface Rule<Input = never> extends RuleInfo {
  /** A pure function. A rule has none if a reader or a compiler finds its faults. */
  check?(input: Input): readonly Fault[];
}

export function defineRule<Input = never>(rule: Rule<Input>): Rule<Input> {
  return rule;
}

export function runRules<Input>(rules: readonly Rule<Input>[], input: Input): Problem[] {
  return rules.flatMap((rule) => rule.check?.(input).map((fault) => ({ rule: rule.id, ...fault })) ?? []);
}
