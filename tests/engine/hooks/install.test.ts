import { chmodSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  addServer,
  breakLedger,
  expectBlocked,
  expectPassed,
  hookedRepository,
  install,
  LEDGER,
  ledgerRepository,
  linkPackage,
  script,
  tryCommit,
} from "../../support/hooks.js";
import { append } from "../../support/ledger-text.js";
import { projectRoot, Sandbox } from "../../support/sandbox.js";

const firing = (repo: Sandbox) =>
  Object.fromEntries(
    repo.json("hooks", "status").hooks.map((hook: { name: string; fires: boolean }) => [hook.name, hook.fires]),
  );
const ALL = { "pre-commit": true, "pre-merge-commit": true, "pre-push": true, "merge-driver": true };

function stateOf(repo: Sandbox, ...folders: string[]) {
  const files = folders.flatMap((folder) =>
    readdirSync(repo.path(folder), { withFileTypes: true }).flatMap((file) =>
      file.isDirectory() ? [] : `${folder}/${file.name}`,
    ),
  );
  return { config: repo.git("config", "--list", "--local"), files: files.map((file) => [file, repo.read(file)]) };
}

const runHusky = (repo: Sandbox) =>
  expectPassed(repo.run(process.execPath, [join(projectRoot, "node_modules/husky/bin.js")]));

test("plain hooks install twice, fire, and uninstall to what was there", () => {
  const repo = ledgerRepository();
  script(repo, ".git/hooks/pre-commit", "#!/usr/bin/env node\nconsole.log('my own hook');\n");
  repo.write({ ".git/info/attributes": "*.png binary\n" });
  const state = () => stateOf(repo, ".git/hooks", ".git/info");
  const before = state();
  expect(repo.json("hooks", "status")).toMatchObject({ status: 2, outcome: "unverified" });

  install(repo);
  const once = state();
  install(repo);
  expect(state()).toEqual(once);
  expect(firing(repo)).toEqual(ALL);
  expect(repo.git("status", "--porcelain")).toBe("");
  const blocked = tryCommit(breakLedger(repo));
  expectBlocked(blocked);
  expect(blocked.output).toContain("my own hook");

  expectPassed(repo.cli("hooks", "uninstall"));
  expectPassed(repo.cli("hooks", "uninstall"));
  expect(state()).toEqual(before);
  expectPassed(tryCommit(repo));
});

test("a kept hook still has its name, its arguments, its input and its veto", () => {
  const repo = ledgerRepository();
  addServer(repo);
  script(repo, ".git/hooks/pre-push", '#!/bin/sh\necho "$(basename "$0") $1 $(cut -d" " -f1)" >seen\n[ ! -f veto ]\n');
  install(repo).commit({ "README.md": "more\n" });
  expect(repo.write({ veto: "" }).run("git", ["push", "origin", "main"]).status).toBe(1);
  expect(repo.read("seen")).toBe("pre-push origin refs/heads/main\n");

  expectPassed(tryCommit(breakLedger(repo.write({ veto: null })), ["--all", "--no-verify"]));
  expectBlocked(repo.run("git", ["push", "origin", "main"]));
});

test("with husky, the gate joins the user's script before it exits, and names no path of this machine", () => {
  const repo = linkPackage(ledgerRepository());
  runHusky(repo);
  const own = { ".husky/pre-commit": "echo formatted\nexit 0\n", ".husky/pre-push": "cat >seen" };
  install(install(repo.write(own)));
  expect(firing(repo)).toEqual(ALL);
  expect(repo.read(".husky/pre-commit")).not.toContain(projectRoot);
  expect(repo.run("node_modules/.bin/intrinsic-ledger", ["hooks", "status"], { HUSKY: "0" }).output).toContain(
    "HUSKY=0",
  );

  addServer(repo);
  repo.commit();
  repo.git("push", "origin", "main");
  expect(repo.read("seen")).toContain("refs/heads/main");
  const blocked = tryCommit(breakLedger(repo));
  expectBlocked(blocked);
  expect(blocked.output).toContain("formatted");

  expectPassed(repo.cli("hooks", "uninstall"));
  expect(stateOf(repo, ".husky").files).toEqual(Object.entries(own));
});

test("a clone in which husky is not installed yet is guarded before and after it is", () => {
  const repo = install(ledgerRepository().write({ ".husky/pre-commit": "true\n" }));
  expectBlocked(tryCommit(breakLedger(repo)));
  runHusky(repo);
  expect(firing(repo)).toEqual(ALL);
  expectBlocked(tryCommit(repo));
});

