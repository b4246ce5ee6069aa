import { applyChanges } from "../../core/apply.js";
import { withLock } from "../../core/lock.js";
import { gateReport, type Report, unverified } from "../../core/report.js";
import { plural } from "../../core/text.js";
import type { Checkout } from "../../engine/outputs/project.js";
import { judge } from "../../engine/policy/judge.js";
import type { Pins } from "../toolchain/pins.js";
import type { Prover } from "../toolchain/prover.js";
import { confirmExclusion } from "./exclusions.js";
import { type Proven, type ProveOptions, proveEntries } from "./prove-entries.js";
import { planEvidence } from "./record.js";
import type { Selection } from "./selection.js";
import { describeTools, toolNotes } from "./tools.js";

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
  const entries = families.flatMap((family) => family.entries);
  const exclusions = overlay.excluded.filter(
    ({ family }) => run.exclusions && families.some(({ name }) => name === family),
  );
  const [proven, unconfirmed] = await Promise.all([
    proveEntries(prover, entries, pins, run),
    Promise.all(exclusions.map((exclusion) => confirmExclusion(prover, overlay, exclusion))),
  ]);
  const problems = [...selection.problems, ...proven.problems, ...unconfirmed.flatMap((problem) => problem ?? [])];
  const findings = judge(problems, checkout.policy);

  const { pinned, version } = prover.llc.tool;
  const written = run.record && pinned ? await writeEvidence(checkout, selection, proven.records, pins) : undefined;
  if (run.record && !pinned) {
    const message = `nothing was recorded, because llc ${version} is not the pinned ${pins.llvm}`;
    findings.push(unverified({ message, help: "run: intrinsic-ledger toolchain install" }));
  }

  const { lowered, assembled, refused, untested } = proven.counts;
  const results = [
    `${plural(lowered, "probe")} lowered`,
    prover.ptxas ? plural(assembled, "assembled", "assembled") : "ptxas did not run",
    refused > 0 && `${plural(refused, "refused", "refused")} outside the claims`,
    untested > 0 && plural(untested, "untested", "untested"),
    exclusions.length > 0 && `${plural(exclusions.length, "exclusion")} tried`,
    written && `${plural(written.length, "evidence file")} changed`,
  ];
  const summary = `${plural(entries.length, "entry")} with ${describeTools(prover)}: ${results.filter(Boolean).join(", ")}`;
  const checked = {
    entries: entries.length,
    ...proven.counts,
    ...(run.exclusions && { exclusions: exclusions.length }),
  };
  const notes = [...toolNotes(prover, pins), ...proven.notes];
  return { ...gateReport("probe", summary, { checked, findings, notes }), ...(written && { written }) };
}

/** Adds the records to the selected families' files, and resolves to the paths that changed. */
export function writeEvidence(
  { root, tree, policy }: Checkout,
  { overlay, families, problems }: Selection,
  records: Proven["records"],
  pins: Pins,
): Promise<string[]> {
  // An entry that a faulty shard fails to give has not been removed.
  const settings = { directory: policy.catalog.directory, pins, prune: problems.length === 0 };
  const probed = overlay.families.filter(({ name }) => families.some((family) => family.name === name));
  return withLock(root, async () => {
    const planned = await Promise.all(probed.map((family) => planEvidence(tree, settings, family, records)));
    const changes = new Map(planned.filter((change) => change !== undefined));
    await applyChanges(root, changes);
    return [...changes.keys()];
  });
}
