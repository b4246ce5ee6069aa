import { existsSync } from "node:fs";
import { gateReport, type Report, runGate } from "../core/report.js";
import type { OpenProject } from "../project/open.js";
import { type CheckStagedOptions, checkStaged } from "./check-staged.js";

/** The `pre-commit` hook. It is the one check that may regenerate, and only if it is asked to. */
export function preCommit(project: OpenProject, options: CheckStagedOptions): Promise<Report> {
  return inCatalogFolder(options, () => checkStaged(project, { ...options, regenerate: "if-asked" }));
}

/** The `pre-merge-commit` hook. What it staged would miss the commit, so it never regenerates. */
export function preMergeCommit(project: OpenProject, options: CheckStagedOptions): Promise<Report> {
  return inCatalogFolder(options, async () => {
    const announced = (await import("../engine/git/operation.js")).announcedHeads();
    const report = await checkStaged(project, { ...options, ...(announced.length > 0 && { mergeHeads: announced }) });
    if (report.outcome === "pass") return report;
    return {
      ...report,
      notes: [...report.notes, "the merge is not committed; run: intrinsic-ledger reconcile, then: git commit"],
    };
  });
}

/** In a monorepo the catalog's folder can be absent: on an older branch, in a sparse checkout, or because it is being deleted. */
function inCatalogFolder({ repoRoot }: CheckStagedOptions, check: () => Promise<Report>): Promise<Report> {
  if (repoRoot === undefined || existsSync(repoRoot)) return check();
  return runGate("check", async () => {
    const { runGit } = await import("../engine/git/run.js");
    const args = ["--literal-pathspecs", "diff", "--cached", "--no-renames", "--name-only", "--", repoRoot];
    if ((await runGit(args, { cwd: "." })) === "") return gateReport("check", `nothing is staged in ${repoRoot}`);
    return (await import("../engine/hooks/absent-folder.js")).withFolder(repoRoot, check);
  });
}
