// What `npm start` and `npm test` share. It must run before anything is installed, so it imports Node alone.
import { spawnSync } from "node:child_process";
import { readFileSync, statSync } from "node:fs";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));
export const bin = "dist/bin/intrinsic-ledger.js";

const flagsByVersion = JSON.parse(readFileSync(`${root}src/cli/v8-flags.json`, "utf8"));

/** The command line's flags for V8 serve any Node that runs much code a few times each, as tsc and the tests do. */
export const TUNING = flagsByVersion[Number.parseInt(process.versions.v8, 10)] ?? [];

/** Runs a Node script in the project's root, and returns its exit code. */
export function node(args, stdout = "inherit") {
  return spawnSync(process.execPath, args, { cwd: root, stdio: ["inherit", stdout, "inherit"] }).status ?? 2;
}

/** As `node`, for a step of the set-up: it prints to stderr, so that stdout holds the job's own report alone. */
export function setUp(args) {
  return node(args, process.stderr);
}

export function mustSetUp(args) {
  if (setUp(args) !== 0) process.exit(2);
}

/** Installs the packages if they are missing or older than the lock file, and bundles the command line. */
export function installAndBuild() {
  const modified = (path) => statSync(root + path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (modified("node_modules/.package-lock.json") < modified("package-lock.json")) {
    const npm = process.env.npm_execpath;
    if (!npm) throw new Error("run this through npm, as `npm start` or `npm test`");
    mustSetUp([npm, "ci", "--include=dev"]);
  }
  mustSetUp(["scripts/build.mjs"]);
}
