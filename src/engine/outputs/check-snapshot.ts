import { posix } from "node:path";
import { gateReport, type Report, runGate } from "../../core/report.js";
import type { Snapshot } from "../../core/snapshot.js";
import type { Repository } from "../git/model.js";
import { heldTo } from "../policy/base-policy.js";
import { findPolicy } from "../policy/load.js";
import type { Policy } from "../policy/policy.js";
import type { Subject } from "./check-request.js";
import { CHECK, checkOutputs } from "./review.js";

export interface CheckSnapshotOptions {
  /** The base's. It gives the severities and waivers; the commit's own says where its files are. */
  policy: Policy;
  snapshot: Snapshot;
  /** An earlier commit, whose outputs are taken as right. */
  before?: Snapshot;
  /** The user's work tree. Without it, as on a server, nothing that a policy names is run. */
  root?: string;
  repository?: Repository;
}

/** The `check` gate on a commit. */
export function checkSnapshot({ policy, snapshot, before, root, repository }: CheckSnapshotOptions): Promise<Report> {
  return runGate(CHECK, async () => {
    const own = heldTo(policy, (await findPolicy(snapshot)) ?? policy);
    return checkIfCatalog({ policy: own, snapshot, kind: "commit", parents: before ? [before] : [], root, repository });
  });
}

/** A hook must not block a branch that is older than the catalog, or a repository that keeps only a ledger. */
export async function checkIfCatalog(subject: Subject): Promise<Report> {
  return (await hasCatalog(subject))
    ? checkOutputs(subject)
    : gateReport(CHECK, `${subject.snapshot.label} has no catalog`);
}

export async function hasCatalog({ policy, snapshot, parents = [] }: Subject): Promise<boolean> {
  if (policy.generator) return true;
  const overlay = ["overlay.toml", "overlay"].map((name) => posix.join(policy.catalog.directory, name));
  for (const version of [snapshot, ...parents]) {
    for (const path of [...overlay, policy.outputs.directory]) {
      if ((await version.list(path)).length > 0) return true;
    }
  }
  return false;
}
