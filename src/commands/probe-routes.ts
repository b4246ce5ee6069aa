import { CannotCheck } from "../core/errors.js";
import { combineReports, type Report, runGate } from "../core/report.js";
import { plural } from "../core/text.js";
import { omission, ROUTE_STAGES, type RouteStage, routeOf } from "../intrinsics/catalog/routes.js";
import { refuseExcused } from "../intrinsics/catalog/shards.js";
import { readRouteEvidence, type StageRun } from "../intrinsics/proofs/routes/evidence.js";
import { RouteProver } from "../intrinsics/proofs/routes/prover.js";
import { writeRouteEvidence } from "../intrinsics/proofs/routes/record.js";
import { stageReport } from "../intrinsics/proofs/routes/report.js";
import { STAGES } from "../intrinsics/proofs/routes/stages.js";
import { type SelectionOptions, select, selectedEntries } from "../intrinsics/proofs/selection.js";
import { openPtxas, type ToolOptions } from "../intrinsics/proofs/tools.js";
import type { Tool } from "../intrinsics/toolchain/find.js";
import { readPins } from "../intrinsics/toolchain/pins.js";
import { openShards } from "../project/catalog.js";
import type { OpenProject, ProjectOptions } from "../project/open.js";
import { routesNamed } from "./route-flag.js";

export interface RouteOptions extends ProjectOptions, SelectionOptions, ToolOptions {
  /** `all`, or any of `llvm`, `clang`, `nvcc`, `nvrtc` and `rust`, separated by commas. */
  route: string;
  /** Write the results as evidence, refusals too. */
  record?: boolean;
  onProgress?(done: number, total?: number): void;
}

/** Proves that entries compile to their instructions through the generated bindings. Each stage is a gate of its own. */
export function probeRoutes(project: OpenProject, options: RouteOptions): Promise<Report & { written?: string[] }> {
  return runGate("routes", async () => {
    const stages = stagesOf(options);
    const checkout = await openShards(project, "probe --route");
    const { tree, policy } = checkout;
    const selection = await select(checkout, options);
    refuseExcused(selection, policy);
    const entries = selectedEntries(selection);
    const evidence = await readRouteEvidence(tree, policy.catalog.directory, selection.families);
    const pins = await readPins(tree, policy.catalog.directory);
    const ptxas = await openPtxas(options, pins);

    const runs: StageRun[] = [];
    let done = 0;
    const proveStage = async (stage: RouteStage): Promise<Report> => {
      const compiler = await STAGES[stage].open({ pins, path: options.llc });
      const tools = [...compiler.tools, ...(ptxas ? [ptxas.tool] : [])];
      const notes = unpinnedNotes(tools, options);
      const prover = new RouteProver(STAGES[stage], compiler, ptxas);
      const offered = entries.filter((entry) => omission(entry, routeOf(stage)) === undefined);
      const proofs = await Promise.all(
        offered.map(async (entry) => {
          const proof = await prover.prove(entry);
          options.onProgress?.(++done, entries.length * stages.length);
          return [entry.id, proof] as const;
        }),
      );
      const run = {
        stage,
        tools: Object.fromEntries(tools.map((tool) => [tool.name, tool.version])),
        proofs: new Map(proofs),
      };
      runs.push(run);
      return stageReport(run, { selection, evidence, policy, recording: options.record === true, notes });
    };
    const report = combineReports(
      await Promise.all(stages.map((stage) => runGate(`route ${stage}`, () => proveStage(stage)))),
    );
    // A shard with a fault gives only some of its entries, and the results of the others would be lost.
    if (!options.record || selection.problems.length > 0) return report;
    const written = await writeRouteEvidence(checkout, selection, runs);
    return { ...report, written, notes: [...report.notes, `${plural(written.length, "evidence file")} changed`] };
  });
}

function stagesOf({ route, record, skipTerminal }: RouteOptions): RouteStage[] {
  if (record && skipTerminal) {
    throw new CannotCheck({ message: "a route's evidence needs ptxas", help: "leave out --skip-terminal or --record" });
  }
  return routesNamed(route, ROUTE_STAGES);
}

function unpinnedNotes(tools: readonly Tool[], { record }: RouteOptions): string[] {
  const facts = tools
    .filter(({ pinned }) => !pinned)
    .map(({ name, version }) => `${name} ${version} is not the pinned version`);
  if (!record || facts.length === 0) return facts.map((fact) => `${fact}: this run only compares, and is no evidence`);
  throw new CannotCheck({
    message: `nothing was recorded: ${facts[0]}`,
    help: "run: intrinsic-ledger toolchain status",
  });
}
