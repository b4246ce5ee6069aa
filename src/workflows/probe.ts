import { evidenceProblems } from "../catalog/evidence.js";
import { type Pins, readPins } from "../catalog/lock.js";
import { applyChanges } from "../core/apply.js";
import { CannotCheck } from "../core/errors.js";
import { withLock } from "../core/lock.js";
import { gateReport, type Report, runGate, unverified } from "../core/report.js";
import { plural } from "../core/text.js";
import { judge } from "../policy/engine.js";
import { openProject, type Project, type ProjectOptions } from "./project.js";
import { confirmExclusion } from "./proofs/exclusions.js";
import { type MeasuredClaim, measureClaims } from "./proofs/measure-claims.js";
import { type Proven, type ProveOptions, proveEntries } from "./proofs/prove-entries.js";
import { planEvidence } from "./proofs/record.js";
import { type Selection, type SelectionOptions, select } from "./proofs/selection.js";
import { describeTools, openProver, type ToolOptions, toolNotes } from "./proofs/tools.js";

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
export function probe(options: ProbeOptions = {}): Promise<ProbeReport> {
  return runGate("probe", async (): Promise<ProbeReport> => {
    refuseContradictions(options);
    const { route } = options;
    if (route !== undefined) return (await import("./probe-routes.js")).probeRoutes({ ...options, route });
    const project = await openProject(options);
    const { tree, policy } = project;
    const selection = await select(project, options);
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
    const notes = toolNotes(prover, pins);
    const subject = `${plural(entries.length, "entry")} with ${describeTools(prover)}`;
    if (options.measure) {
      const { claims, problems } = await measureClaims(prover, entries);
      const findings = judge([...selection.problems, ...problems], policy);
      return { ...gateReport("probe", `measured ${subject}`, { checked, findings, notes }), claims };
    }

    const confirms = options.perTarget && prover.ptxas && options.intrinsic === undefined;
    const exclusions = confirms
      ? selection.overlay.excluded.filter(({ family }) => selection.families.some(({ name }) => name === family))
      : [];
    const [proven, unconfirmed] = await Promise.all([
      proveEntries(prover, entries, pins, options),
      Promise.all(exclusions.map((exclusion) => confirmExclusion(prover, selection.overlay, exclusion))),
    ]);
    const findings = judge(
      [...selection.problems, ...proven.problems, ...unconfirmed.flatMap((problem) => problem ?? [])],
      policy,
    );
    const written =
      options.record && prover.llc.tool.pinned ? await writeEvidence(project, selection, proven, pins) : undefined;
    if (options.record && !written) {
      const message = `nothing was recorded, because llc ${prover.llc.tool.version} is not the pinned ${pins.llvm}`;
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
    const report = gateReport("probe", `${subject}: ${results.filter(Boolean).join(", ")}`, {
      checked: { ...checked, ...proven.counts, ...(confirms && { exclusions: exclusions.length }) },
      findings,
      notes: [...notes, ...proven.notes],
    });
    return { ...report, ...(written && { written }) };
  });
}

function writeEvidence(
  { root, tree, policy }: Project,
  { overlay, families, problems }: Selection,
  { records }: Proven,
  pins: Pins,
): Promise<string[]> {
  const settings = { directory: policy.catalog.directory, pins, prune: problems.length === 0 };
  const probed = overlay.families.filter(({ name }) => families.some((family) => family.name === name));
  return withLock(root, async () => {
    const planned = await Promise.all(probed.map((family) => planEvidence(tree, settings, family, records)));
    const changes = new Map(planned.filter((change) => change !== undefined));
    await applyChanges(root, changes);
    return [...changes.keys()];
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
