import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { SHARD } from "../support/owned.js";
import { DP2A_FORM, packageCopy } from "../support/package.js";
import { POLICY } from "../support/paths.js";
import { bin, lacks, projectRoot, Sandbox } from "../support/sandbox.js";
import { llc, ptxas } from "../support/tools.js";
import { Page } from "./page.js";

const TEAM = "catalog/overlay/team.toml";

test.skipIf(lacks(llc && ptxas))("a team follows the guide through a year, with the hooks on", () => {
  const page = new Page("guides/releases.md");
  const install = (program: string) => {
    page.programs.write({ "intrinsic-ledger": null });
    symlinkSync(program, page.programs.path("intrinsic-ledger"));
  };
  install(packageCopy().replace(SHARD, DP2A_FORM, "").replace(SHARD, "Adds the dot", "Ads the dot").bin);
  const server = new Sandbox();
  server.git("init", "--quiet", "--bare", "--initial-branch=main");
  expect(server.cli("hooks", "install").status).toBe(0);
  const repo = Sandbox.repository();
  repo.git("remote", "add", "origin", server.root);

  page.runBlock(repo, "intrinsic-ledger init");
  page.runBlock(repo.write({ [TEAM]: readFileSync(join(projectRoot, "examples/team.toml")) }), "Add negate");

  repo.replace(SHARD, "Each byte of `a`", "Every byte of `a`");
  expect(page.shell(repo, "git commit --all -m Stale").output).toContain("generated/stale");
  install(bin);
  page.runBlock(repo, "intrinsic-ledger update");
  expect(repo.read(SHARD)).toMatch(/Adds the dot.*Every byte of `a`/s);
  page.runBlock(repo, "diff v1.0");

  page.runBlock(repo, "intrinsic-ledger retire");
  page.runBlock(repo, "intrinsic-ledger next-abi");
  page.runBlock(repo.replace(TEAM, /u32/g, "i32"), "Make negate signed");
  page.runBlock(repo.replace(POLICY, "released = false\n", ""), "Release ABI 2");

  expect(repo.json("audit")).toMatchObject({ status: 0, findings: [], notes: [] });
  expect(repo.json("check-intrinsics", "--recorded")).toMatchObject({ status: 0, findings: [] });
  expect(page.notRun()).toEqual([]);
});
