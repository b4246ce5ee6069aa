import { describe, expect, test } from "vitest";
import { once } from "../../../src/core/memo.js";
import {
  addServer,
  breakLedger,
  expectBlocked,
  expectPassed,
  hookedRepository,
  install,
  LEDGER,
  ledgerRepository,
  script,
  tryCommit,
} from "../../support/hooks.js";
import { append } from "../../support/ledger-text.js";
import { ownedRepository, PROBES } from "../../support/owned.js";
import type { Sandbox } from "../../support/sandbox.js";
import { guard as guardServer } from "../../support/team.js";

const addRow = (repo: Sandbox, name: string) => repo.commit({ [LEDGER]: append(repo.read(LEDGER), name) });

describe.each(["pre-push", "pre-receive"])("%s", (hook) => {
  /** Guards a push with this hook alone. */
  function guard(repo: Sandbox, folder = ".") {
    const server = addServer(repo);
    if (hook === "pre-receive") guardServer(server, folder);
    // A client gets its hooks at its first push, so that the commits before it need not pass them.
    const guardClient = once(() => hook === "pre-push" && install(repo, "--repo-root", folder));
    return {
      server,
      push(...args: string[]) {
        guardClient();
        return repo.run("git", ["push", "origin", ...args]);
      },
    };
  }

  test("stops a commit made with --no-verify, on any of the refs", () => {
    const repo = hookedRepository();
    const { push, server } = guard(repo);
    repo.git("checkout", "--quiet", "-b", "bad");
    expectPassed(tryCommit(breakLedger(repo), ["--all", "--no-verify"]));
    repo.git("tag", "--annotate", "--message", "Release", "v1");
    repo.git("checkout", "--quiet", "-b", "good", "main");
    addRow(repo, "div");
    if (hook === "pre-receive") expectPassed(repo.cli("hooks", "uninstall"));

    for (const refs of [["good", "bad"], ["bad:main"], ["v1"]]) expectBlocked(push(...refs));
    expect(server.git("for-each-ref", "--format=%(refname)")).toBe("refs/heads/main");
    expectPassed(push("good", "good:main"));
  });

  test("stops a hand edit that was committed during a rebase", async () => {
    const repo = await ownedRepository();
    const { push } = guard(repo);
    repo.git("checkout", "--quiet", "-b", "side");
    repo.commit({ "README.md": "hello\n" });
    expectPassed(push("side"));
    expectPassed(
      repo.run("git", ["rebase", "--interactive", "main"], { GIT_SEQUENCE_EDITOR: "sed -i.old s/^pick/edit/" }),
    );
    repo.replace(PROBES, "define ", "define  ").git("add", PROBES);
    repo.git("-c", "core.hooksPath=none", "rebase", "--continue");
    repo.git("checkout", "--quiet", "main");
    expectBlocked(push("--force", "side"), "generated/hand-edit");
  });

  test("lets a branch be rewritten or deleted, but not the published rows", () => {
    const repo = ledgerRepository();
    addRow(repo, "div");
    const { push, server } = guard(repo);
    server.git("config", "receive.denyDeleteCurrent", "ignore");
    repo.git("checkout", "--quiet", "-b", "side");
    addRow(repo, "sin");
    expectPassed(push("side"));
    repo.git("reset", "--quiet", "--hard", "main");
    addRow(repo, "cos");
    expectPassed(push("--force", "side"));
    expectPassed(push("--delete", "side"));
    expectBlocked(push("--force", "main~1:main"), "ledger/entry-removed");
    expectBlocked(push("--delete", "main"), "ledger/deleted");
  });

  test("refuses the fast-forward of a renumbering, and says how to land it", () => {
    const repo = ledgerRepository();
    repo.git("checkout", "--quiet", "-b", "side");
    addRow(repo, "sin");
    repo.git("checkout", "--quiet", "main");
    addRow(repo, "div");
    const { push } = guard(repo);
    repo.git("checkout", "--quiet", "side");
    repo.run("git", ["merge", "main"]);
    expectPassed(repo.cli("reconcile"));
    expectPassed(tryCommit(repo, []));
    expectPassed(push("side"));
    expectBlocked(push("side:main"), "--no-ff");

    repo.git("checkout", "--quiet", "main");
    repo.git("merge", "--no-ff", "side");
    expectPassed(push("main"));
  });

  test("guards a catalog in a subfolder", () => {
    const repo = ledgerRepository("gpu/");
    const { push } = guard(repo, "gpu");
    breakLedger(repo, "gpu/").commit();
    expectBlocked(push("main"));
  });

  test("is not excused by the pushed commit's own policy", () => {
    const repo = ledgerRepository();
    const { push } = guard(repo);
    breakLedger(repo).commit({
      "policy/policy.toml": 'schema = 1\nextends = "cuda-oxide"\n[rules]\n"ledger/entry-changed" = "off"\n',
    });
    expectBlocked(push("main"));
  });
});

test("a server runs no generator and no emitter, keeps its own hook, and takes a first push", async () => {
  const repo = await ownedRepository();
  const server = addServer(repo);
  server.git("update-ref", "-d", "refs/heads/main");
  script(server, "hooks/pre-receive", "#!/bin/sh\ncat >seen\n");
  install(server);
  expectPassed(repo.run("git", ["push", "origin", "main"]));
  expect(server.read("seen")).toContain("refs/heads/main");

  const trace = server.path("ran");
  repo.commit({
    "policy/policy.toml": 'schema = 1\n[[emitter]]\nname = "mine"\nmodule = "mine.mjs"\n',
    "mine.mjs": `import fs from "node:fs"; fs.writeFileSync(${JSON.stringify(trace)}, "");`,
  });
  repo.run("git", ["push", "origin", "main"]);
  expect(server.exists("ran")).toBe(false);
});
