import type { Fault, Problem, RuleInfo } from "../../core/finding.js";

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
  return rules.flatMap((rule) => rule.check?.(input).map((fault) => ({ rule: rule.id, ...fault })) ?? []);
}

/** A problem that may follow from a mistake which others follow from too. */
export interface Symptom extends Problem {
  cause?: Problem;
  /** It stands on the published branch, and what is being judged leaves it alone. It is then a warning at most. */
  inherited?: boolean;
}
