import type { AddOptions } from "../../commands/add.js";
import type { AssignOptions } from "../../commands/assign.js";
import type { ExtractOptions } from "../../commands/extract.js";
import type { RetireOptions } from "../../commands/retire.js";
import type { SyncOptions } from "../../commands/sync.js";
import { type Command, defineCommand, type Flag } from "../command.js";
import { progress } from "../progress.js";
import { BASE_REF, REASON, SUCCESSOR, TOOL_FLAGS } from "./flags.js";

const DRAFTS_BASE: Flag = {
  flags: "--base-ref <ref>",
  description: "the published branch, which tells published rows from drafts",
};

export const changeCommands: readonly Command[] = [
  defineCommand<{ reason: string; baseRef?: string }>({
    usage: "accept [names...]",
    summary: "Write the waiver of each current finding, or of those named, into the policy, and stage it",
    example: 'intrinsic-ledger accept --reason "It mends a typo." SUB',
    flags: [{ flags: "--reason <text>", description: "why the change is safe; it is required" }, BASE_REF],
    run: async ({ project, flags, args }) =>
      (await import("../../commands/accept.js")).accept(project, { ...flags, names: args as string[] }),
  }),
  defineCommand<Omit<AddOptions, "name">>({
    usage: "add <llvm-name-or-ptx>",
    summary: "Start an entry from an LLVM name or a line of PTX, for you to fill in",
    example: "intrinsic-ledger add llvm.nvvm.mul24.i --family integer",
    flags: [
      { flags: "--family <name>", description: "the shard to append to or to start (default: the name's first word)" },
      ...TOOL_FLAGS,
    ],
    run: async ({ project, flags, args: [name = ""] }) =>
      (await import("../../commands/add.js")).add(project, { ...flags, name }),
  }),
  defineCommand<SyncOptions>({
    usage: "sync",
    summary: "After editing a shard: prove the changed entries, give out IDs, and generate",
    example: "intrinsic-ledger sync",
    flags: [
      { flags: "--redraft", description: "first delete each draft row that no longer agrees with its entry" },
      { flags: "--base-ref <ref>", description: "the published branch, for --redraft" },
      ...TOOL_FLAGS,
    ],
    run: async ({ project, flags }) =>
      (await import("../../commands/sync.js")).sync(project, { ...flags, onProgress: progress("probing") }),
  }),
  defineCommand<AssignOptions>({
    usage: "assign",
    summary: "Give each new entry the next free ABI ID",
    example: "intrinsic-ledger assign",
    flags: [
      { flags: "--redraft", description: "first delete each draft row that no longer agrees with an entry" },
      DRAFTS_BASE,
    ],
    run: async ({ project, flags }) => (await import("../../commands/assign.js")).assign(project, flags),
  }),
  defineCommand<{ staged?: boolean }>({
    usage: "generate",
    summary: "Write the generated files, and remove those that nothing produces any more",
    example: "intrinsic-ledger generate --staged",
    flags: [{ flags: "--staged", description: "read the staged inputs, and stage the result" }],
    run: async ({ project, flags }) => (await import("../../commands/generate.js")).generate(project, flags),
  }),
  defineCommand<Omit<RetireOptions, "id">>({
    usage: "retire <id>",
    summary: "Withdraw an entry and regenerate; a published ID stays taken, as a tombstone",
    example: "intrinsic-ledger retire i0030",
    flags: [REASON, SUCCESSOR, DRAFTS_BASE],
    run: async ({ project, flags, args: [id = ""] }) =>
      (await import("../../commands/retire.js")).retire(project, { ...flags, id }),
  }),
  defineCommand<{ baseRef?: string }>({
    usage: "reconcile",
    summary: "Mend a stopped merge, rebase or cherry-pick: renumber drafts, regenerate and stage",
    example: "intrinsic-ledger reconcile --base-ref origin/main",
    flags: [BASE_REF],
    run: async ({ project, flags }) => (await import("../../commands/reconcile.js")).reconcile(project, flags),
  }),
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
    async run({ project, flags, verbose }) {
      const { extract } = await import("../../commands/extract.js");
      const { extractText } = await import("../text/catalog.js");
      const report = await extract(project, flags);
      return { report, text: extractText(report, verbose) };
    },
  }),
];
