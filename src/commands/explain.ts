import { CannotCheck } from "../core/errors.js";
import type { RuleInfo } from "../core/finding.js";
import { didYouMean } from "../core/near.js";
import { gateReport, type Report, runGate, UNKNOWN_OPTION, UNVERIFIED } from "../core/report.js";
import { plural } from "../core/text.js";
import { allRules } from "../engine/policy/rules/index.js";

export interface ExplainOptions {
  /** A rule's ID, its name without the group, or a group such as `ledger`. The default is every rule. */
  rule?: string;
}

export interface ExplainReport extends Report {
  rules: RuleInfo[];
}

// It stands in findings as a rule does, but no policy can name it.
const notChecked: RuleInfo = {
  id: UNVERIFIED,
  severity: "error",
  summary: "Something could not be checked: bad usage, missing history or a missing tool.",
  why: "What was not read has not passed. The exit code is 2, unless another rule is broken too.",
  fix: "Do what the finding's help says, and run the command again. No policy can lower or waive this.",
};

const unknownOption: RuleInfo = {
  id: UNKNOWN_OPTION,
  severity: "warning",
  summary: "A function of the library was given an option that it does not have.",
  why: "The option is ignored, so a misspelt one makes the call do something other than what was meant.",
  fix: "Correct the option's name, or remove it. No policy can lower or waive this.",
};

export async function explain({ rule }: ExplainOptions = {}): Promise<ExplainReport> {
  const report = await runGate("explain", async () => {
    const rules = matching(rule).map(({ id, severity, summary, why, fix }) => ({ id, severity, summary, why, fix }));
    return { ...gateReport("explain", plural(rules.length, "rule")), rules };
  });
  return { rules: [], ...report };
}

function matching(name: string | undefined): RuleInfo[] {
  const known = [...allRules, notChecked, unknownOption];
  if (name === undefined) return known;
  // The head of a finding, `error[ledger/revived]`, can be pasted as it stands.
  const wanted = name
    .toLowerCase()
    .replace(/^\w*\[(.*)\]$/, "$1")
    .replaceAll("_", "-");
  const found = known.filter(({ id }) => id === wanted || id.split("/").includes(wanted));
  if (found.length > 0) return found;
  const help = didYouMean(
    wanted,
    known.map(({ id }) => id),
    "to list the rules, run: intrinsic-ledger explain",
  );
  throw new CannotCheck({ message: `there is no built-in rule named ${name}`, help });
}
