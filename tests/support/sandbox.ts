import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { runHosted } from "./hosted-cli.js";

export const projectRoot = fileURLToPath(new URL("../..", import.meta.url));
export const bin = join(projectRoot, "dist/bin/intrinsic-ledger.js");

/** For `test.skipIf`: true when something is absent. CI skips nothing, so there the test runs and fails. */
export const lacks = (present: unknown) => !present && !process.env.CI;

/** A temporary folder that is removed when the current test ends. */
export function scratch() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "intrinsic-ledger-")));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  return root;
}

/** A folder in which a test writes files and runs real Git and the bundled command line. */
export class Sandbox {
  constructor(readonly root = scratch()) {}

  static repository() {
    const sandbox = new Sandbox();
    sandbox.git("init", "--quiet", "--initial-branch=main");
    return sandbox;
  }

  path = (path: string) => join(this.root, path);
  read = (path: string) => readFileSync(this.path(path), "utf8");
  exists = (path: string) => existsSync(this.path(path));

  /** Writes each file; `null` deletes it. */
  write(files: Record<string, string | Uint8Array | null>) {
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(this.path(path)), { recursive: true });
      if (content === null) rmSync(this.path(path), { recursive: true });
      else writeFileSync(this.path(path), content);
    }
    return this;
  }

  /** Replaces the first match, and throws if there is none, so that a test cannot edit nothing. */
  replace(path: string, from: string | RegExp, to: string) {
    const before = this.read(path);
    const after = before.replace(from, () => to);
    if (after === before) throw new Error(`${path} has no ${from}`);
    return this.write({ [path]: after });
  }

  run(program: string, args: string[], env: NodeJS.ProcessEnv = {}) {
    const { status, stdout, stderr, error } = spawnSync(program, args, {
      cwd: this.root,
      env: { ...process.env, ...env },
      encoding: "utf8",
      maxBuffer: 2 ** 30,
    });
    if (error) throw error;
    return { status, stdout, stderr, output: stdout + stderr };
  }

  /** Runs Git, which must succeed. */
  git(...args: string[]) {
    const { status, stdout, output } = this.run("git", args);
    if (status !== 0) throw new Error(`git ${args.join(" ")} failed:\n${output}`);
    return stdout.trim();
  }

  /** Writes the files, commits everything and returns the commit's ID. */
  commit(files: Record<string, string | Uint8Array | null> = {}, message = "Change", ...flags: string[]) {
    // A test's process is large, and so starts one shell sooner than three Gits.
    const steps = 'git add --all && git commit --quiet --allow-empty "$@" && git rev-parse HEAD';
    const { status, stdout, output } = this.write(files).run("/bin/sh", [
      "-c",
      steps,
      "sh",
      "--message",
      message,
      ...flags,
    ]);
    if (status !== 0) throw new Error(`the commit failed:\n${output}`);
    return stdout.trim();
  }

  /** A copy of this repository, with its work tree, its index and whatever Git was in the middle of. */
  copy() {
    const copy = new Sandbox();
    // The index knows a file by its inode too. A bare repository has none.
    const steps = 'cp -Rp . "$0" && cd "$0" && if [ -e .git ]; then git update-index -q --unmerged --refresh; fi';
    const { status, output } = this.run("/bin/sh", ["-c", steps, copy.root]);
    if (status !== 0) throw new Error(output);
    return copy;
  }

  cli = (...args: string[]) => this.cliWith({}, ...args);
  cliWith = (env: NodeJS.ProcessEnv, ...args: string[]) => runHosted(bin, this.root, args, env);

  /** Runs the command line, and kills it just before its `nth` change to a file or the index. False if it ended first. */
  killedAt(nth: number, ...args: string[]) {
    const preload = join(projectRoot, "tests/support/kill-at.cjs");
    return this.run(process.execPath, ["--require", preload, bin, ...args], { KILL_AT: String(nth) }).status === null;
  }

  /** The command's JSON report, with its exit code as `status`. */
  json(...args: string[]) {
    const { status, stdout } = this.cli(...args, "--format", "json");
    return { ...JSON.parse(stdout), status };
  }
}
