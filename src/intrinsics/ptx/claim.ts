import type { Operation } from "./operation.js";
import { BASE_TABLE, comparePtx, describeSupport, findTarget, type TargetTable } from "./targets.js";

/** Where an operation works, as the keys of a shard. */
export interface WrittenClaim {
  targets: string;
  minimum_ptx?: string;
  maximum_ptx?: string;
}

export function firstPtx(target: string, table?: TargetTable): string {
  return findTarget(target, table)?.firstPtx ?? "0";
}

/** The last PTX version, up to `ceiling`, in which a target can be asked for anything. PTX 9.0 renamed sm_101. */
export function lastPtx(target: string, ceiling: string): string {
  return target.startsWith("sm_101") && comparePtx(ceiling, "8.8") > 0 ? "8.8" : ceiling;
}

/** The shortest claim that gives exactly these targets and floors. */
export function writeClaim(claim: Pick<Operation, "support" | "maximumPtx" | "targetTable">): WrittenClaim {
  const { support, maximumPtx, targetTable: table = BASE_TABLE } = claim;
  const floors = [...new Set(support.map(({ ptx }) => ptx))].sort(comparePtx);
  const terms: string[] = [];
  let left = support;
  for (const floor of floors) {
    // A floor also gives the right version for a target that PTX first names after it.
    const covered = left.filter(
      ({ target, ptx }) => ptx === floor || (ptx === firstPtx(target, table) && comparePtx(ptx, floor) > 0),
    );
    if (covered.length === 0) continue;
    left = left.filter((member) => !covered.includes(member));
    const suffix = floor === floors[0] ? "" : `@${floor}`;
    for (const term of describeSupport(covered, table).split(" ")) terms.push(term + suffix);
  }
  const raised = support.some(({ target, ptx }) => ptx === floors[0] && ptx !== firstPtx(target, table));
  return {
    targets: terms.join(" ").replace(`${table.targets[0]?.name}+`, "all"),
    ...(raised && { minimum_ptx: floors[0] }),
    ...(maximumPtx && { maximum_ptx: maximumPtx }),
  };
}

/** One `key = "value"` for each key of a claim. */
export function claimLines(claim: WrittenClaim): string[] {
  return Object.entries(claim).map(([key, value]) => `${key} = "${value}"`);
}

export type TargetClaim = Pick<Operation, "support" | "targetTable">;

/** Runs `derive` once for all the operations that share a claim. */
export function byClaim<Value>(derive: (claim: TargetClaim) => Value): (claim: TargetClaim) => Value {
  const known = new WeakMap<Operation["support"], Value>();
  return (claim) => {
    const value = known.get(claim.support) ?? derive(claim);
    known.set(claim.support, value);
    return value;
  };
}

/** The targets of an operation as a shard would claim them, such as `sm_61+`. */
export const claimedTargets = byClaim(({ support, targetTable }) => describeSupport(support, targetTable));
