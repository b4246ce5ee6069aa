import type { Problem } from "../../../core/finding.js";
import { gateReport } from "../../../core/report.js";
import { plural } from "../../../core/text.js";
import type { Checkout } from "../../../engine/outputs/project.js";
import { judge } from "../../../engine/policy/judge.js";
import { refuseExcused } from "../../catalog/shards.js";
import { evidenceProblems } from "../../proofs/evidence.js";
import { measureClaims } from "../../proofs/measure-claims.js";
import { proveSelection } from "../../proofs/prove-selection.js";
import { type Selection, select, selectedEntries } from "../../proofs/selection.js";
import { describeTools, openProver, toolNotes } from "../../proofs/tools.js";
import { readPins } from "../../toolchain/pins.js";
import type { ProbeReport, ProbeRequest } from "../probing.js";

/** Proves that entries become the PTX that their shards state. */
export async function probeShards(checkout: Checkout, options: ProbeRequest): Promise<ProbeReport> {
  const { tree, policy } = checkout;
  const selection = await select(checkout, options);
  refuseExcused(selection, policy);
  const entries = selectedEntries(selection);
  const checked = { entries: entries.length };
  if (options.recorded) {
    const problems = [...selection.problems, ...(await unprovenByEvidence(checkout, selection))];
    const summary = `${plural(entries.length, "probe")} held against recorded evidence; llc did not run`;
    return gateReport("probe", summary, {
      checked,
      findings: judge(problems, policy),
      notes: ["llc did not run: the probes were only held against their recorded evidence"],
    });
  }

  const pins = await readPins(tree, policy.catalog.directory);
  const prover = await openProver(options, pins);
  if (options.measure) {
    const { claims, problems } = await measureClaims(prover, entries);
    const findings = judge([...selection.problems, ...problems], policy);
    const summary = `measured ${plural(entries.length, "entry")} with ${describeTools(prover)}`;
    return { ...gateReport("probe", summary, { checked, findings, notes: toolNotes(prover, pins) }), claims };
  }
  const { record, onProgress, skipTerminal, intrinsic } = options;
  const exclusions = options.perTarget && !skipTerminal && intrinsic === undefined;
  const perTarget = options.perTarget || record;
  return proveSelection(checkout, selection, { prover, pins, perTarget, record, exclusions, onProgress });
}

async function unprovenByEvidence({ tree, policy }: Checkout, { families, overlay }: Selection): Promise<Problem[]> {
  const { pins } = overlay;
  // Without pins no shard was read, and the selection says why.
  if (!pins) return [];
  const problems = families.map((family) => evidenceProblems(tree, policy.catalog.directory, family, pins));
  return (await Promise.all(problems)).flat();
}
