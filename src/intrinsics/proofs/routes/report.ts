import type { Finding, Problem } from "../../../core/finding.js";
import { gateReport, type Report } from "../../../core/report.js";
import { plural } from "../../../core/text.js";
import { judge } from "../../../engine/policy/judge.js";
import type { Policy } from "../../../engine/policy/policy.js";
import { placeOf } from "../../catalog/place.js";
import { type RouteStage, routeOf, STAGE_TITLES } from "../../catalog/routes.js";
import { type Provable, type Selection, selectedEntries } from "../selection.js";
import type { RouteEvidence, RouteProof, RouteResult, StageRun } from "./evidence.js";

interface Setting {
  selection: Selection;
  /** As it was before this run. */
  evidence: RouteEvidence;
  policy: Policy;
  /** A new refusal is then about to be accepted, and is only a warning. A mismatch is never accepted. */
  recording: boolean;
  notes: readonly string[];
}

export function stageReport({ stage, tools, proofs }: StageRun, setting: Setting): Report {
  const { selection, evidence, policy, recording } = setting;
  const entries = selectedEntries(selection);
  const results = entries.flatMap((entry) => {
    const proof = proofs.get(entry.id);
    return proof ? { entry, proof, recorded: evidence.resultOf(entry, stage) } : [];
  });
  const problems = results.flatMap(({ entry, proof, recorded }) => routeProblem(entry, stage, proof, recorded) ?? []);
  const findings = judge(problems, policy).map(
    (finding): Finding =>
      recording && finding.rule === "probe/rejected" ? { ...finding, severity: "warning" } : finding,
  );

  const passed = results.filter(({ proof }) => !proof.refusal);
  const [refused, omitted] = [results.length - passed.length, entries.length - results.length];
  const assembled = "ptxas" in tools;
  const counts = [
    `${plural(passed.length, "entry")} ${assembled ? "compiled and assembled" : "compiled; ptxas did not run"}`,
    ...(refused > 0 ? [plural(refused, "refused", "refused")] : []),
    ...(omitted > 0 ? [plural(omitted, "omitted", "omitted")] : []),
  ];
  const versions = Object.entries(tools).map((pair) => pair.join(" "));
  const unrecorded = assembled && !recording ? passed.filter(({ recorded }) => recorded.status !== "passed").length : 0;
  return gateReport(`route ${stage}`, `${STAGE_TITLES[stage]}: ${counts.join(", ")} (${versions.join(", ")})`, {
    checked: { entries: entries.length, [`${stage}_passed`]: passed.length, [`${stage}_refused`]: refused },
    findings: [...judge(selection.problems, policy), ...findings],
    notes: [
      ...setting.notes,
      ...(unrecorded > 0 ? [`${stage}: the evidence lacks ${plural(unrecorded, "pass", "passes")}; add --record`] : []),
    ],
  });
}

/**
 * A refusal is a problem until the evidence holds it: `coverage` and the manual then tell the entry's users. A mismatch
 * always is one, since that binding compiles, and to the wrong code.
 */
function routeProblem(
  entry: Provable,
  stage: RouteStage,
  { target, refusal }: RouteProof,
  recorded: RouteResult,
): Problem | undefined {
  const mismatch = refusal?.kind === "mismatch";
  if (!refusal || (!mismatch && recorded.status === "refused" && recorded.refusal?.kind === refusal.kind))
    return undefined;
  const { id, ptx } = entry;
  const accepting = `; to accept the refusal, run: intrinsic-ledger probe --intrinsic ${id} --route ${stage} --record`;
  const outcome = mismatch ? `gives other PTX than \`${ptx.join("; ")}\`` : `is refused by ${refusal.tool}`;
  return {
    rule: mismatch ? "probe/mismatch" : "probe/rejected",
    ...placeOf(entry),
    message: `${id}, through the ${STAGE_TITLES[stage]} for ${target}, ${outcome}`,
    excerpt: refusal.words,
    help: `correct its \`ptx\` or \`asm\`, or set \`omit.${routeOf(stage)}\`${mismatch ? "" : accepting}`,
  };
}
