import { gateReport } from "../../../core/report.js";
import type { Checkout } from "../../../engine/outputs/project.js";
import { judge } from "../../../engine/policy/judge.js";
import { placeOf } from "../../catalog/place.js";
import { refuseExcused } from "../../catalog/shards.js";
import { explore } from "../../proofs/explore.js";
import { trialProblem } from "../../proofs/findings.js";
import { operationNamed } from "../../proofs/llvm-name.js";
import { type Provable, select } from "../../proofs/selection.js";
import { toolNotes } from "../../proofs/tools.js";
import { emittedTemplates } from "../../ptx/match.js";
import type { Operation } from "../../ptx/operation.js";
import { readPins } from "../../toolchain/pins.js";
import { candidateProblem, openCandidate } from "../candidate.js";
import type { CandidateReport, CandidateRequest } from "../probing.js";

/** An LLVM name that no shard has is tried from its record alone. */
export async function probeShardCandidate(checkout: Checkout, options: CandidateRequest): Promise<CandidateReport> {
  const pins = await readPins(checkout.tree, checkout.policy.catalog.directory);
  const { intrinsic } = options;
  const isLlvmName = intrinsic.startsWith("llvm.");
  const { overlay, families, problems } = await select(checkout, isLlvmName ? {} : { intrinsic });
  const entries = families
    .flatMap((family) => family.entries)
    .filter(({ llvm }) => !isLlvmName || llvm?.symbol === intrinsic || llvm?.name === intrinsic);
  const uncatalogued = entries.length === 0 && isLlvmName && overlay.pins !== undefined;
  const operations: Operation[] = uncatalogued ? [operationNamed(overlay.imported, intrinsic)] : entries;
  if (operations.length === 0) refuseExcused({ problems }, checkout.policy);

  const { prover, on, summary } = await openCandidate(options, pins);
  const results = await Promise.all(
    operations.map(async (operation) =>
      uncatalogued ? explore(prover, operation, on) : { operation, trial: await prover.trial(operation, on) },
    ),
  );
  const failures = results.flatMap(({ operation, trial }) =>
    candidateProblem(trial, () => ({
      ...trialProblem(operation, trial),
      ...(!uncatalogued && placeOf(operation as Provable)),
    })),
  );
  const findings = judge([...(operations.length === 0 ? problems : []), ...failures], checkout.policy);
  return {
    ...gateReport("probe", summary, {
      checked: { entries: operations.length },
      findings,
      notes: toolNotes(prover, pins),
    }),
    lowered: results.flatMap(({ operation, trial: { lowered } }) =>
      lowered ? [{ id: operation.id, emitted: lowered.emitted, ptx: emittedTemplates(operation, lowered.fn) }] : [],
    ),
  };
}
