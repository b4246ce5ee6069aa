import { expect, test } from "vitest";
import { check } from "../../src/index.js";
import { cudaOxideRepository } from "../support/cuda-oxide.js";
import { addServer, breakLedger, expectBlocked, hookedRepository, tryCommit } from "../support/hooks.js";
import { ownedRepository, reword } from "../support/owned.js";
import { Sandbox } from "../support/sandbox.js";

const rows = (text: string) => ({ "ops.txt": `${text.replaceAll(" ", "\n")}\n` });

function guardedTable() {
  const repo = Sandbox.repository();
  repo.commit(rows("a=1 b=2 c=3 d=4"));
  expect(repo.cli("init", "--ledger", "ops.txt").status).toBe(0);
  repo.commit();
  return repo;
}

test.each([
  ["a=1 b=2 c=3 d=9", "d was 4, and is now 9"],
  ["a=1 b=2 c=8 d=9", "2 published rows were renumbered"],
  ["a=1 b=2", "2 published rows were removed"],
  ["a=1 b=2 c=3 d=4 a=5", "ID 5 (a) repeats the name of ID 1 (a)"],
])("where there is only a table with no name, %s is blocked with no word of `ids`", (text, message) => {
  const { output, status } = tryCommit(guardedTable().write(rows(text)));
  expect([status, output]).toEqual([1, expect.stringContaining(message)]);
  expect(output).not.toMatch(/\bids\b/);
});

test("accept does not name a table that has no name", () => {
  const { output } = guardedTable().write(rows("a=1 b=2 c=3 e=4")).cli("accept", "--reason", "Clearer.");
  expect(output).toContain("4: d → e");
  expect(output).not.toMatch(/\bids\b/);
});

test("audit, log and diff do not name a table that has no name, and their JSON still does", () => {
  const repo = guardedTable();
  repo.commit(rows("a=1 b=2 c=3 d=4 e=5"));
  expect(repo.cli("audit").stdout).toMatch(/\d {2}5 rows {2}1 added \(5\)/);
  expect(repo.cli("log", "e").stdout).toContain("  ID 5 (e) added");
  expect(repo.cli("diff", "HEAD~").stdout).toContain("ok       ID 5 (e) was added");
  expect(repo.json("log", "e").events).toMatchObject([{ table: "ids" }]);
});

test("an audit that finds no ledger tells of --ledger", () => {
  const repo = Sandbox.repository();
  repo.commit(rows("a=1 b=2"));
  expect(repo.cli("audit")).toMatchObject({ status: 2, stderr: expect.stringContaining("with --ledger FILE") });
});

test("an output that is behind several inputs lists them", async () => {
  const inputs = ["intrinsics/overlay/toys.toml", "intrinsics/imported.json", "intrinsics/abi-v1.toml"];
  const guarded = cudaOxideRepository();
  for (const path of inputs) guarded.write({ [path]: `${guarded.read(path)}\n` });
  const owned = reword(await ownedRepository());
  const cases = [
    [guarded, `${inputs[0]}, ${inputs[1]} and ${inputs[2]}`],
    [owned, "catalog/overlay.toml and the shards in catalog/overlay/"],
  ] as const;
  for (const [repo, named] of cases) {
    const [finding] = (await check({ repoRoot: repo.root })).findings;
    expect(finding.message).toBe(`This file is not what ${named} now give.`);
    expect(finding).not.toHaveProperty("behind");
  }
});

test("in a monorepo, a blocked commit or push says which project it is about", () => {
  const repo = hookedRepository("gpu/");
  addServer(repo);
  const commit = tryCommit(breakLedger(repo, "gpu/"));
  repo.git("commit", "--all", "--no-verify", "--message", "Break");
  for (const result of [commit, repo.run("git", ["push", "origin", "main"])]) {
    expectBlocked(result);
    expect(result.output).toContain("this is about the project in gpu/");
  }
  expect(tryCommit(breakLedger(hookedRepository())).output).not.toContain("this is about");
});

test("the owner of a table finds their commands first in the help, and is never told of a catalog", () => {
  const repo = guardedTable();
  const [, ownHelp] = repo.cli("--help").stdout.split(/^(?=Guard tables|Keep generated)/m);
  expect(ownHelp).toMatch(/^Guard tables.*\n {2}init .*\n {2}audit .*\n {2}accept .*\n {2}log /s);
  const own = "check|check --staged|check-intrinsics|audit|list|show a|show z|log a|diff HEAD~ --format markdown";
  const others = "probe --all|generate|sync|retire a|coverage|reconcile|hooks status|hooks install --help";
  const said = `${own}|${others}`.split("|").map((command) => repo.cli(...command.split(" ")).output);
  repo.commit(rows("a=1 b=2 c=3 d=4 e=6"));
  said.push(tryCommit(repo.write(rows("a=9 b=2 c=3 d=4 e=6 f=5"))).output);
  for (const text of said) expect(text).not.toMatch(/catalog|Intrinsic ABI/);
});
