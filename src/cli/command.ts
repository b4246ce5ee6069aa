import type { Report } from "../core/report.js";

/** The flags that every command takes. */
export interface CommonFlags {
  repoRoot?: string;
  policy?: string;
  preset?: string;
  backend?: "auto" | "native" | "isomorphic";
}

export interface Flag {
  /** As commander spells it: `--base-ref <ref>`. The value arrives under the camel-cased name. */
  flags: string;
  description: string;
  choices?: readonly string[];
}

export interface Result {
  /** Printed whole by `--format json`; its outcome is the exit code. */
  report: Report;
  /** For a command that answers a question: the answer, printed in place of the lines for passing gates. */
  text?: string;
}

export interface Command<Flags = never> {
  /** The name, then the arguments: `show <id>`, `audit [range]`, `hooks install`. */
  usage: string;
  summary: string;
  example: string;
  flags?: readonly Flag[];
  /** Formats besides the common ones. The command itself renders them, as `text`. */
  formats?: readonly string[];
  /** Called by Git or by a hook, and left out of the help. */
  hidden?: boolean;
  /** Imports its workflow with `await import(…)`, so that no other command pays to load it. */
  run(flags: Flags & CommonFlags, args: readonly (string | undefined)[], format: string): Promise<Result>;
}

export function defineCommand<Flags = unknown>(command: Command<Flags>): Command {
  return command;
}
