import { CannotCheck } from "../../core/errors.js";
import type { AddOptions } from "../../workflows/add.js";
import type { ProbeOptions, ProbeReport } from "../../workflows/probe.js";
import type { SyncOptions } from "../../workflows/sync.js";
import type { ToolchainReport } from "../../workflows/toolchain.js";
import { type Command, defineCommand, type Flag, type Result } from "../command.js";
import { progress } from "../progress.js";

const TOOL_FLAGS: readonly Flag[] = [
  { flags: "--llc <file>", description: "the llc to run (default: the pinned version, wherever it is found)" },
  { flags: "--ptxas <file>", description: "the ptxas to run" },
  { flags: "--skip-terminal", description: "leave out ptxas" },
  { flags: "--timeout <seconds>", description: "the time that one run of a tool may take" },
];

type Typed<Options> = Omit<Options, "timeout"> & { timeout?: string };

function withSeconds<Flags extends { timeout?: string }>({
  timeout,
  ...flags
}: Flags): Omit<Flags, "timeout"> & { timeout?: number } {
  return { ...flags, timeout: timeout === undefined ? undefined : Number(timeout) };
}

function usage(message: string, example: string): CannotCheck {
  return new CannotCheck({ message, help: `for example: intrinsic-ledger ${example}` });
}

const probe = defineCommand<Typed<ProbeOptions> & { candidate?: boolean; gpuTarget?: string; ptxFeature?: string }>({
  usage: "probe",
  summary: "Prove with llc and ptxas that entries become the PTX that their shards state",
  example: "intrinsic-ledger probe --all --per-target --record",
  flags: [
    { flags: "--all", description: "every entry" },
    { flags: "--family <names>", description: "the entries of one family, or of several separated by commas" },
    { flags: "--intrinsic <id>", description: "one entry, by catalog ID or ABI ID" },
    { flags: "--per-target", description: "every claimed target, and a refusal just outside the claim" },
    { flags: "--route <names>", description: "prove the bindings instead: all, or any of llvm,clang,nvcc,rust" },
    { flags: "--record", description: "write the evidence of the entries that pass" },
    { flags: "--recorded", description: "run no tool: hold each probe against its evidence" },
    { flags: "--measure", description: "print the targets that the tools accept, whatever is claimed" },
    { flags: "--candidate", description: "try one intrinsic on one target; --intrinsic may be any LLVM name" },
    { flags: "--gpu-target <target>", description: "the target for --candidate, such as sm_90a" },
    {
      flags: "--ptx-feature <version>",
      description: "the PTX version for --candidate, such as ptx80 (default: the newest)",
    },
    ...TOOL_FLAGS,
  ],
  async run(flags) {
    const { candidate, gpuTarget, ptxFeature, intrinsic, all, family } = flags;
    if (candidate || gpuTarget !== undefined || ptxFeature !== undefined) {
      const example = "probe --candidate --intrinsic llvm.nvvm.mul24.i --gpu-target sm_80 --ptx-feature ptx70";
      if (!candidate || !intrinsic || !gpuTarget)
        throw usage("--candidate, --intrinsic and --gpu-target go together", example);
      if (all || family || flags.perTarget || flags.record || flags.recorded || flags.measure || flags.route) {
        throw usage("--candidate tries one intrinsic on one target, and never records", example);
      }
      const { probeCandidate } = await import("../../workflows/probe-candidate.js");
      const report = await probeCandidate({ ...withSeconds(flags), intrinsic, gpuTarget });
      if (report.outcome !== "pass") return { report };
      const lines = report.lowered?.flatMap(({ emitted, ptx }) => [
        ...emitted.map((line) => `  ${line};`),
        `  ptx = ${JSON.stringify(ptx.length === 1 ? ptx[0] : ptx)}`,
      ]);
      return { report, text: [`accepted: ${report.gates[0]?.summary}`, ...(lines ?? [])].join("\n") };
    }
    if (!all && !intrinsic && !family) throw usage("say what to probe: --all, --family or --intrinsic", "probe --all");
    const report = await (await import("../../workflows/probe.js")).probe({
      ...withSeconds(flags),
      onProgress: progress("probing"),
    });
    return { report, text: report.claims && claimsText(report) };
  },
});

function claimsText({ claims = [] }: ProbeReport): string {
  const blocks = claims.map(({ entries, differing, ...claim }) => {
    const agreeing = entries.length - differing.length;
    return [
      ...Object.entries(claim).map(([key, value]) => `${key} = "${value}"`),
      ...(agreeing > 0
        ? [`# already claimed by ${agreeing}, such as ${entries.find((id) => !differing.includes(id))}`]
        : []),
      ...(differing.length > 0 ? [`# not what ${differing.length} claim: ${differing.join(" ")}`] : []),
    ].join("\n");
  });
  return blocks.join("\n\n");
}

const add = defineCommand<Typed<Omit<AddOptions, "name">>>({
  usage: "add <llvm-name>",
  summary: "Write a shard entry from LLVM's facts and a probe, for you to fill in",
  example: "intrinsic-ledger add llvm.nvvm.mul24.i --family integer",
  flags: [
    { flags: "--family <name>", description: "the shard to append to or to start (default: the name's first word)" },
    ...TOOL_FLAGS,
  ],
  run: async (flags, [name = ""]) => ({
    report: await (await import("../../workflows/add.js")).add({ ...withSeconds(flags), name }),
  }),
});

const sync = defineCommand<Typed<SyncOptions>>({
  usage: "sync",
  summary: "After editing a shard: prove and record what lacks evidence, assign, and generate",
  example: "intrinsic-ledger sync",
  flags: [
    { flags: "--redraft", description: "first delete each draft row that no longer agrees with its entry" },
    { flags: "--base-ref <ref>", description: "the published branch, for --redraft" },
    ...TOOL_FLAGS,
  ],
  run: async (flags) => ({
    report: await (await import("../../workflows/sync.js")).sync({
      ...withSeconds(flags),
      onProgress: progress("probing"),
    }),
  }),
});

const toolchainStatus = defineCommand({
  usage: "toolchain status",
  summary: "Say which llc, llvm-tblgen and ptxas would be used",
  example: "intrinsic-ledger toolchain status",
  run: async (flags) => toolsResult(await (await import("../../workflows/toolchain.js")).toolchainStatus(flags)),
});

const toolchainInstall = defineCommand<{ routes?: boolean }>({
  usage: "toolchain install",
  summary: "Install the pinned LLVM and ptxas, if they are missing",
  example: "intrinsic-ledger toolchain install",
  flags: [{ flags: "--routes", description: "also the rustc and nvcc that prove the bindings" }],
  async run(flags) {
    const onCommand = (command: string): void => void process.stderr.write(`running: ${command}\n`);
    return toolsResult(await (await import("../../workflows/toolchain.js")).installToolchain({ ...flags, onCommand }));
  },
});

function toolsResult(report: ToolchainReport): Result {
  const lines = report.tools?.map(({ name, path, version = "missing", pinned, pin }) =>
    [name.padEnd(12), version.padEnd(8), path, pinned ? "" : `(${pin} is pinned)`].filter(Boolean).join(" "),
  );
  return { report, text: lines?.join("\n") };
}

export const proofsCommands: readonly Command[] = [probe, add, sync, toolchainInstall, toolchainStatus];
