import { gateReport, type Report } from "../../core/report.js";
import { plural } from "../../core/text.js";
import { type BranchLedger, judgeBranchLedger } from "./branch.js";
import { type Branch, readBranch } from "./branch-graph.js";
import { type Context, findingsIn } from "./context.js";
import { policyFindings, type RefDemand } from "./policy-check.js";

export const HISTORY_GATE = "check-abi-history";

/** Judges every ledger, and the meaning of entries, along a branch. `checked.ledgers` is 0 if there is none. */
export async function reportBranch(context: Context, branch: Branch, refs: RefDemand): Promise<Report> {
  const graph = await readBranch(context, branch);
  const results: BranchLedger[] = [];
  for (const ledger of graph.published.layouts.ledgers) results.push(await judgeBranchLedger(context, graph, ledger));
  const findings = findingsIn(
    context,
    results.flatMap(({ problems }) => problems),
  );
  const ledgers = results.filter(({ exists }) => exists).length;
  if (ledgers > 0 && findings.every(({ severity }) => severity !== "error")) {
    const landing = {
      end: graph.version(graph.end),
      ledgers: graph.published.layouts.ledgers,
      earlier: graph.forks.map(graph.version),
      tips: [...branch.heads, ...(branch.base ? [branch.base] : [])],
    };
    findings.push(...(await policyFindings(context, landing, refs)));
  }

  const commits = branch.commits === "none" ? 0 : graph.range.size;
  const entries = results.reduce((sum, { rows }) => sum + rows, 0);
  const extent = [
    ...(branch.commits === "none" ? [] : [plural(commits, "commit") + (branch.commits === "end" ? " as one" : "")]),
    ...(branch.pending ? [branch.pending.snapshot.label] : []),
  ];
  return gateReport(HISTORY_GATE, `${plural(entries, "row")} over ${extent.join(" and ")}`, {
    checked: { commits, entries, ledgers },
    findings,
    notes: [...new Set(results.flatMap(({ notes }) => notes))],
  });
}
