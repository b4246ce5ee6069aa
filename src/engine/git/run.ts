import { CannotCheck, errorCode } from "../../core/errors.js";
import { type Child, finish, start } from "../../core/spawn.js";
import type { GitFile } from "./model.js";

export interface GitOptions {
  cwd: string;
  /** The whole environment. The default is the process's own. */
  env?: Record<string, string | undefined>;
  input?: string | Uint8Array;
}

/** @internal */
export interface GitResult {
  /** -1 if a signal ended it. */
  status: number;
  stdout: Buffer;
  stderr: string;
}

/** There is no `git` program on `PATH`. */
export class GitMissing extends CannotCheck {
  constructor() {
    super({ message: "this needs the git program, and it is not on PATH", help: "install Git, or add it to PATH" });
  }
}

/** @internal Runs Git, with no shell, and resolves whatever its exit status. */
export async function tryGit(args: readonly string[], options: GitOptions): Promise<GitResult> {
  try {
    const { status, stdout, stderr } = await finish(startGit(args, options), options.input);
    return { status: status ?? -1, stdout, stderr };
  } catch (error) {
    throw errorCode(error) === "ENOENT" ? new GitMissing() : error;
  }
}

/**
 * @internal Some failures are told apart by Git's words. `LANGUAGE` chooses those, and leaves the rest of the locale
 * alone.
 */
export function startGit(args: readonly string[], { cwd, env = process.env }: GitOptions): Child {
  return start("git", args, { cwd, env: { ...env, LANGUAGE: "C" } });
}

/** Runs Git, which must succeed, and gives its output untrimmed. */
export async function runGit(args: readonly string[], options: GitOptions): Promise<string> {
  const { status, stdout, stderr } = await tryGit(args, options);
  if (status !== 0) throw gitFailed(args, stderr);
  return stdout.toString();
}

export function gitFailed(args: readonly string[], stderr: string): CannotCheck {
  const [cause = "it gave no reason", ...rest] = lines(stderr);
  return new CannotCheck({
    message: `git ${args[0]} failed: ${cause.replace(/^(fatal|error): /, "")}`,
    help: /to write|write error|No space left|insufficient permission|Permission denied/.test(stderr)
      ? "check the free disk space and the permissions of Git's folder, then run the command again"
      : "if objects are missing, fetch them (a partial clone needs its remote); git fsck finds damage",
    ...(rest.length > 0 && { excerpt: rest.slice(0, 10) }),
  });
}

export function lines(output: string): string[] {
  return output.split("\n").filter(Boolean);
}

/** The items of output that was asked for with `-z`. */
export function records(output: string): string[] {
  return output.split("\0").slice(0, -1);
}

export const LIST_INDEX = ["ls-files", "--stage", "-z"];

/** A file in the index. While it has a conflict, the stages 1 to 3 hold the base's, ours and theirs. */
export interface IndexEntry extends GitFile {
  path: string;
  stage: number;
}

/** The output of `LIST_INDEX`, whose items are `MODE ID STAGE`, a tab and the path. */
export function indexEntries(output: string): IndexEntry[] {
  return records(output).map((item) => {
    const tab = item.indexOf("\t");
    return {
      path: item.slice(tab + 1),
      mode: item.slice(0, 6),
      id: item.slice(7, tab - 2),
      stage: Number(item[tab - 1]),
    };
  });
}
