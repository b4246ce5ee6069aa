import { posix } from "node:path";
import { applyChanges } from "../core/apply.js";
import { CannotCheck } from "../core/errors.js";
import { underRule } from "../core/finding.js";
import { withLock } from "../core/lock.js";
import { packagePath } from "../core/package.js";
import { gateReport, type Report, runGate } from "../core/report.js";
import { lineAt } from "../core/text.js";
import type { Checkout } from "../engine/outputs/project.js";
import { judge } from "../engine/policy/judge.js";
import type { Definition } from "../intrinsics/catalog/model.js";
import type { Overlay } from "../intrinsics/catalog/overlay.js";
import { carrySlip } from "../intrinsics/catalog/shard/carry.js";
import { completeEffects } from "../intrinsics/catalog/shard/correction.js";
import { impliedEffects } from "../intrinsics/catalog/shard/effects.js";
import { loadShards, refuseExcused } from "../intrinsics/catalog/shards.js";
import { shippedEntriesLike } from "../intrinsics/catalog/shipped.js";
import { draftEntry, draftLine } from "../intrinsics/proofs/draft-entry.js";
import { trialProblem } from "../intrinsics/proofs/findings.js";
import { operationNamed } from "../intrinsics/proofs/llvm-name.js";
import { appendForm, formLines } from "../intrinsics/proofs/new-form.js";
import { isPtxLine, operationOf, readPtxLine } from "../intrinsics/proofs/ptx-line.js";
import { openProverWithAnyPtxas, type ToolOptions, toolNotes } from "../intrinsics/proofs/tools.js";
import { type WrittenForm, writtenForms } from "../intrinsics/proofs/written-forms.js";
import type { Operation } from "../intrinsics/ptx/operation.js";
import { stepsOf } from "../intrinsics/ptx/steps.js";
import { REFERENCE } from "../intrinsics/ptx/template.js";
import { readPins } from "../intrinsics/toolchain/pins.js";
import { openShards } from "../project/catalog.js";
import type { OpenProject, ProjectOptions } from "../project/open.js";

export interface AddOptions extends ProjectOptions, ToolOptions {
  /** An LLVM name, with overload suffixes where it has overloads; or one instruction of PTX, with its operands. */
  name: string;
  /** The shard to append to, or to start. Default: the first word of the instruction, or of the name after `llvm.nvvm.`. */
  family?: string;
}

export interface AddReport extends Report {
  added?: { id: string; path: string; line: number };
}

/** Writes a shard entry with all that the facts and the tools can say. Its meaning and safety are left blank. */
export function add(project: OpenProject, options: AddOptions): Promise<AddReport> {
  return runGate("add", async (): Promise<AddReport> => {
    const checkout = await openShards(project, "add");
    // An ID is free only until another `add` writes it.
    return withLock(checkout.root, () => addTo(checkout, options));
  });
}

