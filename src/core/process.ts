import { spawn } from "node:child_process";
import { onExit } from "signal-exit";
import { CannotCheck } from "./errors.js";

export interface ProcessOptions {
  input?: string;
  cwd?: string;
  /** The child's whole environment. The default is ours. */
  env?: NodeJS.ProcessEnv;
  /** The default is two minutes. */
  timeoutMs?: number;
}

export interface Finished {
  /** `null` if a signal ended it. */
  status: number | null;
  signal: NodeJS.Signals | null;
  timedOut: boolean;
  stdout: string;
  stderr: string;
}

const MAX_OUTPUT_BYTES = 256 * 2 ** 20;

/**
 * Runs a program with no shell. It and its own children are killed at the time limit, and when we exit. A failure is
 * a result; only a program that cannot be started throws.
 */
export function runProcess(program: string, args: readonly string[], options: ProcessOptions = {}): Promise<Finished> {
  const { input, cwd, env, timeoutMs = 120_000 } = options;
  return new Promise((resolve, reject) => {
    // A process group of its own lets one signal reach the programs that a driver such as nvcc starts.
    const grouped = process.platform !== "win32";
    const child = spawn(program, args, { cwd, env, detached: grouped });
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

    const stdout: Buffer[] = [];
    const stderr: Buffer[] = [];
    let size = 0;
    const collect = (chunks: Buffer[]) => (chunk: Buffer) => {
      size += chunk.length;
      if (size > MAX_OUTPUT_BYTES) kill();
      else chunks.push(chunk);
    };
    child.on("error", (error) => {
      clearTimeout(timer);
      forget();
      const help = "check that it is installed and executable";
      reject(new CannotCheck({ message: `cannot run ${program}: ${error.message}`, help }));
    });
    child.on("close", (status, signal) => {
      clearTimeout(timer);
      forget();
      resolve({ status, signal, timedOut, stdout: `${Buffer.concat(stdout)}`, stderr: `${Buffer.concat(stderr)}` });
    });
    child.stdout?.on("data", collect(stdout));
    child.stderr?.on("data", collect(stderr));
    // A program may end before it has read its input; its status tells why.
    child.stdin?.on("error", () => {}).end(input);
  });
}

/** How a program failed, to follow its name: "exited with status 1". */
export function describeEnd({ status, signal, timedOut }: Finished): string {
  return timedOut ? "did not finish in time" : signal ? `died of ${signal}` : `exited with status ${status}`;
}

/** Whether it was stopped from outside, by a limit on time or memory. That says nothing of its input. */
export function wasKilled({ timedOut, signal }: Finished): boolean {
  return timedOut || signal === "SIGKILL";
}