test("a linked worktree shares plain hooks, also for a catalog in a subfolder", () => {
  const repo = ledgerRepository("gpu/my lib/");
  install(new Sandbox(repo.path("gpu/my lib/intrinsics")));
  const linked = new Sandbox();
  repo.git("worktree", "add", "--quiet", "-b", "side", linked.root);
  expect(firing(new Sandbox(linked.path("gpu/my lib")))).toEqual(ALL);
  expectPassed(tryCommit(linked.write({ "README.md": "more\n" })));
  expectBlocked(tryCommit(breakLedger(linked, "gpu/my lib/")));
});

test("status sees that husky runs nothing in a new worktree, and install mends that", () => {
  const repo = ledgerRepository();
  runHusky(repo);
  install(repo).commit();
  const linked = new Sandbox();
  repo.git("worktree", "add", "--quiet", "-b", "side", linked.root);
  expect(firing(linked)).toMatchObject({ "pre-commit": false, "merge-driver": true });
  expect(install(linked).git("status", "--porcelain")).toBe("");
  expectBlocked(tryCommit(breakLedger(linked)));
});

test("each catalog of a monorepo is installed and removed by itself", () => {
  const repo = ledgerRepository("a/");
  repo.commit({ [`b/${LEDGER}`]: append(undefined, "add") });
  install(install(repo, "--repo-root", "a"), "--repo-root", "b");
  expectPassed(repo.cli("hooks", "uninstall", "--repo-root", "a"));
  expect(firing(new Sandbox(repo.path("b")))).toEqual(ALL);
  expectPassed(tryCommit(breakLedger(repo, "a/")));
  expectBlocked(tryCommit(breakLedger(repo, "b/")));
});

test("a branch without the catalog's folder is not blocked, but deleting the folder is", () => {
  const repo = hookedRepository("gpu/");
  repo.git("rm", "-rq", "gpu");
  expectBlocked(tryCommit(repo), "ledger/deleted");
  expect(repo.exists("gpu")).toBe(false);
  repo.git("checkout", "--quiet", "--orphan", "pages");
  expectPassed(tryCommit(repo));
});

test("under a core.hooksPath in the repository, the hooks go there", () => {
  const repo = ledgerRepository();
  repo.git("config", "core.hooksPath", "tools/hooks");
  expect(install(repo).exists("tools/hooks/pre-commit")).toBe(true);
  expectBlocked(tryCommit(breakLedger(repo)));
});

test("a core.hooksPath outside the repository is left as it is, and its hooks still run", () => {
  const shared = new Sandbox();
  script(shared, "hooks/pre-commit", "#!/bin/sh\necho shared pre-commit\n");
  script(shared, "hooks/commit-msg", "#!/bin/sh\necho shared commit-msg\n");
  const repo = ledgerRepository();
  repo.git("config", "core.hooksPath", shared.path("hooks"));
  const config = repo.git("config", "--list", "--local");

  install(install(repo));
  expect(readdirSync(shared.path("hooks"))).toEqual(["commit-msg", "pre-commit"]);
  expect(tryCommit(repo, ["--allow-empty"]).output).toMatch(/shared pre-commit\nshared commit-msg/);
  expectBlocked(tryCommit(breakLedger(repo)));
  expectPassed(repo.cli("hooks", "uninstall"));
  expect(repo.git("config", "--list", "--local")).toBe(config);
});

test("status names what keeps each hook from firing", () => {
  const repo = hookedRepository();
  chmodSync(repo.path(".git/hooks/pre-commit"), 0o644);
  repo.replace(".git/hooks/pre-push", "# >>>", "exit 0\n# >>>");
  script(repo, ".git/hooks/pre-merge-commit", "#!/bin/sh\n# intrinsic-ledger hook pre-merge-commit\n");
  repo.git("config", "--unset", "merge.intrinsic-ledger.driver");
  expect(repo.json("hooks", "status").hooks.map((hook: { detail: string }) => hook.detail)).toEqual([
    ".git/hooks/pre-commit is not executable",
    ".git/hooks/pre-merge-commit does not call intrinsic-ledger",
    ".git/hooks/pre-push ends before it comes to our lines",
    "merge.intrinsic-ledger.driver is not set",
  ]);
  expect(firing(install(repo))).toEqual(ALL);
});

test("with no node on PATH a hook takes the recorded one, and then blocks", () => {
  const repo = hookedRepository();
  const tools = new Sandbox();
  symlinkSync(repo.run("sh", ["-c", "command -v git"]).stdout.trim(), tools.path("git"));
  const env = { PATH: tools.root };
  expectPassed(tryCommit(repo, ["--allow-empty"], env));
  expectBlocked(tryCommit(breakLedger(repo), ["--all"], env));

  repo.git("config", "intrinsic-ledger.node", tools.path("node"));
  expectBlocked(tryCommit(repo, ["--all"], env), "there is no node on PATH");
});
