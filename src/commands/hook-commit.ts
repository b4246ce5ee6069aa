import { existsSync } from "node:fs";
import { unlessCannotCheck } from "../core/errors.js";
import { gateReport, type Report, runGate } from "../core/report.js";
import { announcedHeads } from "../engine/git/operation.js";
import { runGit } from "../engine/git/run.js";
import { findBase } from "../engine/history/base.js";
import { pendingRevision } from "../engine/history/revision.js";
import { projectIn } from "../engine/history/whereabouts.js";
import { withFolder } from "../engine/hooks/absent-folder.js";
import { withSubfolderNote } from "../engine/hooks/subfolder-note.js";
import { isRunByHand } from "../engine/hooks/unrelated-commit.js";
import { type OpenProject, projectAt } from "../project/open.js";
import { type CheckStagedOptions, checkStaged } from "./check-staged.js";

type Check = (project: OpenProject) => Promise<Report>;

/** The `pre-commit` hook. It is the one check that may regenerate, and only if it is asked to. */
export function preCommit(installed: OpenProject, options: CheckStagedOptions): Promise<Report> {
  return whereItIs(installed, options, async (project) => {
    const staged = await checkStaged(project, { ...options, regenerate: "if-asked" });
    return isRunByHand() ? (await import("./hook-run.js")).withCommitted(staged, project, options) : staged;
  });
}

/** The `pre-merge-commit` hook. What it staged would miss the commit, so it never regenerates. */
export function preMergeCommit(installed: OpenProject, options: CheckStagedOptions): Promise<Report> {
  return whereItIs(installed, options, async (project) => {
    const announced = announcedHeads();
    const report = await checkStaged(project, { ...options, ...(announced.length > 0 && { mergeHeads: announced }) });
    if (report.outcome === "pass") return report;
    return {
      ...report,
      notes: [...report.notes, "the merge is not committed; run: intrinsic-ledger reconcile, then: git commit"],
    };
  });
}

function whereItIs(installed: OpenProject, options: CheckStagedOptions, check: Check): Promise<Report> {
  return runGate("check", async () => {
    const { project, folder } = await followMove(installed, options);
    return inFolder(folder, async () => withSubfolderNote(await check(project), (await project.repository()).prefix));
  });
}

/** A hook names the folder that it was installed for, and the project may lie in another on this branch. */
export function followMove(
  installed: OpenProject,
  options: CheckStagedOptions,
): Promise<{ project: OpenProject; folder: string }> {
  const folder = options.repoRoot ?? installed.root;
  return withFolder(folder, async () => {
    const known = await installed.repository();
    const published = async (): Promise<string | undefined> =>
      (await findBase(installed, options).catch(unlessCannotCheck))?.commit;
    const { prefix, root } = await projectIn(installed, pendingRevision(known, "index"), published);
    if (prefix === known.prefix) return { project: installed, folder };
    return { project: projectAt({ ...options, repoRoot: root }), folder: root };
  });
}

/** In a monorepo the catalog's folder can be absent: on an older branch, in a sparse checkout, or because it is being deleted. */
async function inFolder(folder: string, check: () => Promise<Report>): Promise<Report> {
  if (existsSync(folder)) return check();

  const args = ["--literal-pathspecs", "diff", "--cached", "--no-renames", "--name-only", "--", folder];
  if ((await runGit(args, { cwd: "." })) === "") return gateReport("check", `nothing is staged in ${folder}`);
  return withFolder(folder, check);
}
