import { gateReport, type Report, unverified } from "../../core/report.js";
import { plural } from "../../core/text.js";
import type { Checkout } from "../../engine/outputs/project.js";
import { judge } from "../../engine/policy/judge.js";
import type { Pins } from "../toolchain/pins.js";
import type { Prover } from "../toolchain/prover.js";
import { confirmExclusion } from "./exclusions.js";
import { INSTALL_TOOLS } from "./findings.js";
import { type ProveOptions, proveEntries } from "./prove-entries.js";
import { recordsOf, writeEvidence } from "./record.js";
import { type Selection, selectedEntries } from "./selection.js";
import { probeSummary } from "./tally.js";
import { toolNotes } from "./tools.js";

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
  const { prover, pins } = run;
  const { overlay, families } = selection;
  const entries = selectedEntries(selection);
  const exclusions = overlay.excluded.filter(
    ({ family }) => run.exclusions && families.some(({ name }) => name === family),
  );
  const [proven, unconfirmed] = await Promise.all([
    proveEntries(prover, entries, run),
    Promise.all(exclusions.map((exclusion) => confirmExclusion(prover, overlay, exclusion))),
  ]);
  const problems = [...selection.problems, ...proven.problems, ...unconfirmed.flatMap((problem) => problem ?? [])];
  const findings = judge(problems, checkout.policy);
  const summary = [probeSummary(entries.length, prover, proven.counts)];
  if (exclusions.length > 0) summary.push(`${plural(exclusions.length, "exclusion")} tried`);

  const { pinned, version } = prover.llc.tool;
  let written: string[] | undefined;
  if (run.record && pinned) {
    written = await writeEvidence(checkout, selection, recordsOf(proven.proofs, prover, pins), pins);
    summary.push(`${plural(written.length, "evidence file")} changed`);
  } else if (run.record) {
    const message = `nothing was recorded, because llc ${version} is not the pinned ${pins.llvm}`;
    findings.push(unverified({ message, help: INSTALL_TOOLS }));
  }

  const checked = {
    entries: entries.length,
    ...proven.counts,
    ...(run.exclusions && { exclusions: exclusions.length }),
  };
  const notes = [...toolNotes(prover, pins), ...proven.notes];
  return { ...gateReport("probe", summary.join(", "), { checked, findings, notes }), ...(written && { written }) };
}
