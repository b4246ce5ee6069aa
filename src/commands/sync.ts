import { withLock } from "../core/lock.js";
import { combineReports, type Report, runGate } from "../core/report.js";
import type { ProveOptions } from "../intrinsics/proofs/prove-selection.js";
import type { ToolOptions } from "../intrinsics/proofs/tools.js";
import { openAuthoring } from "../project/catalog.js";
import type { OpenProject } from "../project/open.js";
import { type AssignOptions, assign, redraftTest } from "./assign.js";
import { generate } from "./generate.js";

export interface SyncOptions extends AssignOptions, ToolOptions, Pick<ProveOptions, "onProgress"> {}

/**
 * Brings the evidence, the ledger and the outputs up to date with the shards. Proofs go first, so that an entry which
 * must still be corrected has taken no row.
 */
export function sync(project: OpenProject, options: SyncOptions = {}): Promise<Report> {
  return runGate("sync", async () => {
    const [checkout, authoring] = await openAuthoring(project, "sync");
    const isPublished = await redraftTest(project, checkout.policy, options);
    return withLock(checkout.root, async () => {
      const reports: Report[] = [];
      const steps = [
        () => authoring.record(project, checkout, { ...options, isPublished }),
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