async function addTo({ root, tree, policy }: Checkout, options: AddOptions): Promise<AddReport> {
  const { overlay, ledger } = await loadShards(tree, policy);
  // Only a fault that hides LLVM's facts stands in the way, so several entries can be added before any is filled in.
  if (overlay.imported.records.size === 0 && overlay.faults.length > 0) {
    const problems = underRule("catalog/invalid", overlay.faults);
    refuseExcused({ problems }, policy);
    return gateReport("add", "nothing was added", { findings: judge(problems, policy) });
  }
  const line = isPtxLine(options.name) ? readPtxLine(options.name) : undefined;
  const bare = line ? operationOf(line) : operationNamed(overlay.imported, options.name);
  const family = options.family ?? bare.id.split("_")[0] ?? "";
  if (!/^[a-z][a-z0-9_]*$/.test(family)) {
    throw new CannotCheck({
      message: `"${family}" cannot name a family`,
      help: "give --family lower-case letters, digits and underscores",
    });
  }
  const forms = await writtenForms(tree, policy.catalog.directory);
  refuseKnown(overlay, forms, bare);
  const carry = carrySlip(stepsOf(bare));
  if (carry) return gateReport("add", "nothing was added", { findings: judge([carry], policy) });

  const pins = await readPins(tree, policy.catalog.directory);
  const prover = await openProverWithAnyPtxas(options, pins);
  const notes = [...toolNotes(prover, pins), ...(await shippedNotes(bare))];
  const { operation, failed } = await (line ? draftLine(prover, line) : draftEntry(prover, bare));
  if (failed) {
    const help = line
      ? "check its modifiers and operands against the PTX ISA; to give an operand's size, name it as %rs1, %r1, %rd1 or %p1"
      : "no target takes it as LLVM declares it; write its entry by hand, or list it under [[excluded]]";
    const findings = judge([{ ...trialProblem(operation, failed), help }], policy);
    return gateReport("add", "nothing was added", { findings, notes });
  }
  if (!prover.ptxas) {
    notes.push("ptxas did not run, and llc alone accepts too many targets: check `targets` against the PTX ISA");
  }

  const path =
    overlay.families.find(({ name }) => name === family)?.path ??
    posix.join(policy.catalog.directory, "overlay", `${family}.toml`);
  const taken = [
    ...overlay.definitions.flatMap(({ id, betterName }) => [id, betterName]),
    ...forms.map(({ id }) => id),
    ...(ledger?.rows ?? []).map(({ catalogId }) => catalogId),
  ];
  const id = freeId(new Set(taken), operation);
  const record = overlay.imported.records.get(operation.llvm?.symbol ?? "");
  const effects = completeEffects({ ...operation, effects: impliedEffects(record, operation.instruction) });
  const { text, start } = appendForm(await tree.read(path), path, formLines({ ...operation, id, effects }));
  await applyChanges(root, new Map([[path, text]]));
  const added = { id, path, line: lineAt(text, start) };
  const guessed = line ? "names and types" : "names and signs";
  const summary = `wrote ${id} at ${path}:${added.line}; check its ${guessed}, fill in the blanks, then run: intrinsic-ledger sync`;
  return { ...gateReport("add", summary, { checked: { entries: 1 }, notes }), added };
}

/** What makes two entries the same: the intrinsic that they call, or the instruction, whatever its operands are named. */
function isSame({ llvm, ptx }: Operation, other: { llvm?: string; ptx: string }): boolean {
  const unnamed = (text: string): string => text.replace(REFERENCE, "_").replaceAll(" ", "");
  return llvm ? llvm.name === other.llvm : unnamed(ptx.join(";")) === unnamed(other.ptx);
}

function entryLike(bare: Operation, entries: readonly Definition[]): Definition | undefined {
  return entries.find(({ llvm, ptx }) => isSame(bare, { llvm: llvm?.name, ptx: ptx.join(";") }));
}

async function shippedNotes(bare: Operation): Promise<string[]> {
  const entry = entryLike(bare, await shippedEntriesLike(bare));
  if (!entry) return [];
  const shard = packagePath("catalog/overlay", `${entry.family}.toml`);
  return [
    `the shipped family ${entry.family} already has ${nameOf(bare)}, described and proven, as ${entry.id}: see ${shard}`,
    `to take that whole family instead, delete the new entry and run: intrinsic-ledger init --family ${entry.family}`,
  ];
}

function nameOf({ llvm, instruction }: Operation): string {
  return llvm?.name ?? instruction;
}

function refuseKnown({ definitions, excluded }: Overlay, forms: readonly WrittenForm[], bare: Operation): void {
  const entry = entryLike(bare, definitions);
  if (entry) {
    throw new CannotCheck({
      path: entry.source.path,
      line: entry.source.line(),
      message: `${nameOf(bare)} has an entry already: ${entry.id}`,
      help: "for another variant, extend that form",
    });
  }
  const form = forms.find((form) => isSame(bare, form));
  if (form) {
    throw new CannotCheck({
      path: form.path,
      line: form.line(),
      message: `this shard has a form with ${nameOf(bare)} already`,
      help: "fill that one in, then run: intrinsic-ledger sync",
    });
  }
  const exclusion = excluded.find(({ symbol }) => symbol === bare.llvm?.symbol);
  if (exclusion) {
    throw new CannotCheck({
      message: `the family ${exclusion.family} excludes ${exclusion.symbol}: ${exclusion.note}`,
      help: "remove that exclusion first",
    });
  }
}

/** Named after its instruction; where that is taken, or says as little as `mov.u32`, after its intrinsic; else numbered. */
function freeId(taken: ReadonlySet<string | undefined>, { id, instruction }: Operation): string {
  const own = instruction.toLowerCase().replace(/[^a-z0-9]+/g, "_");
  let free = own.startsWith("mov_") || taken.has(own) ? id : own;
  for (let n = 2; taken.has(free); n++) free = `${id}_${n}`;
  return free;
}
