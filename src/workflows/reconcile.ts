import { applyChanges } from "../core/apply.js";
import type { Finding } from "../core/finding.js";
import { withLock } from "../core/lock.js";
import { awaitSides, mapSides, type Sides } from "../core/merge/sides.js";
import { combineReports, gateReport, type Report, runGate } from "../core/report.js";
import { isWithin } from "../core/snapshot.js";
import { saveCopy } from "../core/state.js";
import { plural, rawText } from "../core/text.js";
import { filesMentioning } from "../git/conflicts.js";
import { isRebasing } from "../git/operation.js";
import { stageChanges } from "../git/stage.js";
import { describeMove, type Move } from "../ledger/merge.js";
import { judge } from "../policy/engine.js";
import { isOutput } from "../policy/outputs/files.js";
import { isInput, outputRoots } from "../policy/resolve.js";
import { mergeConflict, movedId } from "../policy/rules/merge/index.js";
import { generate } from "./generate.js";
import { type BaseOptions, describeBase } from "./history/base.js";
import { kindOf } from "./merge/file.js";
import { planInput, referenceTest } from "./merge/inputs.js";
import { guardLaterSteps } from "./merge/later-steps.js";
import { planLedger } from "./merge/ledgers.js";
import { mentionsIn } from "./merge/mentions.js";
import { Plan } from "./merge/plan.js";
import { readSituation, readText, type Situation } from "./merge/situation.js";
import { openProject, type ProjectOptions } from "./project/open.js";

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
  if (plan.conflicts.length > 0) {
    return {
      ...gateReport("reconcile", "changed nothing", { findings: findingsOf(plan, situation), notes }),
      moves: [],
    };
  }

  const others = await planFiles(situation, bySide, plan);
  // A file that kept its old IDs must not be staged beside a ledger that has the new ones.
  if (plan.conflicts.some(({ path = "" }) => !situation.unmerged.has(path))) {
    return {
      ...gateReport("reconcile", "changed nothing", { findings: findingsOf(plan, situation), notes }),
      moves: [],
    };
  }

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

/** Plans every file but the ledgers, and gives the unmerged ones that have nothing to do with the catalog. */
async function planFiles(situation: Situation, bySide: Sides<Move[]>, plan: Plan): Promise<string[]> {
  const { policy, unmerged, changed, git, operation } = situation;
  const isReference = referenceTest(policy);
  const ids = [...new Set([...bySide.ours, ...bySide.theirs].map(({ from }) => from))];
  const inCommits = operation ? await filesMentioning(git, ids, [operation.ours, operation.theirs]) : [];
  const mentioning = new Set([
    ...(await filesMentioning(git, ids)),
    ...inCommits.map((file) => file.slice(file.indexOf(":") + 1)),
  ]);
  const onBothSides = [...changed.ours].filter((path) => changed.theirs.has(path) && kindOf(path, policy));

  const outputs: string[] = [];
  const others: string[] = [];
  for (const path of new Set([...unmerged.keys(), ...onBothSides, ...mentioning])) {
    if (policy.ledgers.some((ledger) => ledger.path === path)) continue;
    if (await isGenerated(situation, path)) {
      if (unmerged.has(path)) outputs.push(path);
      continue;
    }
    if (isReference(path) || (isWithin(path, policy.catalog.directory) && isInput(path, policy))) {
      await planInput(situation, path, bySide, plan);
    } else if (unmerged.has(path) && isInput(path, policy)) {
      const help = "resolve it by hand and stage it, then run: intrinsic-ledger reconcile";
      plan.conflicts.push({ path, message: "the outputs depend on this file, and it has a conflict", help });
    } else if (unmerged.has(path)) others.push(path);

    const planned = plan.workTree.get(path);
    const text = mentioning.has(path) && (typeof planned === "string" ? planned : await readText(situation.tree, path));
    if (text) plan.mentions.push(...(await mentionsIn(situation, path, text, bySide)));
  }
  // While an input has a conflict, so do the outputs: Git then cannot go on without a second run.
  if (plan.conflicts.length === 0) for (const path of outputs) await planOutput(situation, path, plan);
  return others;
}

async function isGenerated({ policy, sides }: Situation, path: string): Promise<boolean> {
  if (!outputRoots(policy).some((root) => isWithin(path, root))) return false;
  const versions = [await sides.ours.read(path), await sides.theirs.read(path)].filter((bytes) => bytes !== undefined);
  return versions.length > 0 && versions.every((bytes) => isOutput(path, bytes, policy));
}

/** Either side's version will do: the generator replaces it, or removes it if nothing produces it any more. */
async function planOutput(situation: Situation, path: string, plan: Plan): Promise<void> {
  const versions = await awaitSides(mapSides(situation.sides, (files) => files.read(path)));
  const bytes = (versions.ours ?? versions.theirs) as Uint8Array;
  const onDisk = await readText(situation.tree, path);
  if (onDisk !== undefined && (await plan.isEdited(path, onDisk))) plan.toSave.set(path, onDisk);
  plan.index.set(path, bytes);
  if (onDisk !== rawText(bytes)) plan.workTree.set(path, bytes);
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
