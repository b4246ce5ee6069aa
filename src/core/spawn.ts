// The hook's quick path runs Git through this, so what only long runs need, such as time limits, is in process.ts.
import {
  type ChildProcessWithoutNullStreams,
  type SpawnOptionsWithoutStdio,
  spawn,
  spawnSync,
} from "node:child_process";

export type Child = ChildProcessWithoutNullStreams;

export interface Ended {
  /** `null` if a signal ended it. */
  status: number | null;
  signal: NodeJS.Signals | null;
  stdout: Buffer;
  stderr: string;
}

/** Starts a program with no shell. Every process that we run starts in this file. */
export function start(
  program: string,
  args: readonly string[],
  { cwd, env, detached }: Pick<SpawnOptionsWithoutStdio, "cwd" | "env" | "detached">,
): Child {
  const child = spawn(program, args, { cwd, env, detached, windowsHide: true });
  // A program may end before it has read its input; its status tells why.
  child.stdin?.on("error", () => {});
  return child;
}

/** Hands a child its whole input, and waits for its end. Rejects only if it could not be started. */
export function finish(child: Child, input?: string | Uint8Array): Promise<Ended> {
  return new Promise((resolve, reject) => {
    const stdout: Buffer[] = [];
    const stderr: Buffer[] = [];
    child.on("error", reject);
    child.on("close", (status, signal) =>
      resolve({ status, signal, stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr).toString() }),
    );
    child.stdout?.on("data", (chunk) => stdout.push(chunk));
    child.stderr?.on("data", (chunk) => stderr.push(chunk));
    child.stdin?.end(input);
  });
}

/** For a caller that cannot wait on a promise: a program's output, or `undefined` if it failed or could not start. */
export function outputOf(program: string, args: readonly string[], cwd: string): string | undefined {
  const { status, stdout } = spawnSync(program, args, { cwd, encoding: "utf8", windowsHide: true });
  return status === 0 ? stdout : undefined;
}
