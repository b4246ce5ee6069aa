import type { CheckStagedOptions } from "../../commands/check-staged.js";
import { CannotCheck } from "../../core/errors.js";
import { combineReports, type Report, runGate } from "../../core/report.js";
import type { Repository } from "../git/model.js";
import { checkPendingLedgers, findJudge } from "../history/pending.js";
import type { Subject } from "../outputs/check-request.js";
import { checkIfCatalog, hasCatalog } from "../outputs/check-snapshot.js";
import { CHECK } from "../outputs/review.js";
import { heldTo, policyNotes } from "../policy/base-policy.js";
import { loadPolicy } from "../policy/load.js";
import type { Policy } from "../policy/policy.js";
import { withoutEchoes } from "../policy/repeats.js";

interface IndexOptions extends CheckStagedOptions {
  head: string | undefined;
  mergeHeads: readonly string[];
}

/** `check --staged`, once it is known that the commit touches the catalog. */
export async function checkIndex(repository: Repository, options: IndexOptions): Promise<Report> {
  const { head, mergeHeads, rules } = options;
  const { root } = repository;
  const parents = [...(head ? [head] : []), ...mergeHeads].map((commit) => repository.snapshot(commit));
  let snapshot = repository.index();
  const own = await loadPolicy([snapshot, ...parents], options);
  const subject: Subject = { policy: own, snapshot, kind: "index", root, parents, repository, rules };

  const reports: Report[] = [];
  if (options.regenerate && wantsRegeneration(own) && (await hasCatalog(subject))) {
    const report = await (await import("../../commands/generate.js")).generate({
      ...options,
      repoRoot: root,
      staged: true,
    });
    reports.push(report);
    snapshot = repository.index();
  }

  // If there is no base to be had, the ledger's gate says so, and the outputs are still checked.
  const [judge, changed] = await Promise.all([
    findJudge(repository, snapshot, options).catch(() => undefined),
    head && mergeHeads.length === 0 ? repository.changedPaths(head) : undefined,
  ]);
  const policy = judge ? heldTo(judge.policy, own) : own;
  // Another generator is slow, and what it has just staged needs no second run.
  const settled = policy.generator && reports[0]?.outcome === "pass";
  const [outputs, ledgers] = await Promise.all([
    settled ? undefined : runGate(CHECK, () => checkIfCatalog({ ...subject, policy, snapshot, changed })),
    checkPendingLedgers(repository, { ...options, snapshot, judge }),
  ]);
  const report = combineReports(withoutEchoes([...reports, ...(outputs ? [outputs] : []), ledgers]));
  return judge ? { ...report, notes: [...report.notes, ...policyNotes(judge.policy, own)] } : report;
}

function wantsRegeneration(policy: Policy): boolean {
  const setting = process.env.INTRINSIC_LEDGER_REGENERATE;
  if (!setting) return policy.outputs.regenerateOnCommit;
  if (/^(1|true|yes|on)$/i.test(setting)) return true;
  if (/^(0|false|no|off)$/i.test(setting)) return false;
  throw new CannotCheck({ message: `INTRINSIC_LEDGER_REGENERATE is ${setting}`, help: "set it to 1 or 0" });
}
