import { expect, test } from "vitest";
import { expectPassed, install, LEDGER, ledgerRepository } from "../../support/hooks.js";
import { append } from "../../support/ledger-text.js";

const ids = (text: string) =>
  [...text.matchAll(/abi_id = "(\w+)"[^[]*?catalog_id = "(\w+)"/g)].map((m) => `${m[1]} ${m[2]}`);

function twoCommitsAhead() {
  const repo = ledgerRepository();
  repo.git("branch", "release");
  const [first, second] = ["div", "rem"].map((name) => repo.commit({ [LEDGER]: append(repo.read(LEDGER), name) }));
  repo.git("checkout", "--quiet", "release");
  return { repo, first, second };
}

test("the driver lets a backport keep its published ID, and an earlier one follow it", () => {
  const { repo, first, second } = twoCommitsAhead();
  expectPassed(install(repo).run("git", ["cherry-pick", second]));
  expect(ids(repo.read(LEDGER))).toEqual(["i0001 add", "i0002 mul", "i0004 rem"]);

  expectPassed(repo.run("git", ["cherry-pick", first]));
  expect(repo.git("diff", "main", "--", LEDGER)).toBe("");
});

test.each([[[]], [["--no-commit"]]])("with no driver, reconcile does the same after cherry-pick %j", (flags) => {
  const { repo, second } = twoCommitsAhead();
  expect(repo.run("git", ["cherry-pick", ...flags, second]).status).toBe(1);
  expect(repo.json("reconcile")).toMatchObject({ outcome: "pass", moves: [] });
  expect(ids(repo.read(LEDGER))).toEqual(["i0001 add", "i0002 mul", "i0004 rem"]);
});
