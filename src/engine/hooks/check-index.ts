import { CannotCheck } from "../../core/errors.js";
import { combineReports, type Report, runGate } from "../../core/report.js";
import type { BaseOptions } from "../history/base.js";
import { checkPendingLedgers, findJudge } from "../history/pending.js";
import { pendingRevision } from "../history/revision.js";
import { projectFilesAt } from "../history/whereabouts.js";
import type { Project } from "../outputs/project.js";
import { CHECK, checkIfCatalog } from "../outputs/review.js";
import type { CheckRequest } from "../outputs/source.js";
import { heldTo, policyNotes } from "../policy/base-policy.js";
import { loadPolicy } from "../policy/load.js";
import type { Policy } from "../policy/policy.js";
import { withoutRepeats } from "../policy/repeats.js";
import type { LedgerRules } from "../policy/rules/ledger/step.js";

interface IndexOptions extends BaseOptions {
  rules?: LedgerRules;
  regenerate?: "if-asked";
  head: string | undefined;
  mergeHeads: readonly string[];
}

/** `check --staged`, once it is known that the commit touches the catalog. */
export async function checkIndex(project: Project, options: IndexOptions): Promise<Report> {
  const repository = await project.repository();
  const { head, mergeHeads, rules } = options;
  const { root } = repository;
  const pending = pendingRevision(repository, "index");
  const parents = await Promise.all(
    [...(head ? [head] : []), ...mergeHeads].map((commit) => projectFilesAt(project, commit, pending)),
  );
  let snapshot = repository.index();
  const own = await loadPolicy([snapshot, ...parents], project.choice);
  const source = project.sourceFor(own);
  const request: CheckRequest = { policy: own, source, snapshot, kind: "index", root, parents, repository, rules };

  const reports: Report[] = [];
  if (options.regenerate && wantsRegeneration(own) && (await source.hasCatalog(request))) {
    reports.push(await (await import("../outputs/write.js")).writeOutputs(project, "index"));
    snapshot = repository.index();
  }

  // If there is no base to be had, the ledger's gate says so, and the outputs are still checked.
  const judge = await findJudge(project, "index", options).catch(() => undefined);
  const policy = judge ? heldTo(judge.policy, own) : own;
  const [outputs, ledgers] = await Promise.all([
    runGate(CHECK, () => checkIfCatalog({ ...request, policy, snapshot })),
    checkPendingLedgers(project, { ...options, judge }),
  ]);
  const report = combineReports(withoutRepeats([...reports, outputs, ledgers]));
  return judge ? { ...report, notes: [...report.notes, ...policyNotes(judge.policy, own)] } : report;
}

function wantsRegeneration(policy: Policy): boolean {
  const setting = process.env.INTRINSIC_LEDGER_REGENERATE;
  if (!setting) return policy.outputs.regenerateOnCommit;
  if (/^(1|true|yes|on)$/i.test(setting)) return true;
  if (/^(0|false|no|off)$/i.test(setting)) return false;
  throw new CannotCheck({ message: `INTRINSIC_LEDGER_REGENERATE is ${setting}`, help: "set it to 1 or 0" });
}
