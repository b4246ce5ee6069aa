import { unlessCannotCheck } from "../../core/errors.js";
import type { Snapshot } from "../../core/snapshot.js";
import type { HistoryProject } from "./context.js";

/** Gives the commits that a version was made from, or nothing where there is no history to ask. */
export type EarlierVersions = () => Promise<readonly Snapshot[] | undefined>;

/** What the work tree was made from: `HEAD`, then the other parents of a merge. Outside Git, that is unknown. */
export async function headsOf(project: Pick<HistoryProject, "repository">): Promise<Snapshot[] | undefined> {
  const repository = await project.repository().catch(unlessCannotCheck);
  if (!repository) return undefined;
  const head = await repository.resolve("HEAD");
  return head ? [head, ...(await repository.mergeHeads())].map((commit) => repository.snapshot(commit)) : [];
}
