import type { DeprecateOptions } from "../../commands/deprecate.js";
import type { UpdateOptions } from "../../commands/update.js";
import { splitList } from "../../core/text.js";
import { type Command, defineCommand } from "../command.js";
import { BASE_REF, REASON, SUCCESSOR } from "./flags.js";

export const releaseCommands: readonly Command[] = [
  defineCommand<Omit<DeprecateOptions, "id">>({
    usage: "deprecate <id>",
    summary: "Keep an entry working, with a warning to its callers, and regenerate",
    example: 'intrinsic-ledger deprecate dp4a_s32_u32 --use dp4a_u32_s32 --reason "Swap the operands."',
    flags: [REASON, SUCCESSOR],
    run: async ({ project, flags, args: [id = ""] }) =>
      (await import("../../commands/deprecate.js")).deprecate(project, { ...flags, id }),
  }),
  defineCommand<UpdateOptions & { family?: string[] }>({
    usage: "update",
    summary: "Merge the installed package's version of each shipped family with your edits",
    example: "intrinsic-ledger update --dry-run",
    flags: [
      { flags: "--family <names>", description: "only these families, separated by commas", parse: splitList },
      { flags: "--dry-run", description: "say what would change, and write nothing" },
      BASE_REF,
    ],
    async run({ project, flags: { family, ...flags } }) {
      const { update } = await import("../../commands/update.js");
      const { updateText } = await import("../text/update.js");
      const report = await update(project, { ...flags, families: family });
      return { report, preface: updateText(report) };
    },
  }),
  defineCommand({
    usage: "next-abi",
    summary: "Start the next ABI version, in an unreleased ledger that keeps every ID",
    example: "intrinsic-ledger next-abi",
    run: async ({ project }) => (await import("../../commands/next-abi.js")).nextAbi(project),
  }),
];
