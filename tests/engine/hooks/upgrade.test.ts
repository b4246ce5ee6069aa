// What earlier releases installed, once the package is this one.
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
  storedHook,
  tryCommit,
} from "../../support/hooks.js";
import { append, outline } from "../../support/ledger-text.js";
import type { Sandbox } from "../../support/sandbox.js";

const REINSTALL = "run: intrinsic-ledger hooks install";

/** Merges main into a branch that took the same ID. */
function mergeRivals(repo: Sandbox) {
  const base = repo.read(LEDGER);
  repo.git("checkout", "--quiet", "-b", "draft");
  repo.commit({ [LEDGER]: append(base, "neg") });
  repo.git("checkout", "--quiet", "main");
  repo.commit({ [LEDGER]: append(base, "div") });
  repo.git("checkout", "--quiet", "draft");
  return repo.run("git", ["merge", "main"]);
}

test("the hooks and the merge driver of 9dc0cd9 work as they are", () => {
  const repo = linkPackage(ledgerRepository());
  for (const hook of ["pre-commit", "pre-merge-commit", "pre-push"]) {
    script(repo, `.git/hooks/${hook}`, storedHook(`9dc0cd9/${hook}`));
  }
  repo.write({
    ".git/config": repo.read(".git/config") + storedHook("9dc0cd9/config"),
    ".git/info/attributes": `/${LEDGER} merge=intrinsic-ledger\n`,
  });
  expectPassed(repo.cli("hooks", "status"));

  expectPassed(mergeRivals(repo));
  expect(outline(repo.read(LEDGER))).toBe("1:add 2:mul 3:div 4:neg");
  addServer(repo);
  expectBlocked(tryCommit(breakLedger(repo)));
  expectPassed(tryCommit(repo, ["--all", "--no-verify"]));
  expectBlocked(repo.run("git", ["push", "origin", "draft:main"]));
});

test("a hook of 0.1 runs the gate, and blocks with the command to run if it finds no package", () => {
  const repo = linkPackage(ledgerRepository());
  script(repo, ".git/hooks/pre-commit", storedHook("0.1/pre-commit"));
  expectPassed(tryCommit(repo, ["--allow-empty"]));
  expectBlocked(tryCommit(breakLedger(repo)));
  expectBlocked(tryCommit(repo.write({ node_modules: null })), REINSTALL);
  expectBlocked(tryCommit(install(repo)));
});

test("a merge driver of 0.1 whose folder is gone leaves a conflict, and status gives the command to run", () => {
  const repo = hookedRepository();
  const path = repo.path("gone/hooks/merge-ledger");
  const byLines = "git merge-file -L ours -L base -L theirs %A %O %B";
  const driver = `if [ -f ${path} ]; then /bin/sh ${path} %O %A %B %P --repo-root=.; else ${byLines}; fi`;
  repo.git("config", "merge.intrinsic-ledger.driver", driver);
  expectBlocked(mergeRivals(repo), "CONFLICT");
  repo.git("merge", "--abort");

  expect(repo.json("hooks", "status")).toMatchObject({
    status: 2,
    findings: [{ message: expect.stringContaining("merge-driver"), help: REINSTALL }],
  });
  expectPassed(install(repo).run("git", ["merge", "main"]));
});
