import type { Document } from "../../core/document.js";
import { didYouMean, nearMatches } from "../../core/near.js";
import { UNVERIFIED } from "../../core/report.js";
import type { KeyPath } from "../../core/toml-layout.js";
import type { Verdicts } from "./policy.js";
import { allRules } from "./rules/index.js";
import { invalid } from "./source.js";

/** Rules that no longer exist. A stored policy may name one, which has no effect. */
const REMOVED_RULES = ["catalog/claim-corrected"];

/** Refuses a misspelt built-in rule. A rule in any other group may be a program's own, which we cannot know here. */
export function assertRuleNames(policy: Verdicts, document: Document): void {
  const known = allRules.map(({ id }) => id);
  const named: [string, KeyPath][] = [
    ...Object.keys(policy.severities).map((id): [string, KeyPath] => [id, ["rules", id]]),
    ...policy.waivers.map(({ rule }, index): [string, KeyPath] => [rule, ["waiver", index, "rule"]]),
  ];
  for (const [id, key] of named) {
    if (id === UNVERIFIED) throw invalid(document, key, `${id} cannot be lowered or waived`, "remove this");
    if (!known.includes(id) && !REMOVED_RULES.includes(id) && looksBuiltIn(id, known)) {
      throw invalid(document, key, `there is no rule ${id}`, didYouMean(id, known, "run: intrinsic-ledger explain"));
    }
  }
}

/** Whether a rule is in one of our groups, or has one of our names in a group that is spelt nearly as ours is. */
function looksBuiltIn(id: string, known: readonly string[]): boolean {
  const { group, name } = partsOf(id);
  const ours = known.map(partsOf);
  const groups = ours.map((rule) => rule.group);
  if (groups.includes(group)) return true;
  return ours.some((rule) => rule.name === name) && nearMatches(group, groups).length > 0;
}

function partsOf(id: string): { group: string; name: string } {
  const [group = "", name = ""] = id.split("/");
  return { group, name };
}
