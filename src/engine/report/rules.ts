import type { RuleInfo } from "../../core/finding.js";
import { columns } from "./columns.js";

/** One rule in full; several in a line each. */
export function rulesAsText(rules: readonly RuleInfo[]): string {
  const [only] = rules;
  if (only && rules.length === 1) {
    return [`${only.id} (${only.severity})`, only.summary, `Why: ${only.why}`, `Fix: ${only.fix}`].join("\n\n");
  }
  return columns(rules.map(({ id, summary }) => [id, summary]));
}

export function rulesAsMarkdown(rules: readonly RuleInfo[]): string {
  const row = ({ id, severity, summary }: RuleInfo): string =>
    `| [\`${id}\`](#${id.replace("/", "")}) | ${severity} | ${summary.replaceAll("|", "\\|")} |`;
  const table = ["| Rule | Severity | Fires when |", "|---|---|---|", ...rules.map(row)].join("\n");
  const sections = rules.flatMap(({ id, summary, why, fix }) => [
    `## ${id}`,
    summary,
    `**Why.** ${why}`,
    `**Fix.** ${fix}`,
  ]);
  return [...(rules.length > 1 ? [table] : []), ...sections].join("\n\n");
}
