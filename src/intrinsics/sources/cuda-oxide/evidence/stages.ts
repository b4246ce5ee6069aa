// Takes one entry through a back end. A stage is written down here only after its tool has passed it.
import { readFileSync, realpathSync } from "node:fs";
import type { Problem } from "../../../../core/finding.js";
import { sha256 } from "../../../../core/hash.js";
import { byText } from "../../../../core/memo.js";
import { UNVERIFIED } from "../../../../core/report.js";
import { type PtxFunction, parsePtx } from "../../../ptx/parse.js";
import { TRIPLE } from "../../../ptx/probe-ir.js";
import { ptxFeature, type Support } from "../../../ptx/targets.js";
import type { Pins } from "../../../toolchain/pins.js";
import { type Prover, passed } from "../../../toolchain/prover.js";
import type { LibNvvm, Made, NvJitLink } from "../../../toolchain/routes/nvvm.js";
import { spellPattern } from "../format.js";
import { floorsOf, type Lowering, llcRoute, mechanismOf, type SpelledEntry } from "../overlay.js";
import { compareAttributes } from "../proofs/attributes.js";
import { trialProblem } from "../proofs/findings.js";
import { fits } from "../proofs/pattern.js";
import type { Probe } from "../proofs/probes.js";
import { statementsOf, tryOutput, tryProbe } from "../proofs/trial.js";
import type { Backend, EvidenceRecord, Stage } from "./files.js";
import { asInlinePtx, asKernels } from "./nvvm-ir.js";
import { factsOf, NO_TERMINAL, stageTargets, typedFacts } from "./records.js";

export interface Tools {
  prover: Prover;
  pins: Pins;
  /** The revision of LLVM that the lock names, which every file of llc's evidence must repeat. */
  revision: string;
  nvvm(): Promise<LibNvvm>;
  /** Absent, like the prover's ptxas, under `--skip-terminal`. */
  linker?(): Promise<NvJitLink>;
}

/** What one back end gave for one entry. */
export interface Proven {
  record: EvidenceRecord;
  backend: Backend;
  /** The name for a profile of this binary's own. */
  ownProfile: string;
}

/** Ends the work on one entry. */
export class Unproven extends Error {
  constructor(readonly problem: Problem) {
    super(problem.message);
  }
}

const hashOf = byText((path) => sha256(readFileSync(path)));

/** Also gives llc's PTX, from which libNVVM's probe may have to be made. */
export async function throughLlc(
  tools: Tools,
  entry: SpelledEntry,
  probe: Probe,
): Promise<Proven & { ptx: readonly PtxFunction[] }> {
  const { prover } = tools;
  const { path, version } = prover.llc.tool;
  const route = llcRoute(entry);
  const mechanism = mechanismOf(route);
  const floors = floorsOf(entry, route);
  const representation = "the probe that the generator writes";
  const stages: Stage[] = [];
  let ptx: readonly PtxFunction[] = [];
  for (const on of floors) {
    const trial = await tryProbe(prover, probe, on);
    if (!passed(trial)) throw new Unproven(trialProblem(probe, trial));
    ptx = trial.lowered?.functions ?? [];
    const detail = gave(`llc ${version}`, probe, probe.ir.text, prover);
    stages.push(succeeded("backend_codegen", mechanism, on, representation, detail));
    stages.push(...(await assembly(prover, mechanism, on, "llc")));
  }
  if (mechanism === "typed_nvvm") stages.unshift(await declaration(tools, probe, floors[0]));
  return {
    ptx,
    ownProfile: `llvm-${version}-${hashOf(path).slice(0, 8)}`,
    backend: {
      backend_kind: "llvm_nvptx",
      llvm_revision: tools.revision,
      backend_version: await prover.llc.versionLine(),
      backend_sha256: hashOf(path),
    },
    record: recordOf(entry, mechanism, floors[0], stages, prover),
  };
}

