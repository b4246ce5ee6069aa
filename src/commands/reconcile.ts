import { applyChanges } from "../core/apply.js";
import type { Finding } from "../core/finding.js";
import { withLock } from "../core/lock.js";
import type { Sides } from "../core/merge/sides.js";
import { combineReports, gateReport, type Report, runGate } from "../core/report.js";
import { saveCopy } from "../core/state.js";
import { plural } from "../core/text.js";
import { isRebasing } from "../engine/git/operation.js";
import { stageChanges } from "../engine/git/stage.js";
import { type BaseOptions, describeBase } from "../engine/history/base.js";
import { describeMove, type Move } from "../engine/ledger/merge.js";
import { judge } from "../engine/policy/judge.js";
import { mergeConflict } from "../engine/policy/rules/merge/conflict.js";
import { movedId } from "../engine/policy/rules/merge/moved-id.js";
import { guardLaterSteps } from "../engine/reconcile/later-steps.js";
import { planLedger } from "../engine/reconcile/ledgers.js";
import { Plan } from "../engine/reconcile/plan.js";
import { planFiles } from "../engine/reconcile/plan-files.js";
import { readSituation, type Situation } from "../engine/reconcile/stopped-merge.js";
import { openProject, type ProjectOptions } from "../project/open.js";
import { generate } from "./generate.js";

export type ReconcileOptions = ProjectOptions & BaseOptions;

export interface ReconcileReport extends Report {
  /** The drafts that were given other IDs. */
  moves: Move[];
}

/** Mends a stopped merge, rebase or cherry-pick: renumbers drafts, regenerates and stages. It never commits. */
export async function reconcile(options: ReconcileOptions = {}): Promise<ReconcileReport> {
  const report = await runGate("reconcile", async () => {
    const project = await openProject(options);
    return withLock(project.root, async () => mend(await readSituation(project, options), options));
  });
  return { moves: [], ...report };
}

async function mend(situation: Situation, options: ReconcileOptions): Promise<ReconcileReport> {
  const { root, policy, published } = situation;
  const plan = new Plan(situation);
  const notes = [published.source === "head" ? `no published branch: ${published.reason}` : describeBase(published)];
  const moves: Move[] = [];
  let bySide: Sides<Move[]> = { base: [], ours: [], theirs: [] };
  for (const ledger of policy.ledgers) {
    const renumbering = await planLedger(situation, ledger, plan);
    moves.push(...renumbering.moves);
    // Each ABI version numbers from the start, and other files speak of the current one.
    if (ledger.path === policy.ledger) bySide = renumbering.bySide;
  }
  const refusal = (): ReconcileReport => ({
    ...gateReport("reconcile", "changed nothing", { findings: findingsOf(plan, situation), notes }),
    moves: [],
  });
  if (plan.conflicts.length > 0) return refusal();

  const others = await planFiles(situation, bySide, plan);
  // A file that kept its old IDs must not be staged beside a ledger that has the new ones.
  if (plan.conflicts.some(({ path = "" }) => !situation.unmerged.has(path))) return refusal();

  notes.push(...moves.map(describeMove), ...(await guardLaterSteps(situation, bySide.theirs, options)));
  for (const [path, text] of plan.toSave)
    notes.push(`the ${path} that was here is saved as ${saveCopy(root, path, Buffer.from(text))}`);
  // The index changes last and in one step. Until it does, a second run finds the same merge to mend.
  await applyChanges(root, plan.workTree);
  await stageChanges(root, plan.index);

  const summary = `${plural(moves.length, "draft")} renumbered, ${plural(plan.index.size, "file")} resolved`;
  const reports = [gateReport("reconcile", summary, { findings: findingsOf(plan, situation), notes })];
  if (plan.conflicts.length === 0) reports.push(await generate({ ...options, repoRoot: root, staged: true }));
  const report = combineReports(reports);
  if (others.length > 0)
    report.notes.push(`not ours to resolve: ${others.slice(0, 10).join(", ")}${others.length > 10 ? ", …" : ""}`);
  if (report.outcome === "pass") report.notes.push(...nextStep(situation, others.length > 0));
  return { ...report, moves };
}

/** No policy can lower a conflict, since nothing has been merged there. */
function findingsOf({ conflicts, mentions }: Plan, { policy }: Situation): Finding[] {
  return [
    ...conflicts.map((fault) => ({ rule: mergeConflict.id, severity: mergeConflict.severity, ...fault })),
    ...judge(
      mentions.map((fault) => ({ rule: movedId.id, ...fault })),
      policy,
    ),
  ];
}

function nextStep({ operation, repository }: Situation, hasConflicts: boolean): string[] {
  const kind = isRebasing(repository) ? "rebase" : operation?.kind;
  if (!kind) return [];
  const command = kind === "merge" || kind === "squash" ? "git commit" : `git ${kind} --continue`;
  return [`next, ${hasConflicts ? "resolve those and " : ""}run: ${command}`];
}
