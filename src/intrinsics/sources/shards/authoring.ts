import { unlessCannotCheck } from "../../../core/errors.js";
import { gateReport, type Report } from "../../../core/report.js";
import { type Snapshot, withChanges } from "../../../core/snapshot.js";
import type { Checkout, Project } from "../../../engine/outputs/project.js";
import { judge } from "../../../engine/policy/judge.js";
import { currentLedger, type Policy } from "../../../engine/policy/policy.js";
import { planAssignment } from "../../catalog/assignment.js";
import { type Corrections, planCorrections } from "../../catalog/corrections.js";
import { slipProblems } from "../../catalog/slips.js";
import { proveSelection } from "../../proofs/prove-selection.js";
import { writeEvidence } from "../../proofs/record.js";
import { select, selectedEntries } from "../../proofs/selection.js";
import { openProver } from "../../proofs/tools.js";
import { unprovenIn } from "../../proofs/unproven.js";
import { readPins } from "../../toolchain/pins.js";
import type { Authoring, RecordRequest } from "../authoring.js";

export const shardAuthoring: Authoring = {
  async planRows({ tree, policy }, isPublished) {
    const { changes, corrected } = await correctUnreleased(tree, policy, isPublished !== undefined);
    const planned = await planAssignment(withChanges(tree, changes), policy, isPublished);
    return { ...planned, changes: new Map([...changes, ...planned.changes]), corrected, notes: [] };
  },
  record: proveUnproven,
};

/** In an unreleased ledger a row follows its entry's signature, and with `redraft` its name or key too. */
async function correctUnreleased(tree: Snapshot, policy: Policy, redraft: boolean): Promise<Corrections> {
  if (currentLedger(policy).released) return { changes: new Map(), corrected: [] };
  return planCorrections(
    tree,
    policy,
    ({ before, after }) =>
      redraft || (before.catalogId === after.catalogId && before.operationKey === after.operationKey),
  );
}

async function proveUnproven(project: Project, checkout: Checkout, options: RecordRequest): Promise<Report> {
  const { tree, policy } = checkout;
  const all = await select(checkout, {});
  const findings = judge([...all.problems, ...slipProblems(selectedEntries(all))], policy);
  if (all.problems.length > 0 || findings.some(({ severity }) => severity === "error")) {
    return gateReport("probe", "the shards have faults, so nothing was written", { findings });
  }
  const pins = await readPins(tree, policy.catalog.directory);
  const earlier = () => headsOf(project);
  const families = await unprovenIn(checkout, all.families, { pins, earlier, skipTerminal: options.skipTerminal });
  if (families.every(({ entries }) => entries.length === 0)) {
    // This only drops the records of entries that are gone.
    await writeEvidence(checkout, all, new Map(), pins);
    return gateReport("probe", "every entry has evidence, so no tool ran");
  }

  const prover = await openProver(options, pins);
  const run = { prover, pins, perTarget: true, record: true, onProgress: options.onProgress };
  return proveSelection(checkout, { ...all, families }, run);
}

/** `HEAD`, then the other parents of a merge. Outside Git there are none. */
async function headsOf(project: Project): Promise<Snapshot[]> {
  const repository = await project.repository().catch(unlessCannotCheck);
  const head = await repository?.resolve("HEAD");
  return repository && head ? [head, ...(await repository.mergeHeads())].map((id) => repository.snapshot(id)) : [];
}
