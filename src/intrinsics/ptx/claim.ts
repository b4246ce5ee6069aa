import { comparePtx, describeTargets, findTarget, type Support, TARGETS } from "./targets.js";

/** Where an operation works, as the keys of a shard. */
export interface WrittenClaim {
  targets: string;
  minimum_ptx?: string;
  maximum_ptx?: string;
}

export function firstPtx(target: string): string {
  return findTarget(target)?.firstPtx ?? "0";
}

/** The last PTX version, up to `ceiling`, in which a target can be asked for anything. PTX 9.0 renamed sm_101. */
export function lastPtx(target: string, ceiling: string): string {
  return target.startsWith("sm_101") && comparePtx(ceiling, "8.8") > 0 ? "8.8" : ceiling;
}

/** The shortest claim that gives exactly these targets and floors. */
export function writeClaim(support: readonly Support[], maximumPtx?: string): WrittenClaim {
  const floors = [...new Set(support.map(({ ptx }) => ptx))].sort(comparePtx);
  const terms: string[] = [];
  let left = support;
  for (const floor of floors) {
    const members = left.filter(({ target, ptx }) => ptx === floor || ptx === firstPtx(target));
    const covered = members.filter(({ ptx }) => comparePtx(ptx, floor) >= 0);
    left = left.filter((member) => !covered.includes(member));
    for (const term of covered.length > 0 ? describeTargets(covered.map(({ target }) => target)).split(" ") : []) {
      terms.push(floor === floors[0] ? term : `${term}@${floor}`);
    }
  }
  const raised = support.some(({ target, ptx }) => ptx === floors[0] && ptx !== firstPtx(target));
  return {
    targets: terms.join(" ").replace(`${TARGETS[0]?.name}+`, "all"),
    ...(raised && { minimum_ptx: floors[0] }),
    ...(maximumPtx && { maximum_ptx: maximumPtx }),
  };
}

/** One `key = "value"` for each key of a claim. */
export function claimLines(claim: WrittenClaim): string[] {
  return Object.entries(claim).map(([key, value]) => `${key} = "${value}"`);
}
