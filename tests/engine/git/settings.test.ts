import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, expect, test } from "vitest";
import { cacheFolder } from "../../../src/intrinsics/toolchain/find.js";
import {
  addServer,
  breakLedger,
  expectBlocked,
  expectPassed,
  LEDGER,
  ledgerRepository,
  tryCommit,
} from "../../support/hooks.js";
import { append } from "../../support/ledger-text.js";
import { ownedRepository, SHARD } from "../../support/owned.js";
import { lacks, Sandbox } from "../../support/sandbox.js";

const cli = (folder: Sandbox, env: NodeJS.ProcessEnv, ...args: string[]) => folder.cliWith(env, ...args);

/** A Git that `.ci/run` installs, and the environment that puts it first. */
function otherGit(name: string) {
  const folder = join(cacheFolder(), `../git-${name}/bin`);
  return { found: existsSync(join(folder, "git")), env: { PATH: folder + delimiter + process.env.PATH } };
}

const german = { LC_ALL: "C.UTF-8", LANGUAGE: "de" };
const speaksGerman = new Sandbox("/").run("git", ["rev-parse"], german).output.includes("Kein Git-Repository");

test.skipIf(lacks(speaksGerman))("a Git that speaks German is understood", () => {
  const folder = new Sandbox();
  expect(folder.run("git", ["rev-parse"], german).output).toContain("Kein Git-Repository");
  expect(cli(folder, german, "init").output).toContain("help: run: git init");
});

const [tooOld, oldest] = [otherGit("2.20"), otherGit("2.24")];

test.skipIf(lacks(tooOld.found))("a Git that is too old is named, with the oldest that works", () => {
  const repo = ledgerRepository();
  for (const command of ["init", "audit", "check --staged", "hooks install", "hooks status", "hook pre-commit"]) {
    const { status, output } = cli(repo, tooOld.env, ...command.split(" "));
    expect(output).toMatch(/Git 2\.20\.\d+ is too old: this needs Git 2\.24 or later/);
    expect({ status, output }).toEqual({ status: 2, output: expect.not.stringContaining("fsck") });
  }
});

test.skipIf(lacks(oldest.found))("the oldest Git commits, merges, pushes and audits", async () => {
  const { env } = oldest;
  const repo = ledgerRepository();
  const git = (...args: string[]) => repo.run("git", args, env);
  expect(git("version").stdout).toContain("2.24.");
  expectPassed(cli(addServer(repo), env, "hooks", "install"));
  expectPassed(cli(repo, env, "hooks", "install"));
  repo.git("branch", "side");
  for (const [branch, row] of Object.entries({ main: "div", side: "neg" })) {
    repo.git("checkout", "--quiet", branch);
    expectPassed(tryCommit(repo.write({ [LEDGER]: append(repo.read(LEDGER), row) }), ["--all"], env));
  }
  expectPassed(git("push", "origin", "main"));
  expect(git("merge", "--no-edit", "main")).toMatchObject({ status: 0, output: expect.stringContaining("renumbered") });
  expectPassed(cli(repo, env, "check-abi-history"));
  expectPassed(cli(repo, env, "audit", "main"));
  expectBlocked(tryCommit(breakLedger(repo), ["--all"], env));

  const owned = await ownedRepository();
  owned.replace(SHARD, "to an accumulator", "to a sum").git("add", SHARD);
  expectPassed(cli(owned, env, "generate", "--staged"));
  expectPassed(cli(owned, env, "check", "--staged"));
});

describe("with safe.bareRepository=explicit", () => {
  function setting() {
    const home = new Sandbox().write({ config: "[safe]\nbareRepository = explicit\n" });
    return { GIT_CONFIG_GLOBAL: home.path("config") };
  }

  test("a server that is named gets its hook, can be audited, and refuses a bad push", () => {
    const [repo, env] = [ledgerRepository(), setting()];
    const server = addServer(repo);
    for (const command of ["hooks install", "hooks status", "audit"]) {
      expectPassed(cli(new Sandbox(), env, ...command.split(" "), "--repo-root", server.root));
    }
    breakLedger(repo).commit();
    expectBlocked(repo.run("git", ["push", "origin", "main"], env));
    expectPassed(cli(server, env, "hooks", "uninstall", "--repo-root", "."));
    expectPassed(repo.run("git", ["push", "origin", "main"], env));
  });

  test("a bare repository that was not itself named stays refused", () => {
    const [server, env] = [addServer(ledgerRepository()), setting()];
    for (const command of ["hooks install", "audit", "init", "audit --repo-root refs"]) {
      expectBlocked(cli(server, env, ...command.split(" ")), "safe.bareRepository");
    }
    expect(server.exists("hooks/pre-receive")).toBe(false);
  });

  test("so does one that came with a clone, where a hook names its folder", () => {
    const repo = ledgerRepository();
    repo.git("clone", "--quiet", "--bare", ".", "gpu");
    repo.commit();
    expectBlocked(cli(repo, setting(), "hooks", "install", "--repo-root=gpu"), "safe.bareRepository");
  });
});
