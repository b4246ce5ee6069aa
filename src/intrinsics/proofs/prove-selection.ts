import type { Problem } from "../../core/finding.js";
import { gateReport, type Report, unverified } from "../../core/report.js";
import { plural } from "../../core/text.js";
import type { Checkout } from "../../engine/outputs/project.js";
import { judge } from "../../engine/policy/judge.js";
import { placeOf } from "../catalog/place.js";
import type { Pins } from "../toolchain/pins.js";
import type { Prover } from "../toolchain/prover.js";
import { confirmExclusion } from "./exclusions.js";
import { INSTALL_TOOLS, isOffClaim, proofProblem, valuesProblem } from "./findings.js";
import { withAcceptedValues } from "./immediates.js";
import { measure } from "./measure.js";
import { type Proof, prove } from "./prove.js";
import { recordsOf, writeEvidence } from "./record.js";
import { type Provable, type Selection, selectedEntries } from "./selection.js";
import { probeSummary, tally } from "./tally.js";
import { toolNotes } from "./tools.js";

export interface ProveOptions {
  perTarget?: boolean;
  onProgress?(done: number, total?: number): void;
}

export interface ProofRun extends ProveOptions {
  prover: Prover;
  pins: Pins;
  record?: boolean;
  /** Also hold the selected families' exclusions against the tools. */
  exclusions?: boolean;
}

/** Runs the tools on the selected entries, records if asked to, and reports. */
export async function proveSelection(
  checkout: Checkout,
  selection: Selection,
  run: ProofRun,
): Promise<Report & { written?: string[] }> {
  const { prover, pins, perTarget = false, onProgress } = run;
  const { overlay, families } = selection;
  const entries = selectedEntries(selection);
  const exclusions = overlay.excluded.filter(
    ({ family }) => run.exclusions && families.some(({ name }) => name === family),
  );
  let done = 0;
  const proveOne = async (entry: Provable): Promise<[Provable, Proof]> => {
    const proof = await prove(prover, entry, perTarget);
    onProgress?.(++done, entries.length);
    return [entry, proof];
  };
  const [proofs, unconfirmed] = await Promise.all([
    Promise.all(entries.map(proveOne)).then((pairs) => new Map(pairs)),
    Promise.all(exclusions.map((exclusion) => confirmExclusion(prover, overlay, exclusion))),
  ]);
  const unproven = await problemsOf(prover, proofs, perTarget);
  const findings = judge(
    [...selection.problems, ...unproven, ...unconfirmed.flatMap((one) => one ?? [])],
    checkout.policy,
  );
  const { counts, notes: untested } = tally(prover, [...proofs.values()]);
  const summary = [probeSummary(entries.length, prover, counts)];
  if (exclusions.length > 0) summary.push(`${plural(exclusions.length, "exclusion")} tried`);

  const { pinned, version } = prover.llc.tool;
  let written: string[] | undefined;
  if (run.record && pinned) {
    written = await writeEvidence(checkout, selection, recordsOf(proofs, prover, pins), pins);
    summary.push(`${plural(written.length, "evidence file")} changed`);
  } else if (run.record) {
    const message = `nothing was recorded, because llc ${version} is not the pinned ${pins.llvm}`;
    findings.push(unverified({ message, help: INSTALL_TOOLS }));
  }

  const checked = { entries: entries.length, ...counts, ...(run.exclusions && { exclusions: exclusions.length }) };
  const notes = [...toolNotes(prover, pins), ...untested];
  if (perTarget && !prover.ptxas) notes.push("no target outside the claims was tried, because that needs ptxas");
  return { ...gateReport("probe", summary.join(", "), { checked, findings, notes }), ...(written && { written }) };
}

/** Where a claim is wrong, the tools run again, so that the help can say what they accept. */
async function problemsOf(
  prover: Prover,
  proofs: ReadonlyMap<Provable, Proof>,
  perTarget: boolean,
): Promise<Problem[]> {
  const offClaim = [...proofs].filter(([, proof]) => isOffClaim(proof)).map(([entry]) => entry);
  const measured = await measure(prover, perTarget && prover.ptxas ? offClaim : []);
  const problems: Problem[] = [];
  for (const [entry, proof] of proofs) {
    const { badValues } = proof;
    const problem = badValues
      ? valuesProblem(entry, badValues, await withAcceptedValues(prover, entry, badValues.trial.on))
      : proofProblem(entry, proof, measured.get(entry));
    if (problem) problems.push({ ...problem, ...placeOf(entry) });
  }
  return problems;
}
