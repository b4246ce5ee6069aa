import type { Sides } from "../core/merge/sides.js";
import { type Report, runGate } from "../core/report.js";
import { announcedHeads, rebasedCommits } from "../engine/git/operation.js";
import { revisionOf } from "../engine/history/revision.js";
import { projectIn } from "../engine/history/whereabouts.js";
import { driveMerge } from "../engine/reconcile/driver.js";
import type { OpenProject, ProjectOptions } from "../project/open.js";
import { followMove } from "./hook-commit.js";

/**
 * Git's merge driver, for a file whose path is from Git's root. The driver names the folder that it was installed for.
 * The project may lie in another on this branch, and the other side may be moving it to a third.
 */
export function mergeDriver(
  installed: OpenProject,
  options: ProjectOptions,
  copies: Sides<string>,
  path: string,
): Promise<Report> {
  return runGate("merge", async () => {
    const { project } = await followMove(installed, options);
    const repository = await project.repository();
    const other = await repository.resolve(announcedHeads()[0] ?? rebasedCommits(repository)[0] ?? "HEAD");
    const there = other
      ? await projectIn(project, revisionOf(repository, other), () => repository.resolve("HEAD"))
      : repository;
    const [folder] = [there.prefix, repository.prefix]
      .filter((own) => path.startsWith(own))
      .sort((a, b) => b.length - a.length);
    return driveMerge(project, copies, folder === undefined ? undefined : path.slice(folder.length));
  });
}
