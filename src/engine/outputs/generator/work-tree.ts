import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { unlessCannotCheck } from "../../../core/errors.js";
import { writeWhole } from "../../../core/files.js";
import { digest } from "../../../core/hash.js";
import { sameText, withLf } from "../../../core/line-ends.js";
import type { Report } from "../../../core/report.js";
import { readOnce, type Snapshot } from "../../../core/snapshot.js";
import { stateDirectory } from "../../../core/state.js";
import type { Repository } from "../../git/model.js";
import { type BaseOptions, findBase } from "../../history/base.js";
import type { HistoryProject } from "../../history/context.js";
import { pendingRevision } from "../../history/revision.js";
import { projectFilesAt } from "../../history/whereabouts.js";
import type { Generator } from "../../policy/policy.js";
import { checkOutputs } from "../review.js";
import type { Build, CheckRequest } from "../source.js";
import { asOutputs, runOtherGenerator } from "./run.js";

/** `check`, where another generator builds the outputs. With `rebuild`, a pass always comes from running it. */
export async function checkGeneratedWorkTree(
  project: HistoryProject,
  { rebuild, ...asked }: CheckRequest,
  options: BaseOptions,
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
  if (fork === head && !rebuild) return (await publishedEdits({ ...request, repository }, head)) ?? uncommitted;
  return checkOutputs({ ...request, parents: fork ? [await filesAt(fork)] : [], repository, rebuild });
}

/** On the published branch itself, the outputs are held against the commit that last changed an input. */
async function publishedEdits(
  request: CheckRequest & { repository: Repository },
  head: string,
): Promise<Report | undefined> {
  const { repository, policy } = request;
  const last = (await repository.firstParentChanges(head, [], policy.catalog.inputs)).at(-1);
  if (!last || last.id === head) return undefined;
  const since = await checkOutputs({ ...request, parents: [repository.snapshot(last.id)] }).catch(unlessCannotCheck);
  return since?.outcome === "pass" ? undefined : since;
}

/** Where the branch left the published one. If that is not known, the generator must decide. */
async function forkPoint(project: HistoryProject, head: string, options: BaseOptions): Promise<string | undefined> {
  const repository = await project.repository();
  const finding = findBase(project, options);
  const base = await (options.baseRef === undefined ? finding.catch(unlessCannotCheck) : finding);
  const published = base?.push ? base.push.before : base?.commit;
  return published && (await repository.mergeBases(head, published))[0];
}

/** Runs the generator for `generate`. Its files have no checksum: one is safe to overwrite if we wrote it, or Git has it. */
export async function buildGenerated(
  project: HistoryProject,
  request: CheckRequest & { root: string },
  generator: Generator,
): Promise<Build> {
  const generated = await runOtherGenerator(request, generator);
  // Without Git, nothing is known to be kept elsewhere, so more is saved.
  const repository = await project.repository().catch(unlessCannotCheck);
  const head = await repository?.resolve("HEAD");
  const committed = head ? repository?.snapshot(head) : undefined;
  const record = join(stateDirectory(request.root), "written");
  const written = new Set(existsSync(record) ? readFileSync(record, "utf8").split("\n") : []);
  return {
    outputs: asOutputs(generated, request.policy),
    isPristine: async (path, bytes) =>
      written.has(digest(withLf(bytes))) || sameText(await committed?.read(path), bytes),
    onWritten: () => writeWhole(record, [...generated.values()].map((bytes) => digest(withLf(bytes))).join("\n")),
  };
}
