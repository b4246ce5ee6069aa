// How a run's trials are summed up in words, for our own probes and for another generator's alike.
import { plural } from "../../core/text.js";
import { describeSupport, type TargetTable } from "../ptx/targets.js";
import { type AnyTrial, isUntested, type Prover, passed, wasRefused } from "../toolchain/prover.js";
import { describeTools } from "./tools.js";

/** Counts of probes, one for each entry and target. `refused` are those outside a claim. */
export type ProbeCounts = Record<"lowered" | "assembled" | "refused" | "untested", number>;

type Tried = Record<"claimed" | "outside", readonly AnyTrial[]>;

export function tally(prover: Prover, proofs: readonly Tried[]): { counts: ProbeCounts; notes: string[] } {
  const claimed = proofs.flatMap((proof) => proof.claimed);
  const counts = {
    lowered: claimed.filter(({ lowered }) => lowered?.matches).length,
    assembled: prover.ptxas ? claimed.filter(passed).length : 0,
    refused: proofs.flatMap((proof) => proof.outside).filter(wasRefused).length,
    untested: claimed.filter(isUntested).length,
  };
  return { counts, notes: untestedNotes(claimed, prover.targetTable) };
}

export function describeTried(trials: readonly AnyTrial[], table?: TargetTable): string {
  const support = trials.map(({ on }) => on);
  return describeSupport(support, table);
}

/** Where a trial failed, such as `sm_80 with PTX 7.0, and on sm_86+`. `others` failed with it. */
export function describeWhere({ on }: AnyTrial, others: readonly AnyTrial[], table?: TargetTable): string {
  const elsewhere = others.filter((other) => other.on.target !== on.target);
  const first = `${on.target} with PTX ${on.ptx}`;
  return elsewhere.length > 0 ? `${first}, and on ${describeTried(elsewhere, table)}` : first;
}

/** Such as `12 entries with llc 22.1.2: 12 probes lowered, ptxas did not run`. */
export function probeSummary(entries: number, prover: Prover, counts: ProbeCounts): string {
  const count = (name: keyof ProbeCounts): string => plural(counts[name], name, name);
  const results = [
    `${plural(counts.lowered, "probe")} lowered`,
    prover.ptxas ? count("assembled") : "ptxas did not run",
  ];
  if (counts.refused > 0) results.push(`${count("refused")} outside the claims`);
  if (counts.untested > 0) results.push(count("untested"));
  return `${plural(entries, "entry")} with ${describeTools(prover)}: ${results.join(", ")}`;
}

/** One note for each tool that could not judge some of the trials. */
function untestedNotes(trials: readonly AnyTrial[], table?: TargetTable): string[] {
  return ["llc", "ptxas"].flatMap((tool) => {
    const untested = trials.filter((trial) => isUntested(trial) && trial.failure?.tool === tool);
    if (untested.length === 0) return [];
    const why = `whose target or PTX version this ${tool} does not know`;
    return `untested: ${plural(untested.length, "probe")} on ${describeTried(untested, table)}, ${why}`;
  });
}
