import { CannotCheck } from "../core/errors.js";
import { gateReport, type Report, runGate } from "../core/report.js";
import { judge } from "../engine/policy/judge.js";
import { targetNamed } from "../intrinsics/catalog/names.js";
import { placeOf } from "../intrinsics/catalog/place.js";
import { refuseExcused } from "../intrinsics/catalog/shards.js";
import { explore } from "../intrinsics/proofs/explore.js";
import { trialProblem } from "../intrinsics/proofs/findings.js";
import { operationNamed } from "../intrinsics/proofs/llvm-name.js";
import { type Provable, select } from "../intrinsics/proofs/selection.js";
import { describeTools, openProver, type ToolOptions, toolNotes } from "../intrinsics/proofs/tools.js";
import { emittedTemplates } from "../intrinsics/ptx/match.js";
import type { Operation } from "../intrinsics/ptx/operation.js";
import { BASE_TABLE, findPtxVersion, type Support } from "../intrinsics/ptx/targets.js";
import { readPins } from "../intrinsics/toolchain/pins.js";
import { passed } from "../intrinsics/toolchain/prover.js";
import { openShards } from "../project/catalog.js";
import type { OpenProject, ProjectOptions } from "../project/open.js";

export interface CandidateOptions extends ProjectOptions, ToolOptions {
  /** A catalog ID, an ABI ID, or an LLVM name with or without its overload suffixes. */
  intrinsic: string;
  gpuTarget: string;
  /** Default: the newest version that the tools know. */
  ptxFeature?: string;
}

export interface CandidateReport extends Report {
  /** What llc gave for each probe that lowered: as it wrote it, and as a shard would. */
  lowered?: { id: string; emitted: string[]; ptx: string[] }[];
}

/** Tries one intrinsic on one target, whatever a shard claims. It never records. */
export function probeCandidate(project: OpenProject, options: CandidateOptions): Promise<CandidateReport> {
  return runGate("probe", async (): Promise<CandidateReport> => {
    const checkout = await openShards(project, "probe --candidate");
    const pins = await readPins(checkout.tree, checkout.policy.catalog.directory);
    const { target, ptx } = readTarget(options, pins.targetTable);
    const { intrinsic } = options;
    const isLlvmName = intrinsic.startsWith("llvm.");
    const { overlay, families, problems } = await select(checkout, isLlvmName ? {} : { intrinsic });
    const entries = families
      .flatMap((family) => family.entries)
      .filter(({ llvm }) => !isLlvmName || llvm?.symbol === intrinsic || llvm?.name === intrinsic);
    const uncatalogued = entries.length === 0 && isLlvmName && overlay.imported.records.size > 0;
    const operations: Operation[] = uncatalogued ? [operationNamed(overlay.imported, intrinsic)] : entries;
    if (operations.length === 0) refuseExcused({ problems }, checkout.policy);

    const prover = await openProver(options, pins);
    const on = { target, ptx: ptx ?? (await prover.newestPtx()) };
    const results = await Promise.all(
      operations.map(async (operation) =>
        uncatalogued ? explore(prover, operation, on) : { operation, trial: await prover.trial(operation, on) },
      ),
    );
    const failures = results
      .filter(({ trial }) => !passed(trial))
      .map(({ operation, trial }) => ({
        ...trialProblem(operation, trial),
        ...(trial.failure?.kind === "refused" && { help: "try a later --gpu-target or --ptx-feature" }),
        ...(!uncatalogued && placeOf(operation as Provable)),
      }));
    const summary = `${intrinsic} on ${on.target} with PTX ${on.ptx}, by ${describeTools(prover)}${prover.ptxas ? "" : "; ptxas did not run"}`;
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
  });
}

function readTarget(
  { gpuTarget, ptxFeature }: CandidateOptions,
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
