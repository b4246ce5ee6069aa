import { gateReport, type Report } from "../../core/report.js";
import { judge } from "../policy/judge.js";
import { runRules } from "../policy/rule.js";
import { generatedRules } from "../policy/rules/generated/index.js";
import { type Review, type Subject, trustOf } from "./check-request.js";

export const CHECK = "check";

/** `catalog/meaning-changed` is not among them: it needs history. */
const OWNED_RULES = ["catalog/invalid", "catalog/unassigned", "catalog/ledger-mismatch", "generated", "evidence"];

/** The `check` gate, on any snapshot. */
export async function checkOutputs(subject: Subject): Promise<Report> {
  const { policy } = subject;
  const trust = trustOf(subject);
  const rules = [...(subject.rules ?? [])];
  if (trust && policy.ruleModules.length > 0 && !policy.generator) {
    rules.push(...(await (await import("../policy/modules.js")).loadOwnRules(policy, trust)));
  }
  const { summary, checked, problems, differences, notes, complete } = await review({ ...subject, rules });
  if (!trust && policy.ruleModules.length > 0) notes.push("the repository's own rules were not run");

  const all = [...problems, ...runRules(generatedRules, { differences, staged: subject.kind === "index" })];
  const scope = complete
    ? { rules: [...OWNED_RULES, ...rules.filter((rule) => !rule.check).map(({ id }) => id)] }
    : undefined;
  return gateReport(CHECK, summary, { checked, notes, findings: judge(all, policy, { scope, rules }) });
}

async function review(subject: Subject): Promise<Review> {
  const { generator } = subject.policy;
  return generator
    ? (await import("./generator/review.js")).reviewGuarded(subject, generator)
    : (await import("../../intrinsics/sources/shards/review.js")).reviewOwned(subject);
}
