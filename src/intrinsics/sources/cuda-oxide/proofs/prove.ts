import type { SelectorClaim } from "../../../catalog/model.js";
import { edgesOf } from "../../../proofs/prove.js";
import type { PtxFunction } from "../../../ptx/parse.js";
import type { Support } from "../../../ptx/targets.js";
import { isFault, type Prover, passed } from "../../../toolchain/prover.js";
import { anySupport, claimsOf, lowestFloors, spellSelectors, usable } from "../claims.js";
import { type CatalogProbe, type Probe, withSelectors } from "./probes.js";
import { type FileTrial, tryProbe, tryPtx } from "./trial.js";

/** What the tools said of one entry, with one value for each of its selectors. */
export interface Proof {
  probe: Probe;
  /** Such as `kind = i8`, or empty. */
  selectors: string;
  claimed: FileTrial[];
  /** On targets just outside the claim, where a refusal is due. */
  outside: FileTrial[];
}

/** Probes where their evidence was taken; with `perTarget`, on every claimed target and the edges of each claim. */
export async function prove(prover: Prover, probe: CatalogProbe, perTarget: boolean): Promise<Proof[]> {
  const recorded = await tryProbe(prover, probe, probe.recordedOn);
  // Each refusal by llc costs a run of its own, so an entry that has failed once is not tried on every other target.
  if (!perTarget || isFault(recorded)) return [{ probe, selectors: "", claimed: [recorded], outside: [] }];

  const [byLlc, ofInstruction] = [claimsOf(probe.claims.llc), claimsOf(probe.claims.instruction)];
  const choices = new Map([...byLlc, ...ofInstruction].map((claim) => [spellSelectors(claim), claim.selectors]));
  return Promise.all(
    [...choices].map(async ([selectors, values]): Promise<Proof> => {
      const variant = withSelectors(probe, values);
      if (!variant) return { probe, selectors, claimed: [], outside: [] };
      const supportIn = (claims: readonly SelectorClaim[]): Support[] =>
        usable(anySupport(claims.filter((claim) => spellSelectors(claim) === selectors)));
      return {
        probe: variant,
        selectors,
        ...(await proveClaim(prover, variant, supportIn(byLlc), supportIn(ofInstruction))),
      };
    }),
  );
}

/** The instruction may reach further than the route through llc does. There, ptxas alone can speak. */
async function proveClaim(
  prover: Prover,
  probe: Probe,
  byLlc: readonly Support[],
  ofInstruction: readonly Support[],
): Promise<Pick<Proof, "claimed" | "outside">> {
  const lowered = await Promise.all(byLlc.map((on) => tryProbe(prover, probe, on)));
  const functions = lowered.find(passed)?.lowered?.functions;
  // llc alone accepts inline PTX on any target, so only ptxas can show a claim to be narrow.
  if (!functions || !prover.ptxas) return { claimed: lowered, outside: [] };

  const further = ofInstruction.filter(
    (on) => !byLlc.some(({ target, ptx }) => target === on.target && ptx === on.ptx),
  );
  const support = lowestFloors([...byLlc, ...ofInstruction]);
  const unclaimed = edgesOf({ support }, await prover.newestPtx(), prover.targetTable).filter(
    (edge) => !support.some(({ target }) => target === edge.target),
  );
  const floor = (support[0] as Support).ptx;
  const [assembled, outside] = await Promise.all([
    Promise.all(further.map((on) => tryPtx(prover, functions, on))),
    Promise.all(unclaimed.map((on) => challenge(prover, probe, functions, on, floor))),
  ]);
  return { claimed: [...lowered, ...assembled], outside };
}

/**
 * ptxas goes first, since it names every bad probe of a module in one run, where llc aborts at the first. A target that
 * both accept is reported at the claim's own floor, if it works there too.
 */
async function challenge(
  prover: Prover,
  probe: Probe,
  elsewhere: readonly PtxFunction[],
  newest: Support,
  floor: string,
): Promise<FileTrial> {
  const attempt = async (on: Support): Promise<FileTrial> => {
    const checked = await tryPtx(prover, elsewhere, on, true);
    return passed(checked) ? tryProbe(prover, probe, on) : checked;
  };
  const atNewest = await attempt(newest);
  const [oldest = newest] = usable([{ target: newest.target, ptx: floor }]);
  if (!passed(atNewest) || oldest.ptx === newest.ptx) return atNewest;
  const atOldest = await attempt(oldest);
  return passed(atOldest) ? atOldest : atNewest;
}
