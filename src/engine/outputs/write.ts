import { applyChanges } from "../../core/apply.js";
import { sameText } from "../../core/line-ends.js";
import { withLock } from "../../core/lock.js";
import { gateReport, type Report, runGate } from "../../core/report.js";
import type { Snapshot } from "../../core/snapshot.js";
import { listSome, losslessBytes, losslessText, plural } from "../../core/text.js";
import { workTree } from "../../core/work-tree.js";
import { isPartlyWritten } from "../policy/generators.js";
import { loadPolicy } from "../policy/load.js";
import { rootsOf } from "../policy/path-index.js";
import { allInputs, isInput } from "../policy/resolve.js";
import { changedBetween } from "./changes.js";
import { compareOutputs, type Mismatch } from "./compare.js";
import { describeSaved, type IsPristine, type Saved, saveHandEdits } from "./hand-edits.js";
import type { Outputs } from "./place.js";
import type { Project } from "./project.js";
import type { Build, CheckRequest } from "./source.js";

export interface GenerateReport extends Report {
  /** Absent, like the next two, if nothing could be generated. */
  written?: string[];
  removed?: string[];
  /** The hand edits that were overwritten. */
  saved?: Saved[];
}

const GENERATE = "generate";

/** Writes the outputs that differ from what the inputs give, and removes the orphans: in the work tree, or staged too. */
export function writeOutputs(project: Project, kind: "work tree" | "index"): Promise<GenerateReport> {
  return runGate(GENERATE, () =>
    withLock(project.root, async () => {
      const snapshot = kind === "index" ? (await project.repository()).index() : (await project.checkout()).tree;
      const policy = kind === "index" ? await loadPolicy(snapshot, project.choice) : (await project.checkout()).policy;
      const request = { policy, source: await project.sourceIn(snapshot, policy), root: project.root, snapshot, kind };
      const build = await request.source.build(project, request);
      if (!build.outputs) return gateReport(GENERATE, build.summary, build);
      const report = await write(request, build);
      build.onWritten?.();
      return { ...report, findings: build.findings ?? [], checked: { ...build.checked, ...report.checked } };
    }),
  );
}

async function write(
  request: CheckRequest & { root: string },
  { outputs, isPristine, skipped = [] }: Build & { outputs: Outputs },
): Promise<GenerateReport> {
  const { root } = request;
  const staged = request.kind === "index";
  const mismatches = await compareOutputs(request.snapshot, request.source.files, outputs);
  const onDisk = staged ? await followInWorkTree(workTree(root), request, mismatches, isPristine) : mismatches;

  const overwritten = contents(onDisk);
  const alsoStaged = mismatches.filter(({ path, actual }) => staged && !sameText(overwritten.get(path), actual));
  const saved = [
    ...(await saveHandEdits(root, overwritten, isPristine)),
    ...(await saveHandEdits(root, contents(alsoStaged), isPristine)),
  ];
  // The index goes last: while it differs, another run finishes the job.
  await applyChanges(root, changes(onDisk));
  if (staged) await (await import("../git/stage.js")).stageChanges(root, changes(mismatches));

  const written = mismatches.filter(({ expected }) => expected).map(({ path }) => path);
  const removed = mismatches.filter(({ expected }) => !expected).map(({ path }) => path);
  const summary =
    mismatches.length === 0
      ? `${plural(outputs.size, "output")}, ${skipped.length > 0 ? "none written" : "all up to date"}`
      : `${staged ? "staged" : "wrote"} ${written.length} of ${plural(outputs.size, "output")}${removed.length > 0 ? `, removed ${plural(removed.length, "orphan")}` : ""}`;
  const notes = [
    ...skipped,
    ...(removed.length > 0 ? [`removed ${listSome(removed, 10)}`] : []),
    ...describeSaved(saved),
  ];
  const report = gateReport(GENERATE, summary, { checked: { outputs: outputs.size }, notes });
  return { ...report, written, removed, saved };
}

/** The work-tree files that follow the index's. One that was generated from unstaged inputs stays as it is. */
async function followInWorkTree(
  tree: Snapshot,
  request: CheckRequest,
  mismatches: readonly Mismatch[],
  isPristine: IsPristine,
): Promise<Mismatch[]> {
  const { policy, snapshot, source } = request;
  const written = new Set(mismatches.map(({ path }) => path));
  const isSource = (path: string): boolean => isInput(path, policy) && !written.has(path);
  let unstagedInputs: boolean | undefined;
  const following: Mismatch[] = [];
  for (const { path, expected, actual: staged } of mismatches) {
    const actual = await tree.read(path);
    if (sameText(actual, expected?.bytes)) continue;
    if (actual && !expected && !source.files.isOutput(path, actual)) continue;
    if (!sameText(actual, staged) && isPartlyWritten(path, policy)) {
      const bytes = staged && actual && expected && (await withUnstagedEdits(staged, actual, expected.bytes));
      if (bytes) following.push({ path, expected: { ...expected, bytes } });
      continue;
    }
    if (actual && !sameText(actual, staged) && (await isPristine(path, actual))) {
      unstagedInputs ??= (await changedBetween(snapshot, tree, rootsOf(allInputs(policy)), isSource)).length > 0;
      if (unstagedInputs) continue;
    }
    following.push({ path, expected, actual });
  }
  return following;
}

/** The new staged file, with the edits that the one on disk has; `undefined` if they are to the lines that change. */
async function withUnstagedEdits(
  old: Uint8Array,
  onDisk: Uint8Array,
  now: Uint8Array,
): Promise<Uint8Array | undefined> {
  if ([old, onDisk, now].some((bytes) => bytes.includes(0))) return undefined;
  const { carryEdits } = await import("../git/conflicts.js");
  const text = await carryEdits(losslessText(old), losslessText(onDisk), losslessText(now));
  return text === undefined ? undefined : losslessBytes(text);
}

function contents(mismatches: readonly Mismatch[]): Map<string, Uint8Array> {
  return new Map(mismatches.flatMap(({ path, actual }) => (actual ? [[path, actual]] : [])));
}

function changes(mismatches: readonly Mismatch[]): Map<string, Uint8Array | null> {
  return new Map(mismatches.map(({ path, expected }) => [path, expected?.bytes ?? null]));
}
