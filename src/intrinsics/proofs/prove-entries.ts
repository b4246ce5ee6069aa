import type { Problem } from "../../core/finding.js";
import { placeOf } from "../catalog/place.js";
import type { Prover } from "../toolchain/prover.js";
import { isOffClaim, proofProblem, valuesProblem } from "./findings.js";
import { withAcceptedValues } from "./immediates.js";
import { measure } from "./measure.js";
import { type Proof, prove } from "./prove.js";
import type { Provable } from "./selection.js";
import { type Tally, tally } from "./tally.js";

export interface ProveOptions {
  perTarget?: boolean;
  onProgress?(done: number, total?: number): void;
}

export interface Proven extends Tally {
  proofs: ReadonlyMap<Provable, Proof>;
  problems: Problem[];
}

export async function proveEntries(
  prover: Prover,
  entries: readonly Provable[],
  { perTarget = false, onProgress }: ProveOptions,
): Promise<Proven> {
  let done = 0;
  const proveOne = async (entry: Provable): Promise<[Provable, Proof]> => {
    const proof = await prove(prover, entry, perTarget);
    onProgress?.(++done, entries.length);
    return [entry, proof];
  };
  const proofs = new Map(await Promise.all(entries.map(proveOne)));
  const problems = await problemsOf(prover, proofs, perTarget);
  const { counts, notes } = tally(prover, [...proofs.values()]);
  if (perTarget && !prover.ptxas) notes.push("no target outside the claims was tried, because that needs ptxas");
  return { proofs, problems, counts, notes };
}

/** Where a claim is wrong, the tools run again, so that the help can say what they accept. */
async function problemsOf(prover: Prover, proofs: Proven["proofs"], perTarget: boolean): Promise<Problem[]> {
  const offClaim = [...proofs].filter(([, proof]) => isOffClaim(proof)).map(([entry]) => entry);
  const measured = await measure(prover, perTarget && prover.ptxas ? offClaim : []);
  const problems: Problem[] = [];
  for (const [entry, proof] of proofs) {
    const { badValues } = proof;
    const problem = badValues
      ? valuesProblem(entry, badValues, await withAcceptedValues(prover, entry, badValues.trial.on))
      : proofProblem(entry, proof, measured.get(entry));
    if (problem) problems.push({ ...problem, ...placeOf(entry) });
  }
  return problems;
}
