import { memoize } from "../../core/memo.js";
import { runAudit } from "../../engine/history/audit.js";
import type { Project } from "../../engine/outputs/project.js";
import type { Policy } from "../../engine/policy/policy.js";
import type { Definition, Entry, Family } from "../catalog/model.js";
import { probeDigest, readEvidence } from "../proofs/evidence.js";
import { readRouteEvidence } from "../proofs/routes/evidence.js";
import type { LedgerEvent, Records } from "./readers/entry-sections.js";
import { type RecordedProof, stagesOf } from "./readers/stages.js";

const EVENTS = {
  added: "Added",
  changed: "Changed",
  retired: "Retired",
  revived: "Revived",
  removed: "Removed",
} as const;

/** The evidence of these families, and the ledger's history. No compiler runs. */
export async function readRecords(project: Project, families: readonly Family<Definition>[]): Promise<Records> {
  const { tree, policy } = await project.checkout();
  const { directory } = policy.catalog;
  const [historyOf, routes, files] = await Promise.all([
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
    historyOf,
    stagesOf: (entry) => stagesOf(entry, proofOf(entry), routes),
    emittedBy(entry) {
      const proof = proofOf(entry);
      return typeof proof === "string" ? undefined : proof.emitted;
    },
  };
}

export async function readHistory(project: Project, policy: Policy): Promise<Records["historyOf"]> {
  const timeline = await runAudit(project, {}).then(
    ({ audit }) => audit.timeline,
    () => undefined,
  );
  if (!timeline) {
    const repository = await project.repository().catch(() => undefined);
    const shallow = Boolean((await repository?.shallowCuts())?.size);
    return () => (shallow ? "Unknown: this is a shallow clone." : "Unknown: no Git history could be read.");
  }
  const lives = new Map<string, LedgerEvent[]>();
  for (const step of timeline.filter(({ path }) => path === policy.ledger)) {
    const when = { date: step.date.slice(0, 10), commit: step.commit.slice(0, 10), subject: step.subject };
    for (const [field, event] of Object.entries(EVENTS) as [keyof typeof EVENTS, string][]) {
      for (const abiId of step[field]) lives.set(abiId, [...(lives.get(abiId) ?? []), { event, ...when }]);
    }
  }
  return (abiId) => lives.get(abiId) ?? "No commit in the audited history has added or changed its row.";
}
