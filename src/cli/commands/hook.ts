import type { Report } from "../../core/report.js";
import { type Command, defineCommand, type Result } from "../command.js";
import { BASE_REF, PREFIX } from "./flags.js";

/** A hook that passes says nothing, unless it has a warning or changed something. */
function quietly(report: Report, format: string): Result {
  const isClean = report.outcome === "pass" && report.findings.length === 0;
  const hasGenerated = report.gates.some(({ name }) => name === "generate");
  if (format !== "text" || !isClean || hasGenerated) return { report };
  return { report: { ...report, notes: [] }, text: "" };
}

export const hookCommands: readonly Command[] = [
  defineCommand<{ baseRef?: string }>({
    usage: "hook pre-commit",
    summary: "Judge what is staged",
    example: "intrinsic-ledger hook pre-commit",
    flags: [BASE_REF],
    run: async ({ project, flags, format }) =>
      quietly(await (await import("../../commands/hook-commit.js")).preCommit(project, flags), format),
  }),
  defineCommand<{ baseRef?: string }>({
    usage: "hook pre-merge-commit",
    summary: "Judge a merge that had no conflict",
    example: "intrinsic-ledger hook pre-merge-commit",
    flags: [BASE_REF],
    run: async ({ project, flags, format }) =>
      quietly(await (await import("../../commands/hook-commit.js")).preMergeCommit(project, flags), format),
  }),
  defineCommand({
    usage: "hook pre-push [remote] [url]",
    summary: "Judge the refs that Git lists on standard input",
    example: "intrinsic-ledger hook pre-push origin",
    run: async ({ project, flags, args: [remote], format }) => {
      const { prePush } = await import("../../engine/hooks/push.js");
      return quietly(await prePush(project, { ...flags, remote, input: process.stdin }), format);
    },
  }),
  defineCommand<{ prefix?: string }>({
    usage: "hook pre-receive",
    summary: "Judge the refs that Git lists on standard input",
    example: "intrinsic-ledger hook pre-receive",
    flags: [PREFIX],
    // Git runs it in the repository that receives, which may lie inside another's work tree.
    defaultRoot: () => ".",
    run: async ({ project, flags, format }) => {
      const { preReceive } = await import("../../engine/hooks/push.js");
      const report = await preReceive(project, { ...flags, input: process.stdin });
      const result = quietly(report, format);
      // A server runs none of the repository's code, and the notes say what that left unchecked in the outputs.
      return report.gates.some(({ name }) => name === "check") ? { ...result, report } : result;
    },
  }),
  defineCommand({
    usage: "hook merge-ledger <base> <ours> <theirs> <path>",
    summary: "Merge a ledger, as Git's merge driver",
    example: "intrinsic-ledger hook merge-ledger %O %A %B %P",
    run: async ({ project, flags, args: [base = "", ours = "", theirs = "", path = ""] }) =>
      (await import("../../commands/hook-merge.js")).mergeDriver(project, flags, { base, ours, theirs }, path),
  }),
];
