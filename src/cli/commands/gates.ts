import { type Command, defineCommand } from "../command.js";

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
];
