import { rmSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import {
  breakLedger,
  expectBlocked,
  expectPassed,
  install,
  LEDGER,
  ledgerRepository,
  tryCommit,
} from "../../support/hooks.js";
import { append } from "../../support/ledger-text.js";
import { ownedRepository, PROBES, SHARD } from "../../support/owned.js";
import { prepared } from "../../support/prepared.js";
import { Sandbox } from "../../support/sandbox.js";

const hookedCatalog = prepared(async () => install(await ownedRepository()));
const handEdit = (repo: Sandbox) => repo.replace(PROBES, "define ", "define  ");
const reword = (repo: Sandbox, word = "running total") => repo.replace(SHARD, /(?<=bytes to an )[\w ]+/, word);

test.each<[string, (repo: Sandbox) => unknown, string[]]>([
  ["a staged edit", (repo) => handEdit(repo).git("add", PROBES), []],
  ["an edit in commit -a", handEdit, ["--all"]],
  ["an edit in commit PATH", handEdit, ["--", PROBES]],
  ["an edit in commit --amend", handEdit, ["--all", "--amend"]],
  ["a deletion", (repo) => repo.git("rm", "--quiet", PROBES), []],
  ["a rename", (repo) => repo.git("mv", PROBES, "probes.ll"), []],
  [
    "a symlink in an output's place",
    (repo) => {
      rmSync(repo.write({ "copy.ll": repo.read(PROBES) }).path(PROBES));
      symlinkSync("../../../copy.ll", repo.path(PROBES));
    },
    ["--all"],
  ],
  [
    "a bad staged copy of a clean file",
    (repo) => {
      const clean = repo.read(PROBES);
      handEdit(repo).git("add", PROBES);
      repo.write({ [PROBES]: clean });
    },
    [],
  ],
])("%s is blocked, with the shard to edit, and nothing is written", async (_, change, args) => {
  const repo = await hookedCatalog();
  change(repo);
  const state = () => [
    repo.git("status", "--porcelain"),
    repo.git("diff"),
    repo.git("rev-parse", "HEAD"),
    repo.git("stash", "list"),
  ];
  const before = state();
  const result = tryCommit(repo, args);
  expectBlocked(result, "generated/hand-edit");
  expect(result.output).toContain(SHARD);
  expect(state()).toEqual(before);
});

test("an edit that is not being committed blocks nothing, and a passing hook says nothing", async () => {
  const repo = await hookedCatalog();
  handEdit(repo).replace(SHARD, "[modifiers]", "# A comment.\n[modifiers]").git("add", SHARD);
  expect(tryCommit(repo, ["--quiet"])).toMatchObject({ status: 0, output: "" });

  repo.write({ "README.md": "hello\n" }).git("add", "README.md", PROBES);
  expectPassed(tryCommit(repo, ["--", "README.md"]));
});

test("the first commit is judged too", () => {
  const repo = install(Sandbox.repository().write({ [LEDGER]: append(undefined, "add", "add") }));
  repo.git("add", "--all");
  expectBlocked(tryCommit(repo), "ledger/duplicate");
  expectPassed(tryCommit(repo.write({ [LEDGER]: append(undefined, "add") })));
});

test("a stale output is blocked, or regenerated from the staged half of a shard on request", async () => {
  const repo = await hookedCatalog();
  reword(repo).git("add", SHARD);
  reword(repo, "unstaged words");
  expectBlocked(tryCommit(repo, []), "generated/stale");

  expectPassed(tryCommit(repo, [], { INTRINSIC_LEDGER_REGENERATE: "1" }));
  expect(repo.git("grep", "-l", "running total", "HEAD")).toContain("catalog/generated/");
  expect(repo.run("git", ["grep", "unstaged words", "HEAD"]).status).toBe(1);
  expect(repo.git("status", "--porcelain")).toBe(`M ${SHARD}`);
});

test("a clean merge that brings in a bad file is blocked", () => {
  const repo = ledgerRepository();
  repo.git("checkout", "--quiet", "-b", "bad");
  breakLedger(repo).commit();
  repo.git("checkout", "--quiet", "main");
  repo.commit({ "README.md": "more\n" });
  expectBlocked(install(repo).run("git", ["merge", "bad"]));
  expectBlocked(tryCommit(repo, []));
});

test("a merge of main that drops main's new rows is blocked, though it changes nothing", () => {
  const repo = ledgerRepository();
  repo.git("branch", "side");
  repo.commit({ [LEDGER]: append(repo.read(LEDGER), "div") });
  repo.git("checkout", "--quiet", "side");
  repo.commit({ "README.md": "more\n" });
  expectBlocked(install(repo).run("git", ["merge", "--strategy=ours", "main"]), "ledger/entry-removed");
});
