// Writes the bytecode from which the command line starts. V8 compiles a function at its first call, and loading bytecode
// takes time too, so the best file holds just the functions that the gates call. Rehearsing the gates finds those.
import { spawnSync } from "node:child_process";
import { appendFileSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { devNull, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Script } from "node:vm";

const recorder = fileURLToPath(new URL("record-bytecode.mjs", import.meta.url));

// The build may run inside a hook, whose variables would point Git at the user's repository, or in CI.
const kept = Object.entries(process.env).filter(([name]) => !/^(GIT|CI_|INTRINSIC_LEDGER_|NODE_OPTIONS$)/.test(name));
const env = { ...Object.fromEntries(kept), GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: "1" };

export function writeBytecode(bin) {
  writeFileSync(`${bin}/main.bytecode`, new Script(readFileSync(`${bin}/main.js`, "utf8")).createCachedData());
  const folder = mkdtempSync(join(tmpdir(), "intrinsic-ledger-build-"));
  try {
    rehearse(bin, folder);
  } catch (error) {
    console.error(`The command line will start a little more slowly, since its rehearsal failed: ${error.message}`);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function rehearse(bin, folder) {
  const run = (program, ...args) => {
    const { status, error, stdout, stderr } = spawnSync(program, args, { cwd: folder, env, encoding: "utf8" });
    if (status !== 0) throw error ?? new Error(`${args.join(" ")}\n${stdout}${stderr}`);
  };
  const git = (...args) => run("git", "-c", "user.name=Build", "-c", "user.email=build@example.com", ...args);
  const recorded = (...args) => run(process.execPath, recorder, bin, ...args);

  git("init", "--quiet", "--template=");
  run(process.execPath, `${bin}/intrinsic-ledger.js`, "init", "--no-hooks");
  git("add", "--all");
  git("commit", "--quiet", "--message", "Start");
  const [shard] = readdirSync(join(folder, "catalog/overlay"));
  appendFileSync(join(folder, "catalog/overlay", shard), "# A change\n");
  git("add", "--all");
  run(process.execPath, `${bin}/intrinsic-ledger.js`, "check");
  recorded("hook", "pre-commit");
  git("checkout", "--quiet", "-b", "work");
  git("commit", "--quiet", "--message", "Change");
  recorded("check");
  recorded("check-abi-history");

  // A table in a header takes other ways than a catalog does.
  const table = (rows) => writeFileSync(join(folder, "wire.h"), `enum Message {\n${rows}};\n`);
  table("  PING = 1,\n");
  for (const path of ["catalog/abi-v1.toml", "wire.h"]) {
    appendFileSync(join(folder, "policy/policy.toml"), `\n[[ledger]]\npath = "${path}"\n`);
  }
  git("add", "--all");
  git("commit", "--quiet", "--message", "Guard a table");
  table("  PING = 1,\n  PONG = 2,\n");
  git("add", "--all");
  recorded("hook", "pre-commit");
  git("commit", "--quiet", "--message", "Add a row");
  recorded("audit");
}
