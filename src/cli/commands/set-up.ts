import type { BindingsOptions } from "../../commands/bindings.js";
import type { ToolchainReport } from "../../commands/toolchain.js";
import { splitList } from "../../core/text.js";
import { rootForInit } from "../../project/root.js";
import { type Command, defineCommand, type Result } from "../command.js";
import { progress } from "../progress.js";
import { PREFIX, TABLE_FLAGS } from "./flags.js";

export const setUpCommands: readonly Command[] = [
  defineCommand({
    usage: "scan [paths...]",
    summary: "List the files that hold stable IDs, best first, and the generated files",
    example: "intrinsic-ledger scan",
    // It looks where `init --scan` would.
    defaultRoot: rootForInit,
    async run({ project, flags, args, verbose }) {
      const { scan } = await import("../../commands/scan.js");
      const { scanText } = await import("../text/scan.js");
      const report = await scan(project, { ...flags, paths: args as string[], onProgress: progress() });
      return { report, text: report.outcome === "pass" ? scanText(report, verbose) : undefined };
    },
  }),
  defineCommand<{ family?: string[]; hooks?: boolean }>({
    usage: "init",
    summary: "Guard files of IDs, or else start a small catalog, and install the hooks",
    example: "intrinsic-ledger init",
    flags: [
      {
        flags: "--family <names>",
        description: "the shipped families to start from or to add, separated by commas",
        parse: splitList,
      },
      ...TABLE_FLAGS,
      { flags: "--scan", description: "guard every file that scan recommends" },
      { flags: "--no-hooks", description: "leave the hooks and the merge driver out" },
    ],
    defaultRoot: rootForInit,
    run: async ({ project, flags: { family, ...flags } }) =>
      (await import("../../commands/init.js")).init(project, {
        ...flags,
        families: family,
        onProgress: progress(),
      }),
  }),
  defineCommand<BindingsOptions>({
    usage: "bindings",
    summary: "Write the shipped catalog's bindings, with no repository",
    example: "intrinsic-ledger bindings --out ptx --family mma,ldmatrix --route cuda",
    flags: [
      { flags: "--out <dir>", description: "the folder to write in (required); other files in it are left alone" },
      { flags: "--family <names>", description: "only these families, separated by commas" },
      { flags: "--intrinsic <names>", description: "only these entries, by name or ABI ID, besides any --family" },
      { flags: "--route <names>", description: "only these of cuda, llvm, rust and rust-table, separated by commas" },
    ],
    run: async ({ flags }) => (await import("../../commands/bindings.js")).writeBindings(flags),
  }),
  defineCommand<{ prefix?: string }>({
    usage: "hooks install",
    summary: "Install the hooks and the merge driver; in a bare repository, pre-receive",
    example: "intrinsic-ledger hooks install",
    flags: [PREFIX],
    run: async ({ project, flags }) => (await import("../../engine/hooks/install.js")).installHooks(project, flags),
  }),
  defineCommand<{ prefix?: string }>({
    usage: "hooks uninstall",
    summary: "Remove the hooks and the merge driver, and put your own hooks back",
    example: "intrinsic-ledger hooks uninstall",
    flags: [PREFIX],
    run: async ({ project, flags }) => (await import("../../engine/hooks/uninstall.js")).uninstallHooks(project, flags),
  }),
  defineCommand<{ prefix?: string }>({
    usage: "hooks status",
    summary: "Say whether each hook and the merge driver will fire",
    example: "intrinsic-ledger hooks status",
    flags: [PREFIX],
    run: async ({ project, flags }) => (await import("../../engine/hooks/status.js")).hooksStatus(project, flags),
  }),
  defineCommand<{ routes?: boolean }>({
    usage: "toolchain install",
    summary: "Install the pinned LLVM and ptxas, if they are missing",
    example: "intrinsic-ledger toolchain install",
    flags: [
      { flags: "--routes", description: "also install rustc, nvcc, NVRTC, libNVVM and nvJitLink, for further proofs" },
    ],
    async run({ project, flags }) {
      const onCommand = (command: string): void => void process.stderr.write(`running: ${command}\n`);
      return toolsResult(
        await (await import("../../commands/toolchain.js")).installToolchain(project, { ...flags, onCommand }),
      );
    },
  }),
  defineCommand({
    usage: "toolchain status",
    summary: "Say which llc, llvm-tblgen and ptxas would be used",
    example: "intrinsic-ledger toolchain status",
    run: async ({ project }) =>
      toolsResult(await (await import("../../commands/toolchain.js")).toolchainStatus(project)),
  }),
];

function toolsResult(report: ToolchainReport): Result {
  const lines = report.tools?.map(({ name, path, version = "missing", pinned, pin }) =>
    [name.padEnd(12), version.padEnd(8), path, pinned ? "" : `(${pin} is pinned)`].filter(Boolean).join(" "),
  );
  return { report, text: lines?.join("\n") };
}
