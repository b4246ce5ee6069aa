import { type Command, defineCommand } from "../command.js";

const diffCommand = defineCommand({
  usage: "diff <from> [to]",
  summary: "Show what changed between two revisions, by meaning; with one, up to the work tree",
  example: "intrinsic-ledger diff origin/main...HEAD --format markdown",
  formats: ["markdown"],
  async run(flags, [from = "", to], format) {
    const { diff } = await import("../../workflows/diff.js");
    const { changesAsMarkdown, changesAsText } = await import("../../report/changes.js");
    const report = await diff({ ...flags, from, to });
    // "No change" is not said of what could not be read.
    const unknown = report.outcome !== "pass" && report.changes.length === 0;
    if (report.from === null || unknown) return { report };
    const caveats = [...report.findings.map(({ message }) => message), ...report.notes];
    return {
      report,
      text: format === "markdown" ? changesAsMarkdown(report.changes, caveats) : changesAsText(report.changes),
    };
  },
});

const explainCommand = defineCommand({
  usage: "explain [rule]",
  summary: "Say why a rule exists and how to mend a finding; with no rule, list them all",
  example: "intrinsic-ledger explain ledger/id-collision",
  formats: ["markdown"],
  async run(_flags, [rule], format) {
    const { explain } = await import("../../workflows/explain.js");
    const { rulesAsMarkdown, rulesAsText } = await import("../../report/rules.js");
    const report = await explain({ rule });
    if (report.rules.length === 0) return { report };
    return { report, text: (format === "markdown" ? rulesAsMarkdown : rulesAsText)(report.rules) };
  },
});

export const lookupCommands: readonly Command[] = [diffCommand, explainCommand];
