import { applyChanges } from "../core/apply.js";
import { CannotCheck } from "../core/errors.js";
import { withLock } from "../core/lock.js";
import { gateReport, type Report, runGate } from "../core/report.js";
import type { Snapshot } from "../core/snapshot.js";
import { plural } from "../core/text.js";
import { workTree } from "../core/work-tree.js";
import type { Subject } from "../engine/outputs/check-request.js";
import { compareOutputs, type Mismatch } from "../engine/outputs/compare.js";
import { isOutput, sameText, sourceFiles } from "../engine/outputs/files.js";
import {
  describeSaved,
  type IsPristine,
  pristineTest,
  recordWritten,
  type Saved,
  saveHandEdits,
} from "../engine/outputs/hand-edits.js";
import type { Outputs } from "../engine/outputs/place.js";
import { judge } from "../engine/policy/judge.js";
import { loadPolicy } from "../engine/policy/load.js";
import { keepsOnlyLedgers, requireCatalog } from "../intrinsics/catalog/shards.js";
import type { ProjectOptions } from "../project/open.js";
import { findRoot } from "../project/root.js";

export interface GenerateOptions extends ProjectOptions {
  /** Read the staged inputs, and stage the result. */
  staged?: boolean;
}

export interface GenerateReport extends Report {
  /** Absent, like the next two, if nothing could be generated. */
  written?: string[];
  removed?: string[];
  /** The hand edits that were overwritten. */
  saved?: Saved[];
}

const GENERATE = "generate";

/** Writes the outputs that differ from what the inputs give, and removes the orphans. */
export function generate(options: GenerateOptions = {}): Promise<GenerateReport> {
  return runGate(GENERATE, async () => {
    const root = findRoot(options.repoRoot);
    return withLock(root, async () => {
      const subject = await openSubject(root, options);
      const { generator } = subject.policy;
      if (generator) {
        const { runOtherGenerator } = await import("../engine/outputs/generator/run.js");
        if (await keepsOnlyALedger(subject)) return gateReport(GENERATE, "there are no outputs");
        const outputs = await runOtherGenerator(subject, generator);
        const report = await write(root, subject, outputs);
        recordWritten(root, outputs);
        return report;
      }
      await requireCatalog({ root, tree: subject.snapshot, policy: subject.policy });
      if (await keepsOnlyLedgers(subject.snapshot, subject.policy)) return gateReport(GENERATE, "there are no outputs");
      const { planOwned } = await import("../intrinsics/sources/shards/plan.js");
      const { loaded, problems, outputs } = await planOwned(subject);
      const judged = { findings: judge(problems, subject.policy), checked: { entries: loaded.catalog.entries.length } };
      if (!outputs) return gateReport(GENERATE, "the inputs have faults, so nothing was written", judged);
      const report = await write(root, subject, outputs);
      return { ...report, findings: judged.findings, checked: { ...judged.checked, ...report.checked } };
    });
  });
}

async function openSubject(root: string, options: GenerateOptions): Promise<Subject> {
  const open = async () =>
    (await import("../engine/git/repository.js")).openRepository({ repoRoot: root, backend: options.backend });
  const snapshot = options.staged ? (await open()).index() : workTree(root);
  const policy = await loadPolicy(snapshot, options);
  const subject: Subject = { policy, root, snapshot, kind: options.staged ? "index" : "work tree" };
  if (!policy.generator) return subject;
  // Without Git, nothing is known to be kept elsewhere, so more is saved.
  const repository = await open().catch((error) => (error instanceof CannotCheck ? undefined : Promise.reject(error)));
  const head = await repository?.resolve("HEAD");
  return { ...subject, parents: repository && head ? [repository.snapshot(head)] : [] };
}

async function keepsOnlyALedger({ policy, snapshot }: Subject): Promise<boolean> {
  const inputs = await sourceFiles(snapshot, policy.catalog.inputs);
  return inputs.every((input) => policy.ledgers.some(({ path }) => path === input));
}

async function write(root: string, subject: Subject, outputs: Outputs): Promise<GenerateReport> {
  const staged = subject.kind === "index";
  const isPristine = pristineTest(root, subject);
  const mismatches = await compareOutputs(subject.snapshot, subject.policy, outputs);
  const onDisk = staged ? await followInWorkTree(workTree(root), subject, mismatches, isPristine) : mismatches;

  const alsoStaged = mismatches.filter(
    ({ path, actual }) => staged && !onDisk.some((file) => file.path === path && sameText(file.actual, actual)),
  );
  const saved = [
    ...(await saveHandEdits(root, contents(onDisk), isPristine)),
    ...(await saveHandEdits(root, contents(alsoStaged), isPristine)),
  ];
  // The index goes last: while it differs, another run finishes the job.
  await applyChanges(root, changes(onDisk));
  if (staged) await (await import("../engine/git/stage.js")).stageChanges(root, changes(mismatches));

  const written = mismatches.filter(({ expected }) => expected).map(({ path }) => path);
  const removed = mismatches.filter(({ expected }) => !expected).map(({ path }) => path);
  const summary =
    mismatches.length === 0
      ? `${plural(outputs.size, "output")}, all up to date`
      : `${staged ? "staged" : "wrote"} ${written.length} of ${plural(outputs.size, "output")}${removed.length > 0 ? `, removed ${plural(removed.length, "orphan")}` : ""}`;
  const report = gateReport(GENERATE, summary, { checked: { outputs: outputs.size }, notes: describeSaved(saved) });
  return { ...report, written, removed, saved };
}

/** The work-tree files that follow the index's. One that was generated from unstaged inputs stays as it is. */
async function followInWorkTree(
  tree: Snapshot,
  subject: Subject,
  mismatches: readonly Mismatch[],
  isPristine: IsPristine,
): Promise<Mismatch[]> {
  const { policy, snapshot } = subject;
  let unstagedInputs: boolean | undefined;
  const following: Mismatch[] = [];
  for (const { path, expected, actual: staged } of mismatches) {
    const actual = await tree.read(path);
    if (sameText(actual, expected?.bytes)) continue;
    if (actual && !expected && !isOutput(path, actual, policy)) continue;
    if (actual && !sameText(actual, staged) && (await isPristine(path, actual))) {
      const { changedBetween } = await import("../engine/outputs/changes.js");
      unstagedInputs ??= (await changedBetween(snapshot, tree, policy.catalog.inputs)).length > 0;
      if (unstagedInputs) continue;
    }
    following.push({ path, expected, actual });
  }
  return following;
}

function contents(mismatches: readonly Mismatch[]): Map<string, Uint8Array> {
  return new Map(mismatches.flatMap(({ path, actual }) => (actual ? [[path, actual]] : [])));
}

function changes(mismatches: readonly Mismatch[]): Map<string, Uint8Array | null> {
  return new Map(mismatches.map(({ path, expected }) => [path, expected?.bytes ?? null]));
}
