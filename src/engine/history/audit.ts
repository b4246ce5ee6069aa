import type { Range } from "../git/model.js";
import { resolveRange } from "../git/range.js";
import { type Audit, auditRange } from "./audit-range.js";
import { type Context, type HistoryProject, type LedgerRules, trustedContext } from "./context.js";
import { policyOf } from "./judging-policy.js";
import { noLedger, requireOwnFile } from "./ledger-reader.js";
import type { Visitor } from "./line.js";

/** An audit is asked for by the repository's owner, so it takes the policy that they have now. */
export async function runAudit(
  project: HistoryProject,
  options: { range?: string; rules?: LedgerRules },
  visit?: Visitor,
): Promise<{ context: Context; range: Range; audit: Audit }> {
  const repository = await project.repository();
  const range = await resolveRange(repository, options.range ?? "HEAD");
  const tip = range.include[0] as string;
  const policy = await policyOf(repository, [repository.workTree, tip], tip, project.choice);
  const context = await trustedContext(project, policy, options.rules);
  const audit = await auditRange(context, range, visit);
  if (audit.ledgers.length === 0) {
    const paths = policy.ledgers.map(({ path }) => path);
    for (const path of paths) await requireOwnFile(repository, tip, path);
    const onDisk = await Promise.all(paths.map((path) => repository.workTree?.read(path)));
    if (!onDisk.some(Boolean)) throw noLedger(paths, "this history");
    audit.notes.push("no audited commit has a ledger");
  }
  return { context, range, audit };
}
