import { CannotCheck } from "../../core/errors.js";
import { type Range, shortId } from "../git/model.js";
import { resolveRange } from "../git/range.js";
import { findPolicy } from "../policy/load.js";
import type { Policy } from "../policy/policy.js";
import type { LedgerRules } from "../policy/rules/ledger/step.js";
import type { Visitor } from "./account.js";
import { type Audit, auditRange } from "./audit-range.js";
import { type Context, type HistoryProject, isChosen, trustedContext } from "./context.js";
import { misdescribed } from "./descriptions.js";
import { policyOf } from "./judging-policy.js";
import { noLedger, requireOwnFile } from "./ledger-reader.js";
import { startFault } from "./policy-check.js";
import { type Release, viewOf } from "./published-ref.js";
import { findReleases } from "./releases.js";
import { revisionOf } from "./revision.js";

/** An audit is asked for by the repository's owner, so it takes the policy that they have now. */
export async function runAudit(
  project: HistoryProject,
  options: { range?: string; rules?: LedgerRules },
  visit?: Visitor,
): Promise<{ context: Context; range: Range; audit: Audit; releases: Release[] }> {
  const repository = await project.repository();
  const range = await resolveRange(repository, options.range ?? "HEAD");
  const tip = range.include[0] as string;
  const context = await trustedContext(project, await ownersPolicy(project, tip), options.rules);
  const { policy } = context;
  await requireStart(context, range);
  const releases = await findReleases(repository, policy, viewOf(repository));
  const audit = await auditRange(context, { range, releases, visit });
  // Old versions may have been read by their own descriptions, and that must not hide a mistake in today's.
  for (const ledger of audit.lines[0]?.layouts.ledgers ?? []) {
    audit.problems.push(...(await misdescribed(ledger, policy, repository.workTree ?? repository.snapshot(tip))));
  }
  if (audit.ledgers.length === 0) {
    const paths = policy.ledgers.map(({ path }) => path);
    for (const path of paths) await requireOwnFile(repository, tip, path);
    const onDisk = await Promise.all(paths.map((path) => repository.workTree?.read(path)));
    if (!onDisk.some(Boolean)) throw noLedger(paths, "this history");
    audit.notes.push("no audited commit has a ledger");
  }
  return { context, range, audit, releases };
}

async function ownersPolicy(project: HistoryProject, tip: string): Promise<Policy> {
  const repository = await project.repository();
  const onDisk = !isChosen(project.choice) && repository.workTree && (await findPolicy(repository.workTree));
  return onDisk || policyOf(project, undefined, revisionOf(repository, tip));
}

/** The other gates read all of history where `start` leads nowhere. An audit has been told where to begin, and says so. */
async function requireStart({ repository, policy }: Context, { include }: Range): Promise<void> {
  const { start } = policy.history;
  if (!start) return;
  const commit = await repository.resolve(start);
  if (!commit && (await repository.shallowCuts()).size === 0) throw new CannotCheck(startFault(start, policy.path));
  for (const tip of commit ? include : []) {
    const bases = await repository.mergeBases(tip, commit as string);
    if (bases.includes(tip) || bases.includes(commit as string)) continue;
    throw new CannotCheck({
      path: policy.path,
      message: `auditing starts at ${shortId(start)}, which is not in the history of ${shortId(tip)}`,
      help: "audit the published branch, or correct `start` under [history]",
    });
  }
}
