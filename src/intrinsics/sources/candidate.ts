import { CannotCheck } from "../../core/errors.js";
import { targetNamed } from "../catalog/names.js";
import { describeTools } from "../proofs/tools.js";
import { BASE_TABLE, findPtxVersion, type Support } from "../ptx/targets.js";
import type { Prover } from "../toolchain/prover.js";
import type { CandidateRequest } from "./probing.js";

export function candidateTarget(
  { gpuTarget, ptxFeature }: CandidateRequest,
  table = BASE_TABLE,
): Pick<Support, "target"> & Partial<Support> {
  const target = targetNamed(gpuTarget, table);
  const ptx = ptxFeature === undefined ? undefined : findPtxVersion(ptxFeature, table);
  if (ptxFeature !== undefined && !ptx) {
    throw new CannotCheck({
      message: `"${ptxFeature}" is no PTX version that llc can emit`,
      help: `use one of: ${table.ptxVersions.join(" ")}`,
    });
  }
  return { target, ptx };
}

export function candidateSummary({ intrinsic }: CandidateRequest, on: Support, prover: Prover): string {
  const tools = `${describeTools(prover)}${prover.ptxas ? "" : "; ptxas did not run"}`;
  return `${intrinsic} on ${on.target} with PTX ${on.ptx}, by ${tools}`;
}
