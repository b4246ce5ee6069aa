import { byText, once } from "../../../core/memo.js";
import type { SelectorClaim } from "../../catalog/model.js";
import { firstPtx } from "../../ptx/claim.js";
import { BASE_TABLE, comparePtx, laterPtx, type Support } from "../../ptx/targets.js";
import type { Hardware, Requirement } from "./format.js";

/**
 * One claim for each value of the selectors, or else one with no selector. The floors are as the catalog states them.
 * Equal requirements give one array, since hundreds of entries share each.
 */
export function claimsOf({ minimum_ptx, hardware }: Requirement): readonly SelectorClaim[] {
  return sharedClaims(JSON.stringify({ minimum_ptx, hardware }));
}

const sharedClaims = byText((json) => statedClaims(JSON.parse(json)));

function statedClaims({ minimum_ptx: floor, hardware: claim }: Requirement): SelectorClaim[] {
  if (claim.kind === "all") {
    return [{ selectors: {}, support: BASE_TABLE.targets.map(({ name }) => ({ target: name, ptx: floor })) }];
  }
  const contracts =
    claim.kind === "target_matrix"
      ? claim.contracts
      : [{ selectors: [], alternatives: claim.alternatives.map((hardware) => ({ hardware, minimum_ptx: floor })) }];
  return contracts.map(({ selectors, alternatives }) => ({
    selectors: Object.fromEntries(selectors.map(({ name, value }) => [name, value])),
    support: lowestFloors(
      alternatives.flatMap(({ hardware, minimum_ptx: ptx }) => namesOf(hardware).map((target) => ({ target, ptx }))),
    ),
  }));
}

/** No floor is then older than the PTX version that first names its target. */
export function usable(support: readonly Support[]): Support[] {
  return support.map(({ target, ptx }) => ({ target, ptx: laterPtx(ptx, firstPtx(target)) }));
}

/** Where at least one value of the selectors works. */
export function anySupport(claims: readonly SelectorClaim[]): Support[] {
  return lowestFloors(claims.flatMap(({ support }) => support));
}

/** Such as `kind = f16`; empty where there is no selector. */
export function spellSelectors({ selectors }: SelectorClaim): string {
  return Object.entries(selectors)
    .map(([name, value]) => `${name} = ${value}`)
    .join(", ");
}

const targetOrder = once(() => new Map(BASE_TABLE.targets.map(({ name }, index) => [name, index])));

/** Each target once, with its lowest floor. The oldest comes first, and last those that we do not know. */
export function lowestFloors(support: readonly Support[]): Support[] {
  const highestFirst = support.toSorted((a, b) => comparePtx(b.ptx, a.ptx));
  const placeOf = ({ target }: Support): number => targetOrder().get(target) ?? targetOrder().size;
  return [...new Map(highestFirst.map((on) => [on.target, on])).values()].sort((a, b) => placeOf(a) - placeOf(b));
}

/** Their compiler takes a family target as that one spelling, and not as the rest of its family. */
function namesOf({ kind, sm }: Hardware): string[] {
  if (kind === "minimum_sm") return BASE_TABLE.targets.filter(({ number }) => number >= sm).map(({ name }) => name);
  return [`sm_${sm}${kind === "family_target" ? "f" : "a"}`];
}
