import type { Flag } from "../command.js";

export const BASE_REF: Flag = { flags: "--base-ref <ref>", description: "the published branch" };

export const REASON: Flag = { flags: "--reason <text>", description: "what the entry's users are told" };

export const SUCCESSOR: Flag = { flags: "--use <id>", description: "the entry to use instead" };

export const PREFIX: Flag = {
  flags: "--prefix <dir>",
  description: "in a bare repository, the folder of its commits that holds the project",
};

export const TOOL_FLAGS: readonly Flag[] = [
  { flags: "--llc <file>", description: "the llc to run (default: the pinned version, wherever it is found)" },
  { flags: "--ptxas <file>", description: "the ptxas to run" },
  { flags: "--skip-terminal", description: "leave out ptxas" },
  { flags: "--timeout <seconds>", description: "the time that one run of a tool may take", parse: Number },
];

const repeated = (text: string, earlier: string[] = []): string[] => [...earlier, text];

export const TABLE_FLAGS: readonly Flag[] = [
  {
    flags: "--ledger <file>",
    description: "use this file of IDs, or this glob, with no policy; it may be repeated",
    parse: repeated,
  },
  { flags: "--table <name>", description: "only this table of those files; it may be repeated", parse: repeated },
  { flags: "--start <commit>", description: "the commit from which those files' rows count as published" },
];
