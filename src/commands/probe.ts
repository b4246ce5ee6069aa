import { CannotCheck } from "../core/errors.js";
import { gateReport, type Report, runCheck } from "../core/report.js";
import { plural } from "../core/text.js";
import { judge } from "../engine/policy/judge.js";
import { refuseExcused } from "../intrinsics/catalog/shards.js";
import { evidenceProblems } from "../intrinsics/proofs/evidence.js";
import { type MeasuredClaim, measureClaims } from "../intrinsics/proofs/measure-claims.js";
import type { ProveOptions } from "../intrinsics/proofs/prove-entries.js";
import { proveSelection } from "../intrinsics/proofs/prove-selection.js";
import { type SelectionOptions, select } from "../intrinsics/proofs/selection.js";
import { describeTools, openProver, type ToolOptions, toolNotes } from "../intrinsics/proofs/tools.js";
import { readPins } from "../intrinsics/toolchain/pins.js";
import { openShards } from "../project/catalog.js";
import type { OpenProject, ProjectOptions } from "../project/open.js";

export interface ProbeOptions extends ProjectOptions, SelectionOptions, ToolOptions, ProveOptions {
  /** Write the evidence of the entries that pass. */
  record?: boolean;
  /** Run no tool: hold each probe against its evidence. */
  recorded?: boolean;
  /** Find the targets that the tools accept, whatever the shards claim. */
  measure?: boolean;
  /** Prove the generated bindings instead: `all`, or any of `llvm`, `clang`, `nvcc` and `rust`, separated by commas. */
  route?: string;
}

export interface ProbeReport extends Report {
  /** The evidence files that changed. */
  written?: string[];
  claims?: MeasuredClaim[];
}

/** Proves that entries become the PTX that their shards state. With no `intrinsic` or `family`, it takes them all. */
export function probe(project: OpenProject, options: ProbeOptions = {}): Promise<ProbeReport> {
  return runCheck("probe", async (): Promise<ProbeReport> => {
    refuseContradictions(options);
    const { route } = options;
    if (route !== undefined) return (await import("./probe-routes.js")).probeRoutes(project, { ...options, route });
    const { root, tree, policy, source } = await project.checkout();
    const needsShards = options.intrinsic || options.family || options.record || options.measure || options.perTarget;
    if (source.probe && !needsShards) return source.probe(root, options.recorded);
    const checkout = await openShards(project, "probe");
    const selection = await select(checkout, options);
    refuseExcused(selection, policy);
    const entries = selection.families.flatMap((family) => family.entries);
    const checked = { entries: entries.length };
    if (options.recorded) {
      const problems = [
        ...selection.problems,
        ...(await evidenceProblems(tree, policy.catalog.directory, selection.families)),
      ];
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
    const { perTarget, record, onProgress, skipTerminal, intrinsic } = options;
    const exclusions = perTarget && !skipTerminal && intrinsic === undefined;
    return proveSelection(checkout, selection, { prover, pins, perTarget, record, exclusions, onProgress });
  });
}

function refuseContradictions(options: ProbeOptions): void {
  const pairs = [
    ["all", "intrinsic"],
    ["all", "family"],
    ["recorded", "record"],
    ["recorded", "perTarget"],
    ["recorded", "measure"],
    ["measure", "record"],
    ["measure", "skipTerminal"],
    ["route", "recorded"],
    ["route", "perTarget"],
    ["route", "measure"],
  ] as const;
  const flags = pairs
    .find((pair) => pair.every((name) => options[name]))
    ?.map((name) => `--${name.replace(/[A-Z]/, "-$&").toLowerCase()}`);
  if (flags)
    throw new CannotCheck({ message: `${flags.join(" and ")} cannot be used together`, help: "leave one out" });
}
