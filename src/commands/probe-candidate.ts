import { runGate } from "../core/report.js";
import type { CandidateReport, CandidateRequest } from "../intrinsics/sources/probing.js";
import { openCheckout } from "../project/catalog.js";
import type { OpenProject } from "../project/open.js";

/** Tries one intrinsic on one target, whatever its catalog claims. It never records. */
export function probeCandidate(project: OpenProject, options: CandidateRequest): Promise<CandidateReport> {
  return runGate("probe", async (): Promise<CandidateReport> => {
    const checkout = await openCheckout(project);
    return checkout.source.probeCandidate(checkout, options);
  });
}
