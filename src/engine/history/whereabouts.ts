import { inFolder } from "../../core/snapshot.js";
import type { GitSnapshot, Repository } from "../git/model.js";
import { PENDING } from "../judge/model.js";
import { loadPolicy } from "../policy/load.js";
import { POLICY_PATH } from "../policy/policy.js";
import { hasLedgerOf, presetFor } from "../policy/presets.js";
import { contextOf, type HistoryProject } from "./context.js";
import { policyOf } from "./judging-policy.js";
import { type Revision, revisionOf } from "./revision.js";
import { readTerrain } from "./terrain.js";

/**
 * The repository, from the folder that holds the project in `sought`; from the known one if none does. Only a project
 * that is not there is looked for, in the history of `end` and of the commit that `main` gives.
 */
export async function projectIn(
  project: HistoryProject,
  sought: Revision,
  main: () => Promise<string | undefined>,
  end = sought,
): Promise<Repository> {
  const repository = await project.repository();
  const files = inFolder(sought.snapshot, repository.prefix);
  const isHere =
    project.choice.policy === undefined
      ? (await files.read(POLICY_PATH)) || (await presetFor(files))
      : await hasLedgerOf(await loadPolicy([], project.choice), files);
  if (isHere) return repository;

  const pending = end.id === PENDING ? end : undefined;
  const head = pending ? await repository.resolve("HEAD") : end.id;
  const published = { main: (await main()) ?? head, releases: [] };
  const context = await contextOf(project, await policyOf(project, published.main, end));
  const { layouts } = await readTerrain(context, { published, heads: head ? [head] : [], pending });
  return repository.at((await layouts.at(sought.id)).folder);
}

/** The project's files in a commit, wherever they lie there, given a revision that has it in the known folder. */
export async function projectFilesAt(project: HistoryProject, commit: string, holder: Revision): Promise<GitSnapshot> {
  const sought = revisionOf(await project.repository(), commit);
  return (await projectIn(project, sought, async () => commit, holder)).snapshot(commit);
}
