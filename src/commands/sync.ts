import { unlessCannotCheck } from "../core/errors.js";
import { withLock } from "../core/lock.js";
import { combineReports, gateReport, type Report, runGate } from "../core/report.js";
import type { Snapshot } from "../core/snapshot.js";
import type { Checkout } from "../engine/outputs/project.js";
import { judge } from "../engine/policy/judge.js";
import { slipProblems } from "../intrinsics/catalog/slips.js";
import type { ProveOptions } from "../intrinsics/proofs/prove-entries.js";
import { proveSelection } from "../intrinsics/proofs/prove-selection.js";
import { writeEvidence } from "../intrinsics/proofs/record.js";
import { select, selectedEntries } from "../intrinsics/proofs/selection.js";
import { openProver, type ToolOptions } from "../intrinsics/proofs/tools.js";
import { unprovenIn } from "../intrinsics/proofs/unproven.js";
import { readPins } from "../intrinsics/toolchain/pins.js";
import { openShards } from "../project/catalog.js";
import type { OpenProject } from "../project/open.js";
import { type AssignOptions, assign } from "./assign.js";
import { generate } from "./generate.js";

export interface SyncOptions extends AssignOptions, ToolOptions, Pick<ProveOptions, "onProgress"> {}

/**
 * Brings the evidence, the ledger and the outputs up to date with the shards. Proofs go first, so that an entry which
 * must still be corrected has taken no row.
 */
export function sync(project: OpenProject, options: SyncOptions = {}): Promise<Report> {
  return runGate("sync", async () => {
    const checkout = await openShards(project, "sync");
    return withLock(checkout.root, async () => {
      const reports: Report[] = [];
      const steps = [
        () => proveUnproven(project, checkout, options),
        () => assign(project, options),
        () => generate(project),
      ];
      for (const step of steps) {
        const report = await step();
        reports.push(report);
        if (report.outcome !== "pass") break;
      }
      return combineReports(reports);
    });
  });
}

async function proveUnproven(project: OpenProject, checkout: Checkout, options: SyncOptions): Promise<Report> {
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
async function headsOf(project: OpenProject): Promise<Snapshot[]> {
  const repository = await project.repository().catch(unlessCannotCheck);
  const head = await repository?.resolve("HEAD");
  return repository && head ? [head, ...(await repository.mergeHeads())].map((id) => repository.snapshot(id)) : [];
}
