import { type Command, defineCommand } from "../command.js";
import { progress } from "../progress.js";
import { TABLE_FLAGS } from "./flags.js";
import { probeCommand } from "./probe.js";

export const checkCommands: readonly Command[] = [
  defineCommand<{ recorded?: boolean; llc?: string; baseRef?: string }>({
    usage: "check-intrinsics [base]",
    summary: "Run all three gates: check, probe --all --skip-terminal and check-abi-history",
    example: "intrinsic-ledger check-intrinsics origin/main",
    flags: [
      { flags: "--recorded", description: "compare the probes with their recorded evidence, and run no llc" },
      { flags: "--llc <file>", description: "the llc to run" },
      { flags: "--base-ref <ref>", description: "the published branch, in place of the argument" },
    ],
    async run({ project, flags, args: [base] }) {
      const { checkIntrinsics } = await import("../../commands/check-intrinsics.js");
      // A script that passes on an unset variable gives an empty argument.
      const baseRef = base || flags.baseRef;
      return checkIntrinsics(project, { ...flags, baseRef, onProgress: progress("probing") });
    },
  }),
  defineCommand<{ staged?: boolean; baseRef?: string }>({
    usage: "check",
    summary: "Check that no table breaks an ID, and that generated files and evidence match their inputs",
    example: "intrinsic-ledger check --staged",
    flags: [
      { flags: "--staged", description: "judge the index, ledger included, as the pre-commit hook does" },
      {
        flags: "--base-ref <ref>",
        description: "the published branch, for --staged, for tables and in a guarded repository",
      },
    ],
    run: async ({ project, flags: { staged, ...flags } }) =>
      staged
        ? (await import("../../commands/check-staged.js")).checkStaged(project, flags)
        : (await import("../../commands/check.js")).check(project, flags),
  }),
  probeCommand,
  defineCommand<{ baseRef?: string }>({
    usage: "check-abi-history",
    summary: "Check that no commit of this branch, nor the work tree, breaks a published ID",
    example: "intrinsic-ledger check-abi-history --base-ref origin/main",
    flags: [
      {
        flags: "--base-ref <ref>",
        description: "the published branch (default: from the CI event, else the policy's refs, else HEAD)",
      },
      ...TABLE_FLAGS,
    ],
    run: async ({ project, flags }) =>
      (await import("../../commands/check-abi-history.js")).checkAbiHistory(project, flags),
  }),
  defineCommand({
    usage: "audit [range]",
    summary: "Find every commit that broke a published ID (default: in all of HEAD's history)",
    example: "intrinsic-ledger audit v1.0..main",
    flags: TABLE_FLAGS,
    formats: ["html"],
    async run({ project, flags, args: [range], format }) {
      const { auditHistory } = await import("../../commands/audit.js");
      const { renderPolicyUsed, renderTimeline } = await import("../text/timeline.js");
      const report = await auditHistory(project, { ...flags, range });
      if (format === "html")
        return { report, text: (await import("../../engine/report/html/page.js")).renderHtml(report) };
      return { report, preface: renderTimeline(report.timeline) + renderPolicyUsed(report.policy) };
    },
  }),
];
