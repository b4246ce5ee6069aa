import type { Problem } from "../../core/finding.js";
import { placeOf } from "../catalog/place.js";
import { type WrittenClaim, writeClaim } from "../ptx/claim.js";
import type { Prover } from "../toolchain/prover.js";
import { claimText, trialProblem } from "./findings.js";
import { measure } from "./measure.js";
import type { Provable } from "./selection.js";

/** The entries for which the tools accept the same targets. */
export interface MeasuredClaim extends WrittenClaim {
  entries: string[];
  /** Those of them whose shard claims something else. */
  differing: string[];
}

export async function measureClaims(
  prover: Prover,
  entries: readonly Provable[],
): Promise<{ claims: MeasuredClaim[]; problems: Problem[] }> {
  const measurements = await measure(prover, entries);
  const claims = new Map<string, MeasuredClaim>();
  const problems: Problem[] = [];
  for (const entry of entries) {
    const measured = measurements.get(entry);
    if (measured && "support" in measured) {
      const text = claimText(measured);
      const claim = claims.get(text) ?? {
        ...writeClaim(measured),
        entries: [],
        differing: [],
      };
      claims.set(text, claim);
      claim.entries.push(entry.id);
      if (text !== claimText(entry)) claim.differing.push(entry.id);
    } else if (measured) {
      const problem = trialProblem(entry, measured);
      const help =
        measured.failure?.kind === "refused"
          ? "no target takes it; check its operands, its immediates and its PTX"
          : problem.help;
      problems.push({ ...problem, help, ...placeOf(entry) });
    }
  }
  return { claims: [...claims.values()], problems };
}
