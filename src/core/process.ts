import { onExit } from "signal-exit";
import { CannotCheck } from "./errors.js";
import { type Ended, finish, start } from "./spawn.js";

export interface ProcessOptions {
  input?: string;
  cwd?: string;
  /** The child's whole environment. The default is ours. */
  env?: NodeJS.ProcessEnv;
  /** The default is two minutes. */
  timeoutMs?: number;
}

export interface Finished extends Omit<Ended, "stdout"> {
  stdout: string;
  timedOut: boolean;
}

const MAX_OUTPUT_BYTES = 256 * 2 ** 20;

/**
 * Runs a program with no shell. It and its own children are killed at the time limit, and when we exit. A failure is
 * a result; only a program that cannot be started throws.
 */
export async function runProcess(
  program: string,
  args: readonly string[],
  options: ProcessOptions = {},
): Promise<Finished> {
  const { input, cwd, env, timeoutMs = 120_000 } = options;
  // A process group of its own lets one signal reach the programs that a driver such as nvcc starts.
  const grouped = process.platform !== "win32";
  const child = start(program, args, { cwd, env, detached: grouped });
  const kill = (): void => {
    try {
      if (child.pid !== undefined) process.kill(grouped ? -child.pid : child.pid, "SIGKILL");
    } catch {
      // It has ended by itself.
    }
  };
  const forget = onExit(kill);
  let timedOut = false;
  const timer = setTimeout(() => {
    timedOut = true;
    kill();
  }, timeoutMs);
  let size = 0;
  const limitOutput = (chunk: Buffer): void => {
    size += chunk.length;
    if (size > MAX_OUTPUT_BYTES) kill();
  };
  child.stdout?.on("data", limitOutput);
  child.stderr?.on("data", limitOutput);
  try {
    const ended = await finish(child, input);
    return { ...ended, stdout: ended.stdout.toString(), timedOut };
  } catch (error) {
    const help = "check that it is installed and executable";
    throw new CannotCheck({ message: `cannot run ${program}: ${(error as Error).message}`, help });
  } finally {
    clearTimeout(timer);
    forget();
  }
}

/** How a program failed, to follow its name: "exited with status 1". */
export function describeEnd({ status, signal, timedOut }: Finished): string {
  return timedOut ? "did not finish in time" : signal ? `died of ${signal}` : `exited with status ${status}`;
}

/** Whether it was stopped from outside, by a limit on time or memory. That says nothing of its input. */
export function wasKilled({ timedOut, signal }: Finished): boolean {
  return timedOut || signal === "SIGKILL";
}
