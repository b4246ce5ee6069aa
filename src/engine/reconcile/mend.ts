import { applyChanges } from "../../core/apply.js";
import { type Finding, underRule } from "../../core/finding.js";
import { mapSides, type Sides } from "../../core/merge/sides.js";
import { combineReports, gateReport, type Report } from "../../core/report.js";
import { saveCopy } from "../../core/state.js";
import { listSome, losslessBytes, plural } from "../../core/text.js";
import { isRebasing } from "../git/operation.js";
import { stageChanges } from "../git/stage.js";
import { type BaseOptions, describeBase } from "../history/base.js";
import { conductOf } from "../ledger/conduct.js";
import { conflictFindings, describeMove, type Move } from "../merge/model.js";
import type { Project } from "../outputs/project.js";
import { writeOutputs } from "../outputs/write.js";
import { judge } from "../policy/judge.js";
import { hasOnlyTables } from "../policy/policy.js";
import { guardLaterSteps } from "./later-steps.js";
import { planLedger } from "./ledgers.js";
import { pastOf } from "./past.js";
import { asBytes, Plan } from "./plan.js";
import { planFiles } from "./plan-files.js";
import type { Renumbering } from "./renumbering.js";
import type { StoppedMerge } from "./stopped-merge.js";
import { checkResult } from "./verdict.js";

export interface ReconcileReport extends Report {
  /** The drafts that were given other IDs. */
  moves: Move[];
}

/** Renumbers the drafts, merges the inputs again, regenerates, stages and checks. Call it while the lock is held. */
export async function mend(project: Project, merge: StoppedMerge, options: BaseOptions): Promise<ReconcileReport> {
  const { root, policy, published } = merge;
  const plan = new Plan(merge);
  const notes = [published.source === "head" ? `no published branch: ${published.reason}` : describeBase(published)];
  const { moves, bySide } = await planLedgers(project, merge, plan);
  const refusal = (): ReconcileReport => ({
    ...gateReport("reconcile", "changed nothing", { findings: findingsOf(plan, merge), notes }),
    moves: [],
  });
  if (plan.conflicts.length > 0) return refusal();

  const others = await planFiles(project, merge, bySide, plan);
  // A file that kept its old IDs must not be staged beside a ledger that has the new ones.
  if (plan.conflicts.some(({ path = "" }) => !merge.unmerged.has(path))) return refusal();

  notes.push(
    ...moves.map(describeMove),
    ...(await guardLaterSteps(project, merge, bySide.theirs, plan)),
    ...plan.reminders,
  );
  for (const [path, text] of plan.toSave)
    notes.push(`the ${path} that was here is saved as ${saveCopy(root, path, losslessBytes(text))}`);
  // The index changes last and in one step. Until it does, a second run finds the same merge to mend.
  await applyChanges(root, asBytes(plan.workTree));
  await stageChanges(root, asBytes(plan.index));

  const summary = `${plural(moves.length, "draft")} renumbered, ${plural(plan.index.size, "file")} resolved`;
  const reports = [gateReport("reconcile", summary, { findings: findingsOf(plan, merge), notes })];
  if (plan.conflicts.length === 0 && (!hasOnlyTables(policy) || policy.generators.length > 0))
    reports.push(await writeOutputs(project, "index"));
  const isStaged = combineReports(reports).outcome === "pass";
  if (isStaged) reports.push(await checkResult(project, options));
  const report = combineReports(reports);
  if (others.length > 0) report.notes.push(`not ours to resolve: ${listSome(others, 10)}`);
  if (isStaged) report.notes.push(...nextStep(merge, others.length > 0 || report.outcome !== "pass"));
  return { ...report, moves };
}

async function planLedgers(project: Project, merge: StoppedMerge, plan: Plan): Promise<Renumbering> {
  const [moves, followed]: [Move[], Sides<Move[]>[]] = [[], []];
  const past = pastOf(project, { base: merge.published, policy: merge.policy });
  for (const ledger of merge.policy.ledgers) {
    for (const own of await planLedger(project, merge, ledger, past, plan)) {
      moves.push(...own.moves);
      // Each ABI version numbers from the start, and other files speak of the current one.
      if (!conductOf(ledger).hasEntries || ledger.path === merge.policy.ledger) followed.push(own.bySide);
    }
  }
  return { moves, bySide: mapSides(merge.sides, (_, side) => followed.flatMap((bySide) => bySide[side])) };
}

function findingsOf({ conflicts, mentions }: Plan, { policy }: StoppedMerge): Finding[] {
  return [...conflictFindings(conflicts), ...judge(underRule("merge/moved-id", mentions), policy)];
}

function nextStep({ operation, repository }: StoppedMerge, isUnfinished: boolean): string[] {
  const kind = isRebasing(repository) ? "rebase" : operation?.kind;
  if (!kind) return [];
  const command = kind === "merge" || kind === "squash" ? "git commit" : `git ${kind} --continue`;
  return [`next, ${isUnfinished ? "resolve those and " : ""}run: ${command}`];
}
