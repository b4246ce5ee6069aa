import type { Fault, Problem } from "../../core/finding.js";
import type { Rule } from "../../engine/policy/rule.js";
import type { LedgerStep } from "../../engine/policy/rules/ledger/step.js";
import type { Catalog } from "./model.js";

/** A rule that a program or a repository adds. `check` sees each version of the ledger. */
export interface OwnRule extends Rule<LedgerStep> {
  checkCatalog?(catalog: Catalog): readonly Fault[];
}

export function runCatalogRules(rules: readonly OwnRule[], catalog: Catalog): Problem[] {
  return rules.flatMap((rule) => rule.checkCatalog?.(catalog).map((fault) => ({ ...fault, rule: rule.id })) ?? []);
}
