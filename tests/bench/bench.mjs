import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const projectRoot = fileURLToPath(new URL("../..", import.meta.url));
const bin = join(projectRoot, "dist/bin/intrinsic-ledger.js");

// NODE_EXTRA_CA_CERTS slows Node's start, which would make every ratio too easy.
const kept = Object.entries(process.env).filter(
  ([name]) => !/^(NODE_(EXTRA_CA_CERTS|OPTIONS|COMPILE_CACHE)$|GIT|CI_)/.test(name),
);
const env = {
  ...Object.fromEntries(kept),
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_AUTHOR_NAME: "Bench",
  GIT_AUTHOR_EMAIL: "bench@example.com",
  GIT_COMMITTER_NAME: "Bench",
  GIT_COMMITTER_EMAIL: "bench@example.com",
};

/** A command is `{ program, args, cwd?, input?, status?, before? }`. `before` runs ahead of it each time, untimed. */
export const cli = (cwd, ...args) => ({ program: process.execPath, args: [bin, ...args], cwd });
export const emptyNode = { program: process.execPath, args: ["-e", "0"] };

/** Runs a command, which must exit with its `status` (default 0): a run that fails is no measurement. */
export function run({ program, args, cwd, input, status = 0 }, { output = "pipe", more = {} } = {}) {
  const stdio = ["pipe", output, "pipe"];
  const result = spawnSync(program, args, {
    cwd,
    input,
    stdio,
    env: { ...env, ...more },
    encoding: "utf8",
    maxBuffer: 2 ** 30,
  });
  if (result.status === status) return result.stdout;
  throw new Error(
    `${program} ${args.join(" ")} exited with ${result.status}\n${result.error ?? ""}${result.stdout ?? ""}${result.stderr}`,
  );
}

export const git = (cwd, ...args) => run({ program: "git", args, cwd }).trim();

export class Bench {
  #folders = [];

  constructor(runs, report) {
    this.runs = runs;
    this.report = report;
  }

  /** A folder that is removed when the case ends. */
  scratch() {
    this.#folders.push(realpathSync(mkdtempSync(join(tmpdir(), "intrinsic-ledger-bench-"))));
    return this.#folders.at(-1);
  }

  cleanUp() {
    for (const folder of this.#folders) rmSync(folder, { recursive: true, force: true });
  }

  /** Reports one command's time over another's. They take turns, so that a busy moment slows both. */
  ratio(label, command, baseline, { runs = 15, ...target } = {}) {
    const times = [[], []];
    for (let n = 0; n < (this.runs ?? runs); n++) {
      for (const [side, timed] of [command, baseline].entries()) {
        timed.before?.();
        const start = performance.now();
        run(timed, { output: "ignore" });
        times[side].push(performance.now() - start);
      }
    }
    const [ours, theirs] = times.map((all) => all.sort((a, b) => a - b)[all.length >> 1]);
    this.row(label, ours / theirs, "x", { ...target, detail: `${ours.toFixed(0)} ms against ${theirs.toFixed(0)} ms` });
  }

  /** The peak resident memory of a Node command's own process, in MB. It is a run of its own, and is not timed. */
  peak(command) {
    const file = join(this.scratch(), "peak");
    command.before?.();
    const args = ["--import", new URL("peak-memory.mjs", import.meta.url).href, ...command.args];
    run({ ...command, args }, { output: "ignore", more: { PEAK_MEMORY_FILE: file } });
    return (Number(readFileSync(file, "utf8")) * 1024) / 1e6;
  }

  /** Reports any figure, with `atMost` or `atLeast` if it has a target. */
  row(label, value, unit, { atMost, atLeast, detail } = {}) {
    const met = (atMost ?? atLeast) && value <= (atMost ?? Infinity) && value >= (atLeast ?? 0);
    this.report({ label, value, unit, atMost, atLeast, met, detail });
  }
}
