import type { Report } from "../../core/report.js";
import { type Command, defineCommand, type Flag, type Result } from "../command.js";

const BASE_REF: Flag = { flags: "--base-ref <ref>", description: "the published branch" };
const PREFIX: Flag = {
  flags: "--prefix <dir>",
  description: "in a bare repository, the folder of its commits that holds the catalog",
};

/** A hook that passes says nothing, unless it has a warning or changed something. */
function quietly(report: Report, format: string): Result {
  const silent = format === "text" && report.outcome === "pass" && report.findings.length === 0;
  return silent && !report.gates.some(({ name }) => name === "generate")
    ? { report: { ...report, notes: [] }, text: "" }
    : { report };
}

export const hooksCommands: readonly Command[] = [
  defineCommand<{ family?: string; hooks?: boolean }>({
    usage: "init",
    summary: "Start a small catalog, and install the hooks",
    example: "intrinsic-ledger init",
    flags: [
      { flags: "--family <names>", description: "the shipped families to start from or to add, separated by commas" },
      { flags: "--no-hooks", description: "leave the hooks and the merge driver out" },
    ],
    run: async ({ family, ...flags }) => ({
      report: await (await import("../../workflows/init.js")).init({
        ...flags,
        families: family?.split(",").map((name) => name.trim()),
      }),
    }),
  }),
  defineCommand<{ prefix?: string }>({
    usage: "hooks install",
    summary: "Install the hooks and the merge driver; in a bare repository, pre-receive",
    example: "intrinsic-ledger hooks install",
    flags: [PREFIX],
    run: async (flags) => ({ report: await (await import("../../workflows/hooks/install.js")).installHooks(flags) }),
  }),
  defineCommand<{ prefix?: string }>({
    usage: "hooks uninstall",
    summary: "Remove the hooks and the merge driver, and put your own hooks back",
    example: "intrinsic-ledger hooks uninstall",
    flags: [PREFIX],
    run: async (flags) => ({
      report: await (await import("../../workflows/hooks/uninstall.js")).uninstallHooks(flags),
    }),
  }),
  defineCommand<{ prefix?: string }>({
    usage: "hooks status",
    summary: "Say whether each hook and the merge driver will fire",
    example: "intrinsic-ledger hooks status",
    flags: [PREFIX],
    run: async (flags) => ({ report: await (await import("../../workflows/hooks/status.js")).hooksStatus(flags) }),
  }),
  defineCommand<{ baseRef?: string }>({
    usage: "reconcile",
    summary: "Mend a stopped merge, rebase or cherry-pick: renumber drafts, regenerate and stage",
    example: "intrinsic-ledger reconcile --base-ref origin/main",
    flags: [BASE_REF],
    run: async (flags) => ({ report: await (await import("../../workflows/reconcile.js")).reconcile(flags) }),
  }),

  defineCommand<{ baseRef?: string }>({
    usage: "hook pre-commit",
    summary: "Judge what is staged",
    example: "intrinsic-ledger hook pre-commit",
    flags: [BASE_REF],
    hidden: true,
    run: async (flags, _, format) =>
      quietly(await (await import("../../workflows/hooks/commit.js")).preCommit(flags), format),
  }),
  defineCommand<{ baseRef?: string }>({
    usage: "hook pre-merge-commit",
    summary: "Judge a merge that had no conflict",
    example: "intrinsic-ledger hook pre-merge-commit",
    flags: [BASE_REF],
    hidden: true,
    run: async (flags, _, format) =>
      quietly(await (await import("../../workflows/hooks/commit.js")).preMergeCommit(flags), format),
  }),
  defineCommand({
    usage: "hook pre-push [remote] [url]",
    summary: "Judge the refs that Git lists on standard input",
    example: "intrinsic-ledger hook pre-push origin",
    hidden: true,
    run: async (flags, [remote], format) => {
      const { prePush } = await import("../../workflows/hooks/push.js");
      return quietly(await prePush({ ...flags, remote, input: process.stdin }), format);
    },
  }),
  defineCommand<{ prefix?: string }>({
    usage: "hook pre-receive",
    summary: "Judge the refs that Git lists on standard input",
    example: "intrinsic-ledger hook pre-receive",
    flags: [PREFIX],
    hidden: true,
    run: async (flags, _, format) => {
      const { preReceive } = await import("../../workflows/hooks/push.js");
      return quietly(await preReceive({ ...flags, input: process.stdin }), format);
    },
  }),
  defineCommand({
    usage: "hook merge-ledger <base> <ours> <theirs> <path>",
    summary: "Merge a ledger, as Git's merge driver",
    example: "intrinsic-ledger hook merge-ledger %O %A %B %P",
    hidden: true,
    run: async (flags, [base = "", ours = "", theirs = "", path = ""]) => ({
      report: await (await import("../../workflows/merge/driver.js")).driveMerge({
        ...flags,
        files: { base, ours, theirs },
        path,
      }),
    }),
  }),
];
