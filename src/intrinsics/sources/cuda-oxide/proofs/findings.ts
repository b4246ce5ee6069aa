import type { Problem } from "../../../../core/finding.js";
import { groupBy } from "../../../../core/group.js";
import { UNVERIFIED } from "../../../../core/report.js";
import { describeTargets } from "../../../ptx/targets.js";
import { spellPattern } from "../format.js";
import type { Probe } from "./probes.js";
import type { Proof } from "./prove.js";
import { emittedIn, isUntested, passed, type Trial } from "./trial.js";

/** At most one problem for all of an entry's proofs: an entry that fails on many targets has made one mistake. */
export function entryProblem(proofs: readonly Proof[]): Problem | undefined {
  for (const { probe, selectors, claimed } of proofs) {
    const [fault, ...others] = claimed.filter((trial) => !passed(trial) && !isUntested(trial));
    if (fault) return trialProblem(probe, fault, { selectors, others });
    if (claimed[0] && !claimed.some(({ functions }) => functions))
      return trialProblem(probe, claimed[0], { selectors });
  }
  return narrowProblem(proofs.filter(({ outside }) => outside.some(passed)));
}

/** What is wrong with a trial that did not pass. `others` are the trials that failed with it. */
export function trialProblem(
  probe: Probe,
  trial: Trial,
  { selectors = "", others = [] }: { selectors?: string; others?: readonly Trial[] } = {},
): Problem {
  const { id, abiId, path } = probe;
  const { on, failure, mismatch } = trial;
  const name = selectors ? `${id}, with ${selectors}` : id;
  const where = `${on.target} with PTX ${on.ptx}${others.length > 0 ? `, and on ${targetsOf(others)}` : ""}`;
  if (!failure) {
    const emitted = emittedIn(trial);
    const actual = (emitted.length > 0 ? emitted : ["(no instruction)"]).map((line) => `+ actual:   ${line}`);
    return {
      rule: "probe/mismatch",
      path,
      abi_id: abiId,
      catalog_id: id,
      message: `${name}: on ${where}, the PTX ${mismatch}`,
      excerpt: [`- expected: ${spellPattern(probe.expected)}`, ...actual],
      help: "if this file was edited, restore it; if not, correct the entry in the generator's inputs",
    };
  }
  const event = `${name}: ${failure.tool} ${failure.event}`;
  if (failure.kind === "untested") {
    return { ...probe.place(), rule: UNVERIFIED, message: event, help: "run: intrinsic-ledger toolchain install" };
  }
  return {
    ...probe.place(),
    rule: "probe/rejected",
    message: `${event} on ${where}`,
    excerpt: failure.words,
    help:
      failure.kind === "refused"
        ? `correct the entry's targets in the generator's inputs, or restore ${path} if it was edited`
        : `try it alone: intrinsic-ledger probe --intrinsic ${id}; on a slow machine, raise --timeout`,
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
    help: "widen the claim if the PTX ISA agrees; it is never widened for you",
  };
}

export function targetsOf(trials: readonly Trial[]): string {
  return describeTargets(trials.map(({ on }) => on.target));
}
