import type { CoverageOptions } from "../../commands/coverage.js";
import type { ListOptions } from "../../commands/list.js";
import type { ManualOptions } from "../../commands/manual.js";
import { type Command, defineCommand, type Flag } from "../command.js";
import { progress } from "../progress.js";
import { TABLE_FLAGS } from "./flags.js";

const FAMILY: Flag = { flags: "--family <name>", description: "only this family" };
const WIDEST = 120;

export const lookUpCommands: readonly Command[] = [
  defineCommand<ListOptions>({
    usage: "list",
    summary: "List the rows of the tables, or the entries",
    example: "intrinsic-ledger list --gpu-target sm_90a",
    flags: [
      FAMILY,
      { flags: "--gpu-target <target>", description: "only the entries that run on this target" },
      ...TABLE_FLAGS,
    ],
    async run({ project, flags }) {
      const { list } = await import("../../commands/list.js");
      const { listText, rowsText } = await import("../text/catalog.js");
      const report = await list(project, flags);
      if (report.rows) return { report, text: rowsText(report.rows) };
      if (!report.entries) return report;
      const { source, tree } = await project.checkout();
      const { targetTable } = await source.pins(tree);
      return { report, text: listText(report, targetTable) };
    },
  }),
  defineCommand({
    usage: "show <id>",
    summary: "Look up an ID or a name: a table's row and its history, or an entry's page of the manual",
    example: "intrinsic-ledger show dp4a_s32",
    flags: TABLE_FLAGS,
    async run({ project, flags, args: [id = ""] }) {
      const { show } = await import("../../commands/show.js");
      const columns = Math.min(process.stdout.columns || 100, WIDEST);
      const { page, ...report } = await show(project, { ...flags, id, columns });
      const { shownRowsText } = await import("../text/shown-rows.js");
      return { report, text: report.rows ? shownRowsText(report.rows, report.events ?? []) : page };
    },
  }),
  defineCommand({
    usage: "log <id> [range]",
    summary: "Show each change to an ID or a name, who made it, and its first release",
    example: "intrinsic-ledger log dp4a_s32",
    flags: TABLE_FLAGS,
    async run({ project, flags, args: [id = "", range] }) {
      const { logId } = await import("../../commands/log.js");
      const { renderEvents } = await import("../text/timeline.js");
      const report = await logId(project, { ...flags, id, range });
      return { report, text: report.events.length > 0 ? renderEvents(report.events) : undefined };
    },
  }),
  defineCommand({
    usage: "diff <from> [to]",
    summary: "Show what changed between two revisions, by meaning; with one, up to the work tree",
    example: "intrinsic-ledger diff origin/main...HEAD --format markdown",
    flags: TABLE_FLAGS,
    formats: ["markdown"],
    async run({ project, flags, args: [from = "", to], format }) {
      const { diff } = await import("../../commands/diff.js");
      const { changesAsText } = await import("../text/changes.js");
      const { changesAsMarkdown } = await import("../text/release-notes.js");
      const report = await diff(project, { ...flags, from, to });
      // "No change" is not said of what could not be read.
      const unknown = (report.outcome !== "pass" || report.checked.unread) && report.changes.length === 0;
      if (report.from === null || unknown) return { report };
      const caveats = [...report.findings.map(({ message }) => message), ...report.notes];
      return {
        report,
        text: format === "markdown" ? changesAsMarkdown(report, caveats) : changesAsText(report.changes),
      };
    },
  }),
  defineCommand<CoverageOptions>({
    usage: "coverage",
    summary: "Count LLVM's records: catalogued, excluded with a reason, and left",
    example: "intrinsic-ledger coverage",
    flags: [FAMILY],
    async run({ project, flags }) {
      const { coverage } = await import("../../commands/coverage.js");
      const { coverageText } = await import("../text/catalog.js");
      const report = await coverage(project, flags);
      return { report, text: coverageText(report) };
    },
  }),
  defineCommand({
    usage: "explain [rule]",
    summary: "Say why a rule exists and how to mend a finding; with no rule, list them all",
    example: "intrinsic-ledger explain ledger/id-collision",
    formats: ["markdown"],
    async run({ args: [rule], format }) {
      const { explain } = await import("../../commands/explain.js");
      const { rulesAsMarkdown, rulesAsText } = await import("../../engine/report/rules.js");
      const report = await explain({ rule });
      if (report.rules.length === 0) return { report };
      return { report, text: (format === "markdown" ? rulesAsMarkdown : rulesAsText)(report.rules) };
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
    async run({ project, flags, args: [file] }) {
      const { buildManual } = await import("../../commands/manual.js");
      return buildManual(project, { ...flags, file, onProgress: progress("printing") });
    },
  }),
];
