import { expect, test } from "vitest";
import { expectBlocked, expectPassed, ledgerRepository, tryCommit } from "../support/hooks.js";
import { append } from "../support/ledger-text.js";
import { lacks, Sandbox } from "../support/sandbox.js";
import { llc } from "../support/tools.js";

test.skipIf(lacks(llc))("in an empty repository, init leaves a guarded catalog that passes the main job", () => {
  const repo = Sandbox.repository();
  expectPassed(repo.cli("init"));
  expect(repo.json("check-intrinsics")).toMatchObject({ status: 0, findings: [], checked: { entries: 12 } });
  repo.commit();
  expectPassed(repo.cli("init"));
  expect(repo.git("status", "--porcelain")).toBe("");
  expectBlocked(tryCommit(repo.replace("catalog/abi-v1.toml", "safe = true", "safe = false")));
});

test("in a subfolder, init starts from one family, and can add another without moving an ID", () => {
  const repo = Sandbox.repository();
  repo.commit({ "gpu/README.md": "" });
  const folder = new Sandbox(repo.path("gpu"));
  expectPassed(folder.cli("init", "--family", "sreg"));
  expect([repo.exists("catalog"), folder.exists("catalog/overlay/dotprod.toml")]).toEqual([false, false]);
  repo.commit();
  const ledger = folder.read("catalog/abi-v1.toml");

  expectPassed(folder.cli("init", "--family", "dotprod"));
  expect(folder.read("catalog/abi-v1.toml").slice(0, ledger.length + 10)).toBe(`${ledger}\n[[entry]]`);
  expect(folder.json("check-intrinsics", "--recorded")).toMatchObject({ status: 0, findings: [] });
});

test("in a guarded repository, init only installs the hooks", () => {
  const repo = ledgerRepository();
  expectPassed(repo.cli("init"));
  expect([repo.git("status", "--porcelain"), repo.exists(".git/hooks/pre-push")]).toEqual(["", true]);
  expect(repo.read("intrinsics/abi-v1.toml")).toBe(append(undefined, "add", "mul"));
});

test("a misspelt family, or a folder outside Git, is refused before anything is written", () => {
  const repo = Sandbox.repository();
  expect(repo.json("init", "--family", "dotprd")).toMatchObject({
    status: 2,
    findings: [{ help: "did you mean dotprod?" }],
  });
  const folder = new Sandbox();
  expect(folder.json("init")).toMatchObject({ status: 2, findings: [{ help: "run: git init" }] });
  expect([repo.exists("catalog"), folder.exists("catalog")]).toEqual([false, false]);
});

test.each([
  ["develop", [], '["upstream/develop", "origin/develop", "develop"]'],
  ["main", [], undefined],
  ["main", ["topic"], undefined],
])("init on a repository that starts with %s, and then has %j, publishes %s", (first, later, published) => {
  const repo = new Sandbox();
  repo.git("init", "--quiet", `--initial-branch=${first}`);
  for (const branch of later) {
    repo.commit();
    repo.git("checkout", "--quiet", "-b", branch);
  }
  expect(repo.cli("init", "--no-hooks").status).toBe(0);
  expect(/^published = (.*)/m.exec(repo.read("policy/policy.toml"))?.[1]).toBe(published);
});

test("init in a clone publishes the remote's default branch, whichever is checked out", () => {
  const origin = Sandbox.repository();
  origin.commit();
  origin.git("checkout", "--quiet", "-b", "develop");
  const repo = new Sandbox();
  repo.git("clone", "--quiet", origin.root, ".");
  repo.git("checkout", "--quiet", "-b", "topic");
  expect(repo.cli("init", "--no-hooks").output).toContain("takes develop as the published branch");
  expect(repo.read("policy/policy.toml")).toContain('"origin/develop"');
});

test("where a preset describes the table, init says so, and warns when --ledger replaces it with a guess", () => {
  const path = "utils/hct/hlsl_intrinsic_opcodes.json";
  const repo = Sandbox.repository();
  repo.commit({ [path]: '{ "IntrinsicOpCodes": { "IOP_abs": 0, "IOP_all": 1 } }\n' });
  const init = (...flags: string[]) => repo.cli("init", "--no-hooks", ...flags).stdout;
  expect(init()).toBe(`ok init: the preset dxc already guards ${path}, so there is no policy to save\n`);
  expect(init("--ledger", path)).toContain("this guess replaces what the preset dxc knows of the file");
  expect(init()).toBe(`ok init: kept policy/policy.toml, which already guards ${path}\n`);
});
