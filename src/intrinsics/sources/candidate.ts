import { CannotCheck } from "../../core/errors.js";
import type { Problem } from "../../core/finding.js";
import { targetNamed } from "../catalog/names.js";
import { describeTools, openProver } from "../proofs/tools.js";
import { BASE_TABLE, findPtxVersion, type Support } from "../ptx/targets.js";
import type { Pins } from "../toolchain/pins.js";
import { type AnyTrial, type Prover, passed } from "../toolchain/prover.js";
import type { CandidateRequest } from "./probing.js";

/** The tools and the target that `probe --candidate` is to try, and the summary of its report. */
export async function openCandidate(
  request: CandidateRequest,
  pins: Pins,
): Promise<{ prover: Prover; on: Support; summary: string }> {
  const { intrinsic, gpuTarget, ptxFeature } = request;
  const { targetTable: table = BASE_TABLE } = pins;
  const target = targetNamed(gpuTarget, table);
  const ptx = ptxFeature === undefined ? undefined : findPtxVersion(ptxFeature, table);
  if (ptxFeature !== undefined && !ptx) {
    throw new CannotCheck({
      message: `"${ptxFeature}" is no PTX version that llc can emit`,
      help: `use one of: ${table.ptxVersions.join(" ")}`,
    });
  }
  const prover = await openProver(request, pins);
  const on = { target, ptx: ptx ?? (await prover.newestPtx()) };
  const tools = `${describeTools(prover)}${prover.ptxas ? "" : "; ptxas did not run"}`;
  return { prover, on, summary: `${intrinsic} on ${target} with PTX ${on.ptx}, by ${tools}` };
}

/** The problem of a trial, unless it passed. The user chose the target, so a refusal is no fault of the entry. */
export function candidateProblem(trial: AnyTrial, describe: () => Problem): Problem[] {
  if (passed(trial)) return [];
  return [
    { ...describe(), ...(trial.failure?.kind === "refused" && { help: "try a later --gpu-target or --ptx-feature" }) },
  ];
}
