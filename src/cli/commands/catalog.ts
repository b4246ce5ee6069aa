import type { AssignOptions } from "../../workflows/assign.js";
import type { CoverageOptions } from "../../workflows/coverage.js";
import type { ExtractOptions } from "../../workflows/extract.js";
import type { BaseOptions } from "../../workflows/history/drafts.js";
import type { ListOptions } from "../../workflows/list.js";
import { type Command, defineCommand } from "../command.js";

const baseRef = {
  flags: "--base-ref <ref>",
  description: "the published branch, which tells published rows from drafts",
};
const family = { flags: "--family <name>", description: "only this family" };

export const catalogCommands: readonly Command[] = [
  defineCommand<ExtractOptions>({
    usage: "extract",
    summary: "Import LLVM's facts into imported.json, and list the entries that changed",
    example: "intrinsic-ledger extract --llvm-tblgen llvm-tblgen-19 --dry-run",
    flags: [
      { flags: "--intrinsics-json <file>", description: "a TableGen dump of Intrinsics.td" },
      { flags: "--nvptx-json <file>", description: "a dump of NVPTX.td, which adds selections and predicates" },
      { flags: "--llvm-src <dir>", description: "a source tree or an install prefix (default: the installed LLVM)" },
      { flags: "--llvm-tblgen <file>", description: "the llvm-tblgen to run" },
      { flags: "--dry-run", description: "list the changes, and write nothing" },
    ],
    async run(flags) {
      const [{ extract }, { extractText }] = await Promise.all([
        import("../../workflows/extract.js"),
        import("../text/catalog.js"),
      ]);
      const report = await extract(flags);
      return { report, text: extractText(report) };
    },
  }),
  defineCommand<AssignOptions>({
    usage: "assign",
    summary: "Give each new entry the next free ABI ID",
    example: "intrinsic-ledger assign",
    flags: [
      { flags: "--redraft", description: "first delete each draft row that no longer agrees with an entry" },
      baseRef,
    ],
    run: async (flags) => ({ report: await (await import("../../workflows/assign.js")).assign(flags) }),
  }),
  defineCommand<BaseOptions>({
    usage: "retire <id>",
    summary: "Make a published row a tombstone, or delete a draft, and regenerate",
    example: "intrinsic-ledger retire i0030",
    flags: [baseRef],
    run: async (flags, [id = ""]) => ({
      report: await (await import("../../workflows/retire.js")).retire({ ...flags, id }),
    }),
  }),
  defineCommand<ListOptions>({
    usage: "list",
    summary: "List the entries",
    example: "intrinsic-ledger list --gpu-target sm_90a",
    flags: [family, { flags: "--gpu-target <target>", description: "only the entries that run on this target" }],
    async run(flags) {
      const [{ list }, { listText }] = await Promise.all([
        import("../../workflows/list.js"),
        import("../text/catalog.js"),
      ]);
      const report = await list(flags);
      return { report, text: listText(report) };
    },
  }),
  defineCommand<CoverageOptions>({
    usage: "coverage",
    summary: "Count LLVM's records: catalogued, excluded with a reason, and left",
    example: "intrinsic-ledger coverage",
    flags: [family],
    async run(flags) {
      const [{ coverage }, { coverageText }] = await Promise.all([
        import("../../workflows/coverage.js"),
        import("../text/catalog.js"),
      ]);
      const report = await coverage(flags);
      return { report, text: coverageText(report) };
    },
  }),
];
