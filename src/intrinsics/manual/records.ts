import { memoize } from "../../core/memo.js";
import type { Project } from "../../engine/outputs/project.js";
import type { Definition, Entry, Family } from "../catalog/model.js";
import { probeDigest, readEvidence } from "../proofs/evidence.js";
import { readRouteEvidence } from "../proofs/routes/evidence.js";
import type { Records } from "./readers/entry-sections.js";
import { readHistory } from "./readers/history.js";
import { type RecordedProof, stagesOf } from "./readers/stages.js";

/** The evidence of these families, and the ledger's history. No compiler runs. */
export async function readRecords(project: Project, families: readonly Family<Definition>[]): Promise<Records> {
  const { tree, policy } = await project.checkout();
  const { directory } = policy.catalog;
  const [history, routes, files] = await Promise.all([
    readHistory(project, policy),
    readRouteEvidence(tree, directory, families),
    Promise.all(families.map(async ({ name }) => [name, await readEvidence(tree, directory, name)] as const)),
  ]);
  const evidence = new Map(files);
  const proofOf = memoize((entry: Entry): RecordedProof => {
    const record = evidence.get(entry.family)?.get(entry.key);
    if (!record) return "missing";
    return record.probe === probeDigest(entry) ? record : "stale";
  });
  return {
    ...history,
    stagesOf: (entry) => stagesOf(entry, proofOf(entry), routes),
    emittedBy(entry) {
      const proof = proofOf(entry);
      return typeof proof === "string" ? undefined : proof.emitted;
    },
  };
}
