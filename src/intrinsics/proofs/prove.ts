import { firstPtx, lastPtx } from "../ptx/claim.js";
import type { Operation } from "../ptx/operation.js";
import { comparePtx, findTarget, laterPtx, type Support, type Target, type TargetTable } from "../ptx/targets.js";
import { isFault, type Prover, passed, type Trial } from "../toolchain/prover.js";
import { refusedValues, type ValueTrial } from "./immediates.js";

/** What the tools said of one operation's claim. */
export interface Proof {
  /** On claimed targets, each at its floor; the oldest first. */
  claimed: Trial[];
  /** On the newest claimed target, at the last PTX version claimed. */
  ceiling?: Trial;
  /** Just outside the claim, where a refusal is due. */
  outside: Trial[];
  /** Values of its immediates that are claimed, and that failed on the oldest target. */
  badValues?: ValueTrial;
}

export function faultsOf({ claimed, ceiling, badValues }: Proof): Trial[] {
  return [...claimed, ceiling, badValues?.trial].filter((trial) => trial !== undefined).filter(isFault);
}

/** Probes the oldest claimed target that llc knows; with `perTarget`, every claimed one and the edges of the claim. */
export async function prove(prover: Prover, operation: Operation, perTarget: boolean): Promise<Proof> {
  const claimed: Trial[] = [];
  for (const on of operation.support) {
    const trial = await prover.trial(operation, on);
    claimed.push(trial);
    if (trial.lowered || isFault(trial)) break;
  }
  const first = claimed.at(-1);
  const lowered = first?.lowered;
  // llc takes any value within LLVM's range, so only ptxas can show that one is wrong.
  const badValues = first && passed(first) && prover.ptxas && (await refusedValues(prover, operation, first.on));
  if (badValues) return { claimed, outside: [], badValues };
  // Each refusal by llc costs a run of its own, so an entry that has failed once is not tried on 39 more targets.
  if (!perTarget || !lowered || claimed.some(isFault)) return { claimed, outside: [] };

  const newest = await prover.newestPtx();
  const last = operation.support.findLast(({ ptx }) => comparePtx(ptx, newest) <= 0);
  const top = last && { ...last, ptx: lastPtx(last.target, operation.maximumPtx ?? newest) };
  // llc alone accepts hundreds of intrinsics on targets that lack them, so only ptxas can show a claim to be narrow.
  const edges = prover.ptxas ? edgesOf(operation, newest, prover.targetTable) : [];
  const [rest, ceiling, outside] = await Promise.all([
    Promise.all(operation.support.slice(claimed.length).map((on) => prover.trial(operation, on))),
    top && top.ptx !== last.ptx ? prover.trial(operation, top, { checkOnly: true }) : undefined,
    Promise.all(edges.map((on) => prover.challenge(operation, on, lowered))),
  ]);
  return { claimed: [...claimed, ...rest], ceiling, outside };
}

/**
 * The target before the oldest claimed one, every other unclaimed target that is not older still, the PTX version
 * before each floor, and the one after the last.
 */
export function edgesOf(
  { support, maximumPtx }: Pick<Operation, "support" | "maximumPtx">,
  newest: string,
  table: TargetTable,
): Support[] {
  const ceiling = maximumPtx ?? newest;
  const unclaimed = unclaimedTargets(support, table)
    .filter((target) => !maximumPtx || comparePtx(target.firstPtx, ceiling) <= 0)
    .map((target) => ({ target: target.name, ptx: laterPtx(lastPtx(target.name, ceiling), target.firstPtx) }));
  const last = support.at(-1);
  const removedIn = maximumPtx && neighbourOf(maximumPtx, 1, table);
  const afterLast = last && removedIn ? [{ target: last.target, ptx: removedIn }] : [];
  return [...unclaimed, ...beforeFloors(support, table), ...afterLast];
}

function unclaimedTargets(support: readonly Support[], { targets }: TargetTable): Target[] {
  const oldest = targets.findIndex(({ name }) => name === support[0]?.target);
  const before = targets.findLastIndex(({ variant }, index) => variant === "" && index < oldest);
  return targets.filter(
    ({ name, variant }, index) => (index >= before || variant !== "") && !support.some(({ target }) => target === name),
  );
}

/** Each floor is tried once for each kind of target (plain, `a` and `f`), on the oldest that has it. */
function beforeFloors(support: readonly Support[], table: TargetTable): Support[] {
  const edges = new Map<string, Support>();
  for (const { target, ptx: floor } of support.toReversed()) {
    if (floor === firstPtx(target, table)) continue;
    edges.set(floor + findTarget(target, table)?.variant, { target, ptx: neighbourOf(floor, -1, table) ?? floor });
  }
  return [...edges.values()].reverse();
}

function neighbourOf(ptx: string, step: 1 | -1, { ptxVersions }: TargetTable): string | undefined {
  return ptxVersions[ptxVersions.indexOf(ptx) + step];
}
