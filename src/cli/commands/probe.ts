import type { ProbeOptions } from "../../commands/probe.js";
import { CannotCheck } from "../../core/errors.js";
import { defineCommand } from "../command.js";
import { progress } from "../progress.js";
import { TOOL_FLAGS } from "./flags.js";

function usage(message: string, example: string): CannotCheck {
  return new CannotCheck({ message, help: `for example: intrinsic-ledger ${example}` });
}

export const probeCommand = defineCommand<
  ProbeOptions & { candidate?: boolean; gpuTarget?: string; ptxFeature?: string }
>({
  usage: "probe",
  summary: "Prove with llc and ptxas that entries become the PTX that their shards state",
  example: "intrinsic-ledger probe --all --per-target --record",
  flags: [
    { flags: "--all", description: "probe every entry" },
    { flags: "--family <names>", description: "probe one family, or several separated by commas" },
    { flags: "--intrinsic <id>", description: "probe one entry, by catalog ID or ABI ID" },
    { flags: "--per-target", description: "try every claimed target, and expect a refusal just outside the claim" },
    { flags: "--route <names>", description: "prove the bindings instead: all, or any of llvm,clang,nvcc,nvrtc,rust" },
    { flags: "--record", description: "write the evidence of the entries that pass" },
    { flags: "--recorded", description: "run no tool, and compare each probe with its recorded evidence" },
    { flags: "--measure", description: "print the targets that the tools accept, whatever is claimed" },
    { flags: "--candidate", description: "try one intrinsic on one target; --intrinsic may be any LLVM name" },
    { flags: "--gpu-target <target>", description: "the target for --candidate, such as sm_90a" },
    {
      flags: "--ptx-feature <version>",
      description: "the PTX version for --candidate, such as ptx80 (default: the newest)",
    },
    ...TOOL_FLAGS,
  ],
  async run({ project, flags }) {
    const { candidate, gpuTarget, ptxFeature, intrinsic, all, family } = flags;
    if (candidate || gpuTarget !== undefined || ptxFeature !== undefined) {
      const example = "probe --candidate --intrinsic llvm.nvvm.mul24.i --gpu-target sm_80 --ptx-feature ptx70";
      if (!candidate || !intrinsic || !gpuTarget)
        throw usage("--candidate, --intrinsic and --gpu-target go together", example);
      if (all || family || flags.perTarget || flags.record || flags.recorded || flags.measure || flags.route) {
        throw usage("--candidate tries one intrinsic on one target, and never records", example);
      }
      const { probeCandidate } = await import("../../commands/probe-candidate.js");
      const report = await probeCandidate(project, { ...flags, intrinsic, gpuTarget });
      if (report.outcome !== "pass") return { report };
      return { report, text: (await import("../text/probe.js")).candidateText(report) };
    }
    if (!all && !intrinsic && !family) throw usage("say what to probe: --all, --family or --intrinsic", "probe --all");
    const { probe } = await import("../../commands/probe.js");
    const report = await probe(project, { ...flags, onProgress: progress("probing") });
    return { report, text: report.claims && (await import("../text/probe.js")).claimsText(report) };
  },
});
