import { unlessCannotCheck } from "../../../core/errors.js";
import type { Report } from "../../../core/report.js";
import { readOnce, type Snapshot } from "../../../core/snapshot.js";
import type { Repository } from "../../git/model.js";
import { type BaseOptions, findBase } from "../../history/base.js";
import type { HistoryProject } from "../../history/context.js";
import { pendingRevision } from "../../history/revision.js";
import { projectFilesAt } from "../../history/whereabouts.js";
import type { Generator } from "../../policy/policy.js";
import { checkOutputs } from "../review.js";
import type { CheckRequest } from "../source.js";
import { lastInputChange } from "./past.js";

/** `check`, where another generator builds the outputs. With `rebuild`, a pass always comes from running it. */
export async function checkGeneratedWorkTree(
  project: HistoryProject,
  { rebuild, ...asked }: CheckRequest,
  options: BaseOptions,
  generator: Generator,
): Promise<Report> {
  const request = { ...asked, snapshot: readOnce(asked.snapshot) };
  const repository = await project.repository().catch(unlessCannotCheck);
  const head = await repository?.resolve("HEAD");
  if (!repository || !head) return checkOutputs(request);

  // A hand edit is plain to see against HEAD. One that is already committed is only seen against the base.
  const pending = pendingRevision(repository, "work tree");
  const filesAt = (commit: string): Promise<Snapshot> => projectFilesAt(project, commit, pending);
  const parents = await Promise.all([head, ...(await repository.mergeHeads())].map(filesAt));
  const uncommitted = await checkOutputs({ ...request, parents, repository });
  if (uncommitted.outcome !== "pass" || uncommitted.checked.rebuilt) return uncommitted;
  const fork = await forkPoint(project, head, options);
  if (fork === head && !rebuild)
    return (await publishedVerdict({ ...request, repository }, head, generator)) ?? uncommitted;
  return checkOutputs({ ...request, parents: fork ? [await filesAt(fork)] : [], repository, rebuild });
}

/**
 * On the published branch itself, the outputs are held against the commit that last changed an input. That commit may be
 * wrong too, so the generator is then run, unless its stamps answer for it.
 */
async function publishedVerdict(
  request: CheckRequest & { repository: Repository },
  head: string,
  generator: Generator,
): Promise<Report | undefined> {
  const last = await lastInputChange(request.repository, head, generator);
  if (!last) return undefined;
  if (last.commit !== head) {
    const since = await checkOutputs({ ...request, parents: [last.after] }).catch(unlessCannotCheck);
    if (since && since.outcome !== "pass") return since;
  }
  if (!generator.generate || generator.stamps) return undefined;
  return checkOutputs({ ...request, parents: last.before ? [last.before] : [] });
}

/** Where the branch left the published one. If that is not known, the generator must decide. */
async function forkPoint(project: HistoryProject, head: string, options: BaseOptions): Promise<string | undefined> {
  const repository = await project.repository();
  const finding = findBase(project, options);
  const base = await (options.baseRef === undefined ? finding.catch(unlessCannotCheck) : finding);
  const published = base?.push ? base.push.before : base?.commit;
  return published && (await repository.mergeBases(head, published))[0];
}
