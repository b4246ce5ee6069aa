import { gateReport, type Report } from "../../../../core/report.js";
import type { Checkout } from "../../../../engine/outputs/project.js";
import { judge } from "../../../../engine/policy/judge.js";
import type { Generator } from "../../../../engine/policy/policy.js";
import { probeSummary, tally } from "../../../proofs/tally.js";
import { openProver, toolNotes } from "../../../proofs/tools.js";
import { passed } from "../../../toolchain/prover.js";
import { candidateProblem, openCandidate } from "../../candidate.js";
import type { CandidateReport, CandidateRequest, ProbeRequest } from "../../probing.js";
import { openCatalogJson } from "../catalog-json.js";
import { readPins } from "../pins.js";
import { changedInputs } from "../stamps.js";
import { compareAttributes } from "./attributes.js";
import { draftProbeNamed } from "./draft.js";
import { entryProblem, trialProblem } from "./findings.js";
import { isGenerated, type Probe, selectProbes } from "./probes.js";
import { type Proof, prove } from "./prove.js";
import { emittedIn, tryProbe } from "./trial.js";

/** Runs their probe files through our tools. It writes nothing. */
export async function probeFiles({ tree, policy }: Checkout, request: ProbeRequest): Promise<Report> {
  const { perTarget = false, onProgress } = request;
  const pins = await readPins(tree, policy);
  const [prover, { document, notes }] = await Promise.all([openProver(request, pins), openCatalogJson(tree, policy)]);
  const probes = await selectProbes(tree, document, request);
  let done = 0;
  const byEntry = await Promise.all(
    probes.map((probe) => prove(prover, probe, perTarget).finally(() => onProgress?.(++done, probes.length))),
  );

  const proofs = byEntry.flat();
  const { counts, notes: untested } = tally(prover, proofs);
  const sound = probes.filter((_, n) => byEntry[n]?.some((proof) => proof.claimed.some(passed)));
  const attributes = await compareAttributes(prover, sound, pins);
  const problems = [...byEntry.flatMap((own) => entryProblem(own) ?? []), ...attributes.problems];
  const llcAlone =
    perTarget && !prover.ptxas ? ["llc accepts inline PTX on any target: only ptxas tests a claim on that"] : [];
  return gateReport("probe", probeSummary(probes.length, prover, counts), {
    checked: { entries: probes.length, ...counts, declarations: attributes.compared.size },
    findings: judge(problems, policy),
    notes: [
      ...notes,
      ...toolNotes(prover, pins),
      ...attributes.notes,
      ...untested,
      ...unselectableNotes(proofs),
      ...llcAlone,
    ],
  });
}

function unselectableNotes(proofs: readonly Proof[]): string[] {
  return proofs
    .filter(({ claimed }) => claimed.length === 0)
    .map(({ probe, selectors }) => `untested: ${probe.id} with ${selectors}, since its probe cannot select that`);
}

/** Tries an entry's probe on one target, whatever the entry claims. It need not have been generated. */
export async function probeFileOn(
  checkout: Checkout,
  generator: Generator,
  request: CandidateRequest,
): Promise<CandidateReport> {
  const { tree, policy } = checkout;
  const { intrinsic } = request;
  const { document, notes } = await openCatalogJson(tree, policy);
  const pins = await readPins(tree, policy);
  const { prover, on, summary } = await openCandidate(request, pins);
  const mayBeDraft = !isGenerated(document, intrinsic) && (await changedInputs(tree, policy, document)).length > 0;
  const probes: Probe[] = mayBeDraft
    ? [await draftProbeNamed({ ...checkout, generator, prover }, intrinsic, on)]
    : await selectProbes(tree, document, { intrinsic });
  const results = await Promise.all(probes.map(async (probe) => ({ probe, trial: await tryProbe(prover, probe, on) })));
  const problems = results.flatMap(({ probe, trial }) => candidateProblem(trial, () => trialProblem(probe, trial)));
  const sound = results.filter(({ trial }) => passed(trial)).map(({ probe }) => probe);
  const attributes = await compareAttributes(prover, sound, pins);
  return {
    ...gateReport("probe", summary, {
      checked: { entries: probes.length },
      findings: judge([...problems, ...attributes.problems], policy),
      notes: [...(mayBeDraft ? [] : notes), ...toolNotes(prover, pins), ...attributes.notes],
    }),
    lowered: results.flatMap(({ probe, trial }) => (trial.lowered ? { id: probe.id, emitted: emittedIn(trial) } : [])),
  };
}
