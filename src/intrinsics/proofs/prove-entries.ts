import type { Problem } from "../../core/finding.js";
import { plural } from "../../core/text.js";
import { placeOf } from "../catalog/place.js";
import type { Pins } from "../toolchain/pins.js";
import { type Prover, passed, wasRefused } from "../toolchain/prover.js";
import type { EvidenceRecord } from "./evidence.js";
import { isOffClaim, proofProblem, valuesProblem } from "./findings.js";
import { withAcceptedValues } from "./immediates.js";
import { measure } from "./measure.js";
import { type Proof, prove } from "./prove.js";
import { recordOf, targetsOf } from "./record.js";
import type { Provable } from "./selection.js";

export interface ProveOptions {
  perTarget?: boolean;
  onProgress?(done: number, total?: number): void;
}

export interface Proven {
  problems: Problem[];
  /** By operation key, for the entries that passed. */
  records: Map<string, EvidenceRecord>;
  /** Counts of probes, one for each entry and target. `refused` are those outside a claim. */
  counts: { lowered: number; assembled: number; refused: number; untested: number };
  notes: string[];
}

export async function proveEntries(
  prover: Prover,
  entries: readonly Provable[],
  pins: Pins,
  options: ProveOptions,
): Promise<Proven> {
  const { perTarget = false, onProgress } = options;
  let done = 0;
  const proofs = await Promise.all(
    entries.map(async (entry): Promise<[Provable, Proof]> => {
      const proof = await prove(prover, entry, perTarget);
      onProgress?.(++done, entries.length);
      return [entry, proof];
    }),
  );
  const offClaim = perTarget && prover.ptxas ? proofs.filter(([, proof]) => isOffClaim(proof)) : [];
  const measured = await measure(
    prover,
    offClaim.map(([entry]) => entry),
  );

  const problems: Problem[] = [];
  const records: Proven["records"] = new Map();
  for (const [entry, proof] of proofs) {
    const { badValues } = proof;
    const problem = badValues
      ? valuesProblem(entry, badValues, await withAcceptedValues(prover, entry, badValues.trial.on))
      : proofProblem(entry, proof, measured.get(entry));
    if (problem) problems.push({ ...problem, ...placeOf(entry) });
    const record = recordOf(entry, proof, prover, pins);
    if (record) records.set(entry.key, record);
  }
  const claimed = proofs.flatMap(([, proof]) => proof.claimed);
  const untested = claimed.filter(({ failure }) => failure?.kind === "untested");
  const outside = proofs.flatMap(([, proof]) => proof.outside);
  const counts = {
    lowered: claimed.filter(({ lowered }) => lowered?.matches).length,
    assembled: prover.ptxas ? claimed.filter(passed).length : 0,
    refused: outside.filter(wasRefused).length,
    untested: untested.length,
  };
  const notes = (["llc", "ptxas"] as const).flatMap((tool) => {
    const own = untested.filter(({ failure }) => failure?.tool === tool);
    return own.length > 0
      ? [
          `untested: ${plural(own.length, "probe")} on ${targetsOf(own, prover.targetTable)}, whose target or PTX version this ${tool} does not know`,
        ]
      : [];
  });
  if (perTarget && !prover.ptxas) notes.push("no target outside the claims was tried, because that needs ptxas");
  return { problems, records, counts, notes };
}
