import type { CheckOptions } from "../../../commands/check.js";
import { CannotCheck } from "../../../core/errors.js";
import { gateReport, type Report } from "../../../core/report.js";
import type { Project } from "../../../project/open.js";
import type { Repository } from "../../git/model.js";
import { openRepository } from "../../git/repository.js";
import { findBase } from "../../history/base.js";
import type { Subject } from "../check-request.js";
import { checkOutputs } from "../review.js";
import { commandFailed, runCommand, spell } from "./run.js";

/** `check`, where another generator builds the outputs. With `rebuild`, a pass always comes from running it. */
export async function checkGuarded(
  { root, policy, tree }: Project,
  options: CheckOptions,
  rebuild: boolean,
): Promise<Report> {
  const subject: Subject = { policy, root, snapshot: tree, kind: "work tree" };
  const repository = await openRepository({ repoRoot: root, backend: options.backend }).catch(onlyCannotCheck);
  const head = await repository?.resolve("HEAD");
  if (!repository || !head) return checkOutputs(subject);

  // A hand edit is plain to see against HEAD. One that is already committed is only seen against the base.
  const parents = [head, ...(await repository.mergeHeads())].map((commit) => repository.snapshot(commit));
  const uncommitted = await checkOutputs({ ...subject, parents, repository });
  if (uncommitted.outcome !== "pass" || uncommitted.checked.rebuilt) return uncommitted;
  const fork = await forkPoint(repository, head, options);
  if (fork === head && !rebuild) return (await publishedEdits({ ...subject, repository }, head)) ?? uncommitted;
  return checkOutputs({ ...subject, parents: fork ? [repository.snapshot(fork)] : [], repository, rebuild });
}

/** On the published branch itself, the outputs are held against the commit that last changed an input. */
async function publishedEdits(
  subject: Subject & { repository: Repository },
  head: string,
): Promise<Report | undefined> {
  const { repository, policy } = subject;
  const last = (await repository.firstParentChanges(head, [], policy.catalog.inputs)).at(-1);
  if (!last || last.id === head) return undefined;
  const since = await checkOutputs({ ...subject, parents: [repository.snapshot(last.id)], root: undefined });
  if (since.outcome === "pass") return undefined;
  // A new formatter can change the outputs alone, so the generator has the last word if it can run.
  const rebuilt = await checkOutputs({ ...subject, parents: [], rebuild: true }).catch(onlyCannotCheck);
  return rebuilt?.outcome === "pass" ? rebuilt : since;
}

/** Where the branch left the published one. If that is not known, the generator must decide. */
async function forkPoint(repository: Repository, head: string, options: CheckOptions): Promise<string | undefined> {
  const finding = findBase(repository, options);
  const base = await (options.baseRef === undefined ? finding.catch(onlyCannotCheck) : finding);
  const published = base?.push ? base.push.before : base?.commit;
  return published && (await repository.mergeBases(head, published))[0];
}

function onlyCannotCheck(error: unknown): undefined {
  if (error instanceof CannotCheck) return undefined;
  throw error;
}

/** The `probe` gate, where another generator builds the catalog. */
export async function probeGuarded({ root, policy }: Project, recorded = false): Promise<Report> {
  const command = policy.generator?.probe;
  if (!command || recorded) {
    const why = command ? `${spell(command)} was not run` : "the policy gives its generator no `probe` command";
    return gateReport("probe", "not run", { notes: [`llc did not run: ${why}`] });
  }
  const finished = await runCommand(command, root);
  if (finished.status !== 0) throw commandFailed(command, finished);
  return gateReport("probe", spell(command));
}
