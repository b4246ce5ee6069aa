import { gateReport, type Report } from "../../core/report.js";
import { judge } from "../policy/judge.js";
import { runRules } from "../policy/rule.js";
import { generatedRules } from "../policy/rules/generated.js";
import type { CheckRequest } from "./source.js";

export const CHECK = "check";

/** The `check` gate, on any snapshot. */
export async function checkOutputs(request: CheckRequest): Promise<Report> {
  const { policy, source, root, kind } = request;
  const { summary, checked, problems, differences, notes, scope, rules } = await source.review(request);
  if (root === undefined && policy.ruleModules.length > 0) notes.push("the repository's own rules were not run");
  const all = [...problems, ...runRules(generatedRules, { differences, staged: kind === "index" })];
  return gateReport(CHECK, summary, { checked, notes, findings: judge(all, policy, { scope, rules }) });
}

/** A hook must not block a branch that is older than the catalog, or a repository that keeps only a ledger. */
export async function checkIfCatalog(request: CheckRequest): Promise<Report> {
  if (await request.source.hasCatalog(request)) return checkOutputs(request);
  return gateReport(CHECK, `${request.snapshot.label} has no generated files`);
}
