import { type Report, runGate } from "../../core/report.js";
import type { Snapshot } from "../../core/snapshot.js";
import type { Repository } from "../git/model.js";
import { heldTo } from "../policy/base-policy.js";
import { findPolicy } from "../policy/load.js";
import type { Policy } from "../policy/policy.js";
import type { Project } from "./project.js";
import { CHECK, checkIfCatalog } from "./review.js";

export interface CheckSnapshotOptions {
  /** The base's. It gives the severities and waivers; the commit's own says where its files are. */
  policy: Policy;
  snapshot: Snapshot;
  /** Published commits, whose outputs are taken as right: the merge base, and then the tip. */
  parents?: readonly Snapshot[];
  /** The user's work tree. Without it, as on a server, nothing that a policy names is run. */
  root?: string;
  repository?: Repository;
}

/** The `check` gate on a commit. */
export function checkSnapshot(
  project: Pick<Project, "sourceFor">,
  { policy, ...request }: CheckSnapshotOptions,
): Promise<Report> {
  return runGate(CHECK, async () => {
    const own = heldTo(policy, (await findPolicy(request.snapshot)) ?? policy);
    return checkIfCatalog({ ...request, policy: own, source: project.sourceFor(own), kind: "commit" });
  });
}
