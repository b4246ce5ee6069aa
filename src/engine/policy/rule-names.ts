import type { Document } from "../../core/document.js";
import { didYouMean, nearMatches } from "../../core/near.js";
import { UNVERIFIED } from "../../core/report.js";
import type { KeyPath } from "../../core/toml-layout.js";
import type { Verdicts } from "./policy.js";
import { invalid } from "./resolve.js";
import { allRules } from "./rules/index.js";

/** Refuses a misspelt built-in rule. A rule in any other group may be a program's own, which we cannot know here. */
export function assertRuleNames(policy: Verdicts, document: Document): void {
  const known = allRules.map(({ id }) => id);
  const [groups, names] = [0, 1].map((part) => known.map((id) => id.split("/")[part] ?? ""));
  const named: [string, KeyPath][] = [
    ...Object.keys(policy.severities).map((id): [string, KeyPath] => [id, ["rules", id]]),
    ...policy.waivers.map(({ rule }, index): [string, KeyPath] => [rule, ["waiver", index, "rule"]]),
  ];
  for (const [id, key] of named) {
    if (id === UNVERIFIED) throw invalid(document, key, `${id} cannot be lowered or waived`, "remove this");
    const [group = "", name = ""] = id.split("/");
    const looksBuiltIn =
      groups?.includes(group) || (names?.includes(name) && nearMatches(group, groups ?? []).length > 0);
    if (looksBuiltIn && !known.includes(id)) {
      throw invalid(document, key, `there is no rule ${id}`, didYouMean(id, known, "run: intrinsic-ledger explain"));
    }
  }
}
