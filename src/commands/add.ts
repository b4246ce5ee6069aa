import { posix } from "node:path";
import { applyChanges } from "../core/apply.js";
import { CannotCheck } from "../core/errors.js";
import { withLock } from "../core/lock.js";
import { packagePath } from "../core/package.js";
import { gateReport, type Report, runGate } from "../core/report.js";
import { lineAt } from "../core/text.js";
import { judge } from "../engine/policy/judge.js";
import type { Overlay } from "../intrinsics/catalog/overlay.js";
import { completeEffects } from "../intrinsics/catalog/shard/correction.js";
import { impliedEffects } from "../intrinsics/catalog/shard/effects.js";
import { refuseExcused } from "../intrinsics/catalog/shards.js";
import { shippedEntry } from "../intrinsics/catalog/shipped.js";
import { draftEntry } from "../intrinsics/proofs/draft-entry.js";
import { trialProblem } from "../intrinsics/proofs/findings.js";
import { operationNamed } from "../intrinsics/proofs/llvm-name.js";
import { appendForm, formLines } from "../intrinsics/proofs/new-form.js";
import { select } from "../intrinsics/proofs/selection.js";
import { openProverWithAnyPtxas, type ToolOptions, toolNotes } from "../intrinsics/proofs/tools.js";
import type { Operation } from "../intrinsics/ptx/operation.js";
import { readPins } from "../intrinsics/toolchain/pins.js";
import { openShards } from "../project/catalog.js";
import type { OpenProject, ProjectOptions } from "../project/open.js";

export interface AddOptions extends ProjectOptions, ToolOptions {
  /** An LLVM name, with overload suffixes where it has overloads. */
  name: string;
  /** The shard to append to, or to start. Default: the first word of the name after `llvm.nvvm.`. */
  family?: string;
}

export interface AddReport extends Report {
  added?: { id: string; path: string; line: number };
}

/** Writes a shard entry with all that LLVM's facts and the tools can say. Its meaning and safety are left blank. */
export function add(project: OpenProject, options: AddOptions): Promise<AddReport> {
  return runGate("add", async (): Promise<AddReport> => {
    const checkout = await openShards(project, "add");
    const { root, tree, policy } = checkout;
    const { overlay, problems } = await select(checkout, {});
    // Only a fault that hides LLVM's facts stands in the way, so several entries can be added before any is filled in.
    if (overlay.imported.records.size === 0 && problems.length > 0) {
      refuseExcused({ problems }, policy);
      return gateReport("add", "nothing was added", { findings: judge(problems, policy) });
    }
    const bare = operationNamed(overlay.imported, options.name);
    const family = options.family ?? bare.id.split("_")[0] ?? "";
    if (!/^[a-z][a-z0-9_]*$/.test(family)) {
      throw new CannotCheck({
        message: `"${family}" cannot name a family`,
        help: "give --family lower-case letters, digits and underscores",
      });
    }
    refuseKnown(overlay, bare);

    const pins = await readPins(tree, policy.catalog.directory);
    const prover = await openProverWithAnyPtxas(options, pins);
    const notes = [...toolNotes(prover, pins), ...(await shippedNotes(bare))];
    const { operation, failed } = await draftEntry(prover, bare);
    if (failed) {
      const help = "no target takes it as LLVM declares it; write its entry by hand, or list it under [[excluded]]";
      return gateReport("add", "nothing was added", {
        findings: judge([{ ...trialProblem(operation, failed), help }], policy),
        notes,
      });
    }
    if (!prover.ptxas) {
      notes.push("ptxas did not run, and llc alone accepts too many targets: check `targets` against the PTX ISA");
    }

    const path =
      overlay.families.find(({ name }) => name === family)?.path ??
      posix.join(policy.catalog.directory, "overlay", `${family}.toml`);
    const id = freeId(overlay, operation);
    const record = overlay.imported.records.get(operation.llvm?.symbol ?? "");
    const effects = completeEffects({ ...operation, effects: impliedEffects(record, operation.instruction) });
    const lines = formLines({ ...operation, id, effects });
    const line = await withLock(root, async () => {
      const { text, start } = appendForm(await tree.read(path), path, lines);
      await applyChanges(root, new Map([[path, text]]));
      return lineAt(text, start);
    });
    const summary = `wrote ${id} at ${path}:${line}; check its names and signs, fill in the blanks, then run: intrinsic-ledger sync`;
    return { ...gateReport("add", summary, { checked: { entries: 1 }, notes }), added: { id, path, line } };
  });
}

async function shippedNotes({ llvm }: Operation): Promise<string[]> {
  const entry = await shippedEntry(llvm?.name);
  if (!entry) return [];
  const shard = packagePath("catalog/overlay", `${entry.family}.toml`);
  return [
    `the shipped family ${entry.family} already has ${llvm?.name}, described and proven, as ${entry.id}: see ${shard}`,
    `to take that whole family instead, delete the new entry and run: intrinsic-ledger init --family ${entry.family}`,
  ];
}

function refuseKnown({ definitions, excluded }: Overlay, { llvm }: Operation): void {
  const entry = definitions.find((definition) => definition.llvm?.name === llvm?.name);
  if (entry) {
    const help = "for another variant, extend that form";
    throw new CannotCheck({
      path: entry.source.path,
      line: entry.source.line(),
      message: `${llvm?.name} has an entry already: ${entry.id}`,
      help,
    });
  }
  const exclusion = excluded.find(({ symbol }) => symbol === llvm?.symbol);
  if (exclusion) {
    throw new CannotCheck({
      message: `the family ${exclusion.family} excludes ${exclusion.symbol}: ${exclusion.note}`,
      help: "remove that exclusion first",
    });
  }
}

/** Named after its instruction; where that is taken, or says as little as `mov.u32`, after its intrinsic. */
function freeId({ definitions }: Overlay, { id, instruction }: Operation): string {
  const own = instruction.toLowerCase().replace(/[^a-z0-9]+/g, "_");
  return own.startsWith("mov_") || definitions.some((definition) => definition.id === own) ? id : own;
}
