import type { Report } from "../core/report.js";
import type { OpenProject } from "../project/open.js";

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
  /** Makes its value from the text, and from the value that an earlier use of the flag gave. */
  parse?(text: string, earlier: never): unknown;
}

export interface Result {
  /** Printed whole by `--format json`; its outcome is the exit code. */
  report: Report;
  /** For a command that answers a question: the answer, printed in place of the lines for passing gates. */
  text?: string;
  /** For a command that checks: what to show above the report, as text. */
  preface?: string;
}

/** One use of a command. */
export interface Call<Flags> {
  project: OpenProject;
  flags: Flags & CommonFlags;
  args: readonly (string | undefined)[];
  format: string;
  verbose: boolean;
}

export interface Command<Flags = never> {
  /** The name, then the arguments: `show <id>`, `audit [range]`, `hooks install`. */
  usage: string;
  summary: string;
  /** A whole command line. */
  example: string;
  flags?: readonly Flag[];
  /** Formats besides the common ones. The command itself renders them, as `text`. */
  formats?: readonly string[];
  /** Its heading in the help. */
  group?: string;
  /** Called by Git or by a hook, and left out of the help. */
  hidden?: boolean;
  /** Its root where `--repo-root` gives none, if that is not the nearest project's. */
  defaultRoot?(): string;
  /** Imports its code with `await import(…)`, so that no other command pays to load it. */
  run(call: Call<Flags>): Promise<Result | Report>;
}

/** Checks `run` against the type of its flags, and then forgets that type, so that all commands fit in one list. */
export function defineCommand<Flags = unknown>(command: Command<Flags>): Command {
  return command;
}

/** `hooks install <dir>` is the names `hooks` and `install`, and the argument `<dir>`. */
export function splitUsage({ usage }: Command): { names: string[]; args: string[] } {
  const words = usage.split(" ");
  return { names: words.filter((word) => /^\w/.test(word)), args: words.filter((word) => !/^\w/.test(word)) };
}

/** The flags that every command takes, but for `--format`, whose choices differ. */
export const COMMON_FLAGS: readonly Flag[] = [
  { flags: "--repo-root <dir>", description: "the repository (default: found from the current folder)" },
  { flags: "--policy <file>", description: "the policy (default: policy/policy.toml)" },
  { flags: "--preset <name>", description: "use a shipped policy, such as cuda-oxide" },
  { flags: "--backend <name>", description: "how to read Git", choices: ["auto", "native", "isomorphic"] },
  { flags: "--verbose", description: "show every finding in full" },
];
