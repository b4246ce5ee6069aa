import { mkdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import {
  addServer,
  breakLedger,
  expectBlocked,
  expectPassed,
  hookedRepository,
  install,
  LEDGER,
  ledgerRepository,
  push,
  tryCommit,
} from "../../support/hooks.js";
import { append } from "../../support/ledger-text.js";
import { ownedRepository, PROBES } from "../../support/owned.js";
import { Sandbox } from "../../support/sandbox.js";
import { guard } from "../../support/team.js";

function move(repo: Sandbox, from: string, to: string, names = ["intrinsics"]) {
  mkdirSync(repo.path(to), { recursive: true });
  repo.git("mv", ...names.map((name) => from + name), to || ".");
  return repo;
}

function guarded(folder: string) {
  const repo = hookedRepository(folder);
  guard(addServer(repo), folder);
  return repo;
}

/** Every hook refuses a changed row, on a branch that starts here. */
function expectGuarded(repo: Sandbox, folder: string) {
  const start = repo.git("branch", "--show-current");
  repo.git("checkout", "--quiet", "-B", "bad");
  expectBlocked(tryCommit(breakLedger(repo, folder)));
  expectPassed(tryCommit(repo, ["--all", "--no-verify"]));
  const stopped = push(repo, "bad");
  expectBlocked(stopped);
  expect(stopped.output).not.toContain("remote:");
  expectBlocked(push(repo, "--no-verify", "bad"));
  repo.git("checkout", "--quiet", start);
  expectBlocked(repo.run("git", ["merge", "--no-ff", "bad"]));
  repo.git("merge", "--abort");
}

describe("hooks that were installed before a move", () => {
  test.each([
    ["", "gpu/"],
    ["gpu/", ""],
    ["gpu/", "libs/cuda/"],
  ])("from %j to %j pass it, and go on guarding", (from, to) => {
    const repo = guarded(from);
    repo.git("checkout", "--quiet", "-b", "move");
    expectPassed(tryCommit(move(repo, from, to)));
    expectPassed(push(repo, "move"));
    repo.git("checkout", "--quiet", "main");
    expectPassed(repo.run("git", ["merge", "--no-ff", "--no-edit", "move"]));
    expectPassed(push(repo, "main"));
    expectPassed(tryCommit(repo.write({ [to + LEDGER]: append(repo.read(to + LEDGER), "div") })));
    expectPassed(push(repo, "main"));
    expectGuarded(repo, to);
  });

  test("follow a second move, and refuse one that changes a row", () => {
    const repo = guarded("");
    move(repo, "", "a/").commit();
    expectBlocked(tryCommit(breakLedger(move(repo, "a/", "b/"), "b/")));
    repo.replace(`b/${LEDGER}`, '"u64"', '"u32"').commit();
    expectPassed(push(repo, "main"));
    expectGuarded(repo, "b/");
  });

  test("check the outputs at the new place, and status says that the driver follows", async () => {
    const repo = await ownedRepository();
    guard(addServer(repo));
    expectPassed(tryCommit(move(install(repo), "", "gpu/", ["catalog", "policy"])));
    for (const folder of [repo, new Sandbox(repo.path("gpu"))]) {
      expect(folder.json("check-intrinsics", "--recorded")).toMatchObject({ status: 0, checked: { entries: 12 } });
    }
    expectPassed(push(repo, "main"));

    expectBlocked(tryCommit(repo.replace(`gpu/${PROBES}`, "define ", "define  ")), "generated/hand-edit");
    expectPassed(tryCommit(repo, ["--all", "--no-verify"]));
    expectBlocked(push(repo, "main"), "generated/hand-edit");
    expectBlocked(push(repo, "--no-verify", "main"), "generated/hand-edit");

    expect(repo.json("hooks", "status").hooks).toContainEqual(
      expect.objectContaining({ name: "merge-driver", fires: true }),
    );
    expectPassed(install(repo).cli("hooks", "status"));
  });
});

test("hooks that were installed after a move guard a branch from before it", () => {
  const repo = ledgerRepository();
  repo.git("branch", "old");
  move(repo, "", "gpu/").commit();
  guard(addServer(repo), "gpu");
  install(repo).git("checkout", "--quiet", "old");
  expectGuarded(repo, "");
});

test.each(["", "one/"])("a catalog that is deleted from %j has not moved to its sibling", (folder) => {
  const repo = guarded(folder);
  repo.commit({ [`two/${LEDGER}`]: repo.read(folder + LEDGER) });
  expectPassed(push(repo, "main"));
  repo.git("checkout", "--quiet", "-b", "work");
  repo.git("rm", "--quiet", folder + LEDGER);
  expectBlocked(tryCommit(repo), "ledger/deleted");
  expectPassed(tryCommit(repo, ["--no-verify"]));
  expectBlocked(push(repo, "work"), "ledger/deleted");
  expectBlocked(push(repo, "--no-verify", "work"), "ledger/deleted");
  if (folder === "") expectBlocked(repo.cli("check-abi-history"), "ledger/deleted");
});

test("at Git's root a command finds the only project, and names several", () => {
  const repo = ledgerRepository("one/");
  expect(repo.json("audit")).toMatchObject({ status: 0, checked: { entries: 2 } });
  repo.commit({ [`two/${LEDGER}`]: append(undefined, "neg") });
  expect(repo.json("check")).toMatchObject({ status: 2, findings: [{ help: expect.stringContaining("one, two") }] });
});
