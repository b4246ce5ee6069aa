import { gateReport, type Report } from "../../core/report.js";
import { plural } from "../../core/text.js";
import type { LedgerPolicy } from "../policy/policy.js";
import { judgeBranchLedger } from "./branch.js";
import { type Branch, readBranch } from "./branch-graph.js";
import { type Context, findingsIn } from "./context.js";
import { judgeBranchMeanings, meaningPaths } from "./meanings.js";

export const HISTORY_GATE = "check-abi-history";

/** Judges every ledger, and the meaning of entries, along a branch. `checked.ledgers` is 0 if there is none. */
export async function reportBranch(
  context: Context,
  branch: Branch,
  ledgers: readonly LedgerPolicy[] = context.policy.ledgers,
): Promise<Report> {
  const graph = await readBranch(context, branch, ledgers, meaningPaths(context));
  const results = await Promise.all(graph.ledgers.map((ledger) => judgeBranchLedger(context, graph, ledger)));
  const meanings = await judgeBranchMeanings(context, graph);

  const problems = [...results.flatMap((result) => result.problems), ...meanings.problems];
  const commits = branch.commits === "none" ? 0 : graph.range.length;
  const entries = results.reduce((sum, { rows }) => sum + rows, 0);
  const extent = [
    ...(branch.commits === "none" ? [] : [plural(commits, "commit") + (branch.commits === "end" ? " as one" : "")]),
    ...(branch.pending ? [branch.pending.label] : []),
  ];
  const unreleased = graph.ledgers.filter(({ released }, n) => !released && results[n]?.exists);
  return gateReport(HISTORY_GATE, `${plural(entries, "row")} over ${extent.join(" and ")}`, {
    checked: { commits, entries, ledgers: results.filter(({ exists }) => exists).length },
    findings: findingsIn(context, problems),
    notes: [...unreleased.map(unreleasedNote), ...meanings.notes],
  });
}

export function unreleasedNote({ path }: LedgerPolicy): string {
  return `${path} is unreleased, so it must be well formed, but its rows may still change`;
}
