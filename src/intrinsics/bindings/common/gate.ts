import { byClaim, claimedTargets, type TargetClaim } from "../../ptx/claim.js";
import { BASE_TABLE, type Target } from "../../ptx/targets.js";

/** A set of targets, in the form in which generated code tests for it. */
export interface TargetGate {
  /** Such as `sm_61+`. */
  claim: string;
  /** The claim as identifiers, such as `SM_61_UP` and `Sm61Up`. */
  constant: string;
  type: string;
  /** Runs of target codes. One with no `last` takes in targets newer than any that we know. */
  runs: readonly { first: number; last?: number }[];
}

/** A number that orders targets: sm_90 is 900, sm_100f is 1001 and sm_100a is 1002. */
export function targetCode({ number, variant }: Target): number {
  return number * 10 + { "": 0, f: 1, a: 2 }[variant];
}

export const gateOf = byClaim(buildGate);

/** The gates that some entries use, sorted so that the order of the entries does not matter. */
export function gatesOf(entries: readonly TargetClaim[]): TargetGate[] {
  const gates = new Map(entries.map(gateOf).map((gate) => [gate.claim, gate]));
  return [...gates.keys()].sort().flatMap((claim) => gates.get(claim) ?? []);
}

function buildGate(claimed: TargetClaim): TargetGate {
  const names = claimed.support.map(({ target }) => target);
  const { targets } = claimed.targetTable ?? BASE_TABLE;
  const spans: Target[][] = [[]];
  for (const target of targets.toSorted((a, b) => targetCode(a) - targetCode(b))) {
    if (names.includes(target.name)) spans.at(-1)?.push(target);
    else spans.push([]);
  }
  const runs = spans.flatMap((span, n) => {
    const codes = span.map(targetCode);
    const open = n === spans.length - 1 && span.some(({ variant }) => variant === "");
    return codes[0] === undefined ? [] : [{ first: codes[0], last: open ? undefined : codes.at(-1) }];
  });
  const claim = claimedTargets(claimed);
  const words = claim.replaceAll("+", " up").replaceAll("..", " to ").split(/[ _]/);
  const type = words.map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join("");
  const constant = words.join("_").replaceAll("_sm_", "_").toUpperCase();
  return { claim, constant, type, runs };
}