export async function throughNvvm(
  tools: Tools,
  entry: SpelledEntry,
  route: Lowering,
  probe: Probe,
  fromLlc: readonly PtxFunction[],
): Promise<Proven> {
  const { prover } = tools;
  const { mechanism } = route;
  const [nvvm, linker] = [await tools.nvvm(), await tools.linker?.()];
  const { text, representation } = nvvmProbe(entry, route, probe, fromLlc);
  const ir = asKernels(text, nvvm.irVersion);
  const stages: Stage[] = [];
  const reached: Support[] = [];
  let version = "";
  for (const { target } of floorsOf(entry, route)) {
    const must = (tool: string, { bytes, refusal }: Made): Buffer => {
      if (bytes) return bytes;
      const help = "correct the targets of the entry's lib_nvvm route";
      throw new Unproven({
        ...probe.place(),
        rule: "probe/rejected",
        message: `${probe.id}: ${tool} refuses it on ${target}`,
        excerpt: refusal,
        help,
      });
    };
    const output = must("libNVVM", await nvvm.compile(ir, target, "ptx")).toString();
    const module = parsePtx(output);
    const on = { target, ptx: module.version ?? "" };
    const trial = await tryOutput(prover, { ...probe, demands: [] }, [...module.functions.values()], on);
    if (!passed(trial)) throw new Unproven(trialProblem({ ...probe, id: `${probe.id}, through libNVVM` }, trial));

    version = /, V(\d+(?:\.\d+)+)/.exec(output)?.[1] ?? `for-ir-${nvvm.irVersion}`;
    reached.push(on);
    stages.push(
      succeeded("backend_codegen", mechanism, on, representation, gave(`libNVVM ${version}`, probe, ir, prover)),
    );
    stages.push(...(await assembly(prover, mechanism, on, "libNVVM")));
    if (!linker) continue;
    const cubin = must("nvJitLink", await linker.link(must("libNVVM", await nvvm.compile(ir, target, "lto")), target));
    const detail = `nvJitLink made a cubin of ${cubin.length} bytes, with SHA-256 ${sha256(cubin)}.`;
    stages.push({ ...succeeded("device_link", mechanism, on, "libNVVM's LTO IR", detail), ...madeBy(linker) });
  }
  if (mechanism === "typed_nvvm") stages.unshift(await declaration(tools, probe, reached[0] as Support));
  return {
    ownProfile: `libnvvm-${version}-${hashOf(nvvm.path).slice(0, 8)}`,
    backend: {
      backend_kind: "lib_nvvm",
      llvm_revision: `not-applicable-libnvvm-ir-${nvvm.irVersion}`,
      backend_version: `libNVVM ${version}`,
      backend_sha256: hashOf(nvvm.path),
      artifact_path: realpathSync(nvvm.path),
      nvvm_ir_version: nvvm.irVersion,
    },
    record: recordOf(entry, mechanism, reached[0] as Support, stages, prover),
  };
}

function nvvmProbe(
  entry: SpelledEntry,
  route: Lowering,
  probe: Probe,
  fromLlc: readonly PtxFunction[],
): { text: string; representation: string } {
  if (route.mechanism === mechanismOf(llcRoute(entry))) {
    return { text: probe.ir.text, representation: "the probe that the generator writes, called from a kernel" };
  }
  const statement = statementsOf(fromLlc).find((own) => fits(own, probe.expected));
  const text =
    route.mechanism === "inline_ptx" &&
    statement &&
    asInlinePtx(probe.id, statement, entry.fields.rust_result !== "()");
  if (text) return { text, representation: "the instruction that llc gave, as inline PTX in a kernel" };
  throw new Unproven({
    ...probe.place(),
    rule: UNVERIFIED,
    message: `${probe.id}: no probe for libNVVM can be made from the one for llc`,
    help: `write its record in the profile ${route.evidence_profile} by hand, then run the command again`,
  });
}

async function declaration({ prover, pins }: Tools, probe: Probe, on: Support): Promise<Stage> {
  const { compared, problems, notes } = await compareAttributes(prover, [probe], pins);
  if (problems[0]) throw new Unproven(problems[0]);
  if (!compared.has(probe)) {
    const message = `${probe.id}: ${notes[0] ?? "it has no imported declaration to compare"}`;
    throw new Unproven({
      ...probe.place(),
      rule: UNVERIFIED,
      message,
      help: "run: intrinsic-ledger toolchain install",
    });
  }
  const detail = `opt ${pins.llvm} read it back with the attributes that were imported.`;
  return succeeded(
    "declaration_canonicalization",
    "typed_nvvm",
    on,
    `the declaration of ${probe.declaration?.symbol}`,
    detail,
  );
}

/** The stage of a trial that ptxas has passed; none if there is no ptxas. */
async function assembly({ ptxas }: Prover, mechanism: string, on: Support, compiler: string): Promise<Stage[]> {
  if (!ptxas) return [];
  const target = (await ptxas.architectureFor(on.target)) ?? on.target;
  const detail = `ptxas assembled the PTX for ${on.target} into a relocatable cubin for ${target}.`;
  return [
    { ...succeeded("ptx_assembly", mechanism, { ...on, target }, `${compiler}'s PTX`, detail), ...madeBy(ptxas.tool) },
  ];
}

function gave(compiler: string, probe: Probe, ir: string, { ptxas }: Prover): string {
  const detail = `${compiler} gave ${spellPattern(probe.expected)} for the IR with SHA-256 ${sha256(ir)}.`;
  return ptxas ? detail : `${detail} ${NO_TERMINAL}`;
}

function succeeded(stage: string, mechanism: string, on: Support, representation: string, detail: string): Stage {
  return { targets: stageTargets(on), representation, stage, mechanism, outcome: "succeeded", detail };
}

function madeBy({ path, version }: { path: string; version: string }): object {
  return { artifact_kind: "cubin", tool_path: realpathSync(path), tool_version: version, tool_sha256: hashOf(path) };
}

function recordOf(
  entry: SpelledEntry,
  mechanism: string,
  on: Support,
  stages: Stage[],
  { ptxas }: Prover,
): EvidenceRecord {
  return {
    ...factsOf(entry),
    ...(mechanism === "typed_nvvm" && typedFacts(entry)),
    target_triple: TRIPLE,
    gpu_target: on.target,
    ptx_feature: ptxFeature(on.ptx),
    status: ptxas ? "validated" : "lowered",
    stages,
    runtime_validation: "unexecuted",
    expected_ptx: entry.fields.expected_ptx,
  };
}
