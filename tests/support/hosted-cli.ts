// Starting Node and loading the bundle take half of a short command's time. So the commands that a test types run one
// after another in a process that stays: see cli-host.cjs. Hooks, and tests of the process itself, start their own.
import { execFileSync, spawn } from "node:child_process";
import { mkdtempSync, openSync, readFileSync, readSync, truncateSync, writeFileSync, writeSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const HOST = fileURLToPath(new URL("cli-host.cjs", import.meta.url));

/** A test waits for a command without yielding, so the two processes talk through named pipes. */
function startHost(bin: string) {
  const folder = mkdtempSync(join(tmpdir(), "cli-host-"));
  const at = (name: string) => join(folder, name);
  const pipes = [at("requests"), at("replies")];
  execFileSync("mkfifo", pipes);
  const outputs = [at("stdout"), at("stderr")].map((path) => openSync(path, "a"));
  spawn(process.execPath, [HOST, bin, ...pipes], { stdio: ["ignore", ...outputs] }).unref();
  return { at, requests: openSync(pipes[0], "w"), replies: openSync(pipes[1], "r") };
}

let host: ReturnType<typeof startHost> | undefined;

export function runHosted(bin: string, cwd: string, args: string[], env: NodeJS.ProcessEnv) {
  host ??= startHost(bin);
  const { at, requests, replies } = host;
  writeFileSync(at("request.json"), JSON.stringify({ args, cwd, env: { ...process.env, ...env } }));
  writeSync(requests, "\n");
  const status = Buffer.alloc(1);
  const hasReplied = readSync(replies, status) > 0;
  const [stdout, stderr] = [at("stdout"), at("stderr")].map((path) => {
    const text = readFileSync(path, "utf8");
    truncateSync(path);
    return text;
  });
  if (hasReplied) return { status: status[0], stdout, stderr, output: stdout + stderr };
  host = undefined;
  throw new Error(`${args.join(" ")} ended its process:\n${stdout}${stderr}`);
}
