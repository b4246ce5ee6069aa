import { memoize } from "../../../core/memo.js";
import { didYouMean } from "../../../core/near.js";
import type { Operation } from "../../ptx/operation.js";
import {
  BASE_TABLE,
  comparePtx,
  findPtxVersion,
  findTarget,
  type Target,
  type TargetTable,
  targetsFrom,
} from "../../ptx/targets.js";
import { atKey, Mistake } from "../mistake.js";

export type Claim = Pick<Operation, "support" | "minimumPtx" | "maximumPtx" | "targetTable">;

const claimsIn = memoize((_table: TargetTable) => new Map<string, Claim>());

/** Reads a shard's `targets`, `minimum_ptx` and `maximum_ptx`; the last two may be empty. */
export function readClaim(targets: string, minimum: string, maximum: string, table = BASE_TABLE): Claim {
  const claims = claimsIn(table);
  const key = `${targets}\0${minimum}\0${maximum}`;
  const claim = claims.get(key) ?? buildClaim(targets, minimum, maximum, table);
  claims.set(key, claim);
  return claim;
}

function buildClaim(targets: string, minimum: string, maximum: string, table: TargetTable): Claim {
  const floor = minimum ? atKey("minimum_ptx", () => version(minimum, table)) : undefined;
  const maximumPtx = maximum ? atKey("maximum_ptx", () => version(maximum, table)) : undefined;
  const floors = new Map<Target, string>();
  for (const term of targets.split(/[\s,]+/).filter(Boolean)) {
    const [set = "", ownFloor] = term.split("@");
    const members = atKey("targets", () => targetsIn(set, table));
    const ptx = ownFloor === undefined ? floor : atKey("targets", () => version(ownFloor, table));
    if (ownFloor !== undefined) requireReachable(ptx, members, "targets");
    for (const target of members)
      floors.set(target, ptx && comparePtx(ptx, target.firstPtx) > 0 ? ptx : target.firstPtx);
  }
  requireReachable(floor, [...floors.keys()], "minimum_ptx");

  const support = table.targets.flatMap((target) => {
    const ptx = floors.get(target);
    return ptx && comparePtx(ptx, maximumPtx ?? ptx) <= 0 ? [{ target: target.name, ptx }] : [];
  });
  const [minimumPtx] = support.map(({ ptx }) => ptx).sort(comparePtx);
  if (!minimumPtx) throw new Mistake("the entry claims no target", "check `targets` and `maximum_ptx`", ["targets"]);
  return {
    support,
    minimumPtx,
    ...(maximumPtx && { maximumPtx }),
    ...(table !== BASE_TABLE && { targetTable: table }),
  };
}

function requireReachable(ptx: string | undefined, targets: readonly Target[], key: string): void {
  const [oldest] = targets.toSorted((a, b) => comparePtx(a.firstPtx, b.firstPtx));
  if (!ptx || !oldest || comparePtx(ptx, oldest.firstPtx) >= 0) return;
  throw new Mistake(
    `PTX ${ptx} is older than ${oldest.name}, which came with PTX ${oldest.firstPtx}`,
    `claim PTX ${oldest.firstPtx} or later`,
    [key],
  );
}

function targetsIn(set: string, table: TargetTable): readonly Target[] {
  if (set === "all") return table.targets;
  if (set.endsWith("+")) return targetsFrom(knownTarget(set.slice(0, -1), table), table);
  const [first = "", last] = set.split("..");
  if (last === undefined) return [knownTarget(first, table)];
  const { number } = knownTarget(last, table);
  return targetsFrom(knownTarget(first, table), table).filter((target) => target.number <= number);
}

export function knownTarget(name: string, table = BASE_TABLE): Target {
  const target = findTarget(name, table);
  if (target) return target;
  const names = table.targets.map((known) => known.name);
  throw new Mistake(
    `"${name}" is no GPU target`,
    didYouMean(name, names, "write targets such as sm_80+, sm_30..sm_62 or sm_90a"),
  );
}

function version(spelling: string, table: TargetTable): string {
  const found = findPtxVersion(spelling, table);
  if (found) return found;
  throw new Mistake(
    `"${spelling}" is no PTX version that llc can emit`,
    `use one of: ${table.ptxVersions.join(" ")}; a newer one needs a newer LLVM in upstream.lock`,
  );
}
