import { splitList } from "../../core/text.js";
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
  { flags: "--timeout <seconds>", description: "the time that one run of a tool may take" },
];

/** The names in a flag's value, which commas separate. */
export function namesIn(list: string | undefined): string[] | undefined {
  return list === undefined ? undefined : splitList(list);
}

/** A command's options as the command line gives them, with the time limit still as text. */
export type AsFlags<Options> = Omit<Options, "timeout"> & { timeout?: string };

export function withSeconds<Flags extends { timeout?: string }>({
  timeout,
  ...flags
}: Flags): Omit<Flags, "timeout"> & { timeout?: number } {
  return { ...flags, timeout: timeout === undefined ? undefined : Number(timeout) };
}

export const TABLE_FLAGS: readonly Flag[] = [
  {
    flags: "--ledger <file>",
    description: "use this file of IDs, or this glob, with no policy; it may be repeated",
    repeatable: true,
  },
  { flags: "--table <name>", description: "only this table of those files; it may be repeated", repeatable: true },
  { flags: "--start <commit>", description: "the commit from which those files' rows count as published" },
];
