import type { ManualOptions } from "../../workflows/manual.js";
import { type Command, defineCommand } from "../command.js";
import { progress } from "../progress.js";

const WIDEST = 120;

export const manualCommands: readonly Command[] = [
  defineCommand({
    usage: "show <id>",
    summary: "Print an entry's page of the manual",
    example: "intrinsic-ledger show dp4a_s32",
    async run(flags, [id = ""]) {
      const { show } = await import("../../workflows/show.js");
      const columns = Math.min(process.stdout.columns || 100, WIDEST);
      const { page, ...report } = await show({ ...flags, id, columns });
      return { report, text: page };
    },
  }),
  defineCommand<ManualOptions>({
    usage: "manual [file]",
    summary: "Publish the manual of the catalog, or of another vendor's file",
    example: "intrinsic-ledger manual --out site",
    flags: [
      { flags: "--out <dir>", description: "the folder to write in (required); other files in it are left alone" },
      { flags: "--to <output>", description: "the output (default: html)", choices: ["html", "md", "rst", "pdf"] },
      {
        flags: "--from <vendor>",
        description: "read that vendor's file, not the catalog",
        choices: ["amdgpu", "genx"],
      },
      { flags: "--llvm-tblgen <file>", description: "the llvm-tblgen that reads a .td file" },
      { flags: "--chromium <file>", description: "the browser that prints a PDF" },
    ],
    async run(flags, [file]) {
      const { buildManual } = await import("../../workflows/manual.js");
      return { report: await buildManual({ ...flags, file, onProgress: progress("printing") }) };
    },
  }),
];
