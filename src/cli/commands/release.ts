import type { UpdateOptions } from "../../commands/update.js";
import { type Command, defineCommand } from "../command.js";
import { BASE_REF } from "./flags.js";

export const releaseCommands: readonly Command[] = [
  defineCommand<UpdateOptions & { family?: string }>({
    usage: "update",
    summary: "Merge the installed package's version of each shipped family with your edits",
    example: "intrinsic-ledger update --dry-run",
    flags: [
      { flags: "--family <names>", description: "only these families, separated by commas" },
      { flags: "--dry-run", description: "say what would change, and write nothing" },
      BASE_REF,
    ],
    async run({ project, flags: { family, ...flags } }) {
      const { update } = await import("../../commands/update.js");
      const { updateText } = await import("../text/update.js");
      const report = await update(project, { ...flags, families: family?.split(",").map((name) => name.trim()) });
      return { report, preface: updateText(report) };
    },
  }),
];
