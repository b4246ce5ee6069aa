import { type Command, defineCommand } from "../command.js";
import { progress } from "../progress.js";

export const gatesCommands: readonly Command[] = [
  defineCommand<{ staged?: boolean }>({
    usage: "generate",
    summary: "Write the outputs that differ, and remove the orphans",
    example: "intrinsic-ledger generate --staged",
    flags: [{ flags: "--staged", description: "read the staged inputs, and stage the result" }],
    run: async (flags) => ({ report: await (await import("../../workflows/generate.js")).generate(flags) }),
  }),
  defineCommand<{ staged?: boolean; baseRef?: string }>({
    usage: "check",
    summary: "Check that the outputs and the evidence are what the inputs give",
    example: "intrinsic-ledger check --staged",
    flags: [
      { flags: "--staged", description: "judge the index, ledger included, as the pre-commit hook does" },
      { flags: "--base-ref <ref>", description: "the published branch, for --staged and in a guarded repository" },
    ],
    run: async ({ staged, ...flags }) => ({
      report: staged
        ? await (await import("../../workflows/check-staged.js")).checkStaged(flags)
        : await (await import("../../workflows/check.js")).check(flags),
    }),
  }),
  defineCommand<{ recorded?: boolean; llc?: string; baseRef?: string }>({
    usage: "check-intrinsics [base]",
    summary: "The main job: check, probe --all --skip-terminal and check-abi-history",
    example: "intrinsic-ledger check-intrinsics origin/main",
    flags: [
      { flags: "--recorded", description: "hold the probes against their evidence, in place of running llc" },
      { flags: "--llc <file>", description: "the llc to run" },
      { flags: "--base-ref <ref>", description: "the published branch, in place of the argument" },
    ],
    async run(flags, [base]) {
      const { checkIntrinsics } = await import("../../workflows/check-intrinsics.js");
      // A script that passes on an unset variable gives an empty argument.
      const baseRef = base || flags.baseRef;
      return { report: await checkIntrinsics({ ...flags, baseRef, onProgress: progress("probing") }) };
    },
  }),
];
