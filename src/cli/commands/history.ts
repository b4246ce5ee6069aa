import { type Command, defineCommand } from "../command.js";

export const historyCommands: readonly Command[] = [
  defineCommand<{ baseRef?: string }>({
    usage: "check-abi-history",
    summary: "Check that each commit after the base, and the work tree, keeps the published rows",
    example: "intrinsic-ledger check-abi-history --base-ref origin/main",
    flags: [
      {
        flags: "--base-ref <ref>",
        description: "the published branch (default: from the CI event, else the policy's refs, else HEAD)",
      },
    ],
    async run(flags) {
      const { checkAbiHistory } = await import("../../workflows/check-abi-history.js");
      return { report: await checkAbiHistory(flags) };
    },
  }),
  defineCommand({
    usage: "audit [range]",
    summary: "Check every step of published history (default: all of HEAD), and show its timeline",
    example: "intrinsic-ledger audit v1.0..main",
    async run(flags, [range]) {
      const { auditHistory } = await import("../../workflows/audit.js");
      const { renderTimeline } = await import("../text/timeline.js");
      const report = await auditHistory({ ...flags, range });
      return { report, preface: renderTimeline(report.timeline) };
    },
  }),
  defineCommand({
    usage: "log <id> [range]",
    summary: "Show when an ID was added, changed or retired",
    example: "intrinsic-ledger log dp4a_s32",
    async run(flags, [id = "", range]) {
      const { logId } = await import("../../workflows/log.js");
      const { renderEvents } = await import("../text/timeline.js");
      const report = await logId({ ...flags, id, range });
      return { report, text: report.events.length > 0 ? renderEvents(report.events) : undefined };
    },
  }),
];
