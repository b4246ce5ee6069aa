import type { Problem } from "../../../../core/finding.js";
import { groupBy } from "../../../../core/group.js";
import { failureProblem, mismatchExcerpt, WIDEN_CLAIM } from "../../../proofs/findings.js";
import { describeWhere } from "../../../proofs/tally.js";
import { isFault, passed } from "../../../toolchain/prover.js";
import { spellPattern } from "../format.js";
import type { Probe } from "./probes.js";
import type { Proof } from "./prove.js";
import { emittedIn, type FileTrial } from "./trial.js";

/** At most one problem for all of an entry's proofs: an entry that fails on many targets has made one mistake. */
export function entryProblem(proofs: readonly Proof[]): Problem | undefined {
  for (const { probe, selectors, claimed } of proofs) {
    const [fault, ...others] = claimed.filter(isFault);
    if (fault) return trialProblem(probe, fault, { selectors, others });
    // With no fault and no pass, one of the tools knows none of the targets that were tried.
    if (claimed[0] && !claimed.some(passed)) return trialProblem(probe, claimed[0], { selectors });
  }
  return narrowProblem(proofs.filter(({ outside }) => outside.some(passed)));
}

/** What is wrong with a trial that did not pass. `others` are the trials that failed with it. */
export function trialProblem(
  probe: Probe,
  trial: FileTrial,
  { selectors = "", others = [] }: { selectors?: string; others?: readonly FileTrial[] } = {},
): Problem {
  const { id, abiId, path } = probe;
  const { failure, lowered } = trial;
  const name = selectors ? `${id}, with ${selectors}` : id;
  const where = describeWhere(trial, others);
  if (failure) {
    const restore = path ? `, or restore ${path} if it was edited` : "";
    const ifRefused = `correct the entry's targets in the generator's inputs${restore}`;
    return { ...probe.place(), ...failureProblem(failure, { id, name, where, ifRefused }) };
  }
  return {
    rule: "probe/mismatch",
    ...(path ? { path, abi_id: abiId, catalog_id: id } : probe.place()),
    message: `${name}: on ${where}, the PTX ${lowered?.mismatch}`,
    excerpt: mismatchExcerpt([spellPattern(probe.expected)], emittedIn(trial)),
    help: `${path ? "if this file was edited, restore it; if not, " : ""}correct the entry in the generator's inputs`,
  };
}

function narrowProblem(proofs: readonly Proof[]): Problem | undefined {
  const probe = proofs[0]?.probe;
  if (!probe) return undefined;
  const accepted = proofs.flatMap(({ selectors, outside }) =>
    [...groupBy(outside.filter(passed), ({ on }) => on.ptx)].map(([ptx, trials]) => {
      const names = trials.map(({ on }) => on.target).join(" ");
      return `accepted${selectors && ` with ${selectors}`}: ${names} with PTX ${ptx}`;
    }),
  );
  const omitted = new Set(proofs.flatMap(({ outside }) => outside.filter(passed).map(({ on }) => on.target)));
  return {
    ...probe.place(),
    rule: "probe/narrow-claim",
    message: `${probe.id} omits ${[...omitted].join(" ")}, which the tools accept`,
    excerpt: accepted,
    help: WIDEN_CLAIM,
  };
}
