import { renameSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { generate } from "../../../src/index.js";
import { ownedRepository, SHARD } from "../../support/owned.js";
import { lacks, projectRoot, Sandbox } from "../../support/sandbox.js";
import { llc } from "../../support/tools.js";
import { filesOf, WRITERS, withWorkFor } from "./writers.js";

test.skipIf(lacks(llc)).each(WRITERS)("%s writes nothing through a symlink at %s", async (command, folder) => {
  const [repo, outside] = [await withWorkFor(command), new Sandbox()];
  renameSync(repo.path(folder), outside.path("moved"));
  symlinkSync(outside.path("moved"), repo.path(folder));
  const before = filesOf(outside);
  expect(repo.cli(...command.split(" "))).toMatchObject({
    status: 2,
    output: expect.stringContaining("refusing to write"),
  });
  expect(filesOf(outside)).toEqual(before);
});

test("reconcile writes nothing through a symlink", async () => {
  const [repo, outside] = [await ownedRepository(), new Sandbox()];
  for (const [branch, from] of Object.entries({ left: "on its own", right: "to an accumulator" })) {
    repo.git("checkout", "--quiet", "-b", branch, "main");
    await generate({ repoRoot: repo.replace(SHARD, from, branch).root });
    repo.commit();
  }
  expect(repo.run("git", ["merge", "left"]).output).toContain("CONFLICT");
  renameSync(repo.path("catalog/generated"), outside.path("moved"));
  symlinkSync(outside.path("moved"), repo.path("catalog/generated"));
  const before = filesOf(outside);
  expect(repo.cli("reconcile")).toMatchObject({ status: 2, output: expect.stringContaining("refusing to write") });
  expect(filesOf(outside)).toEqual(before);
});

test("a name cannot lead elsewhere, and a symlink to nothing is named", async () => {
  const repo = (await ownedRepository()).write({ "catalog/generated": null });
  symlinkSync("../../nowhere/x", repo.path("catalog/generated"));
  const before = filesOf(repo);
  for (const [command, message] of Object.entries({
    "add llvm.nvvm.mul24.i --family ../../../x": "cannot name a family",
    "init --family ../../x": "there is no family",
    "probe --record --family ../../x": "there is no family",
    "manual --out .git/hooks": "refusing to write",
    generate: "leads nowhere",
  })) {
    expect(repo.cli(...command.split(" "))).toMatchObject({ status: 2, output: expect.stringContaining(message) });
  }
  expect(filesOf(repo)).toEqual(before);
});

test.each(["native", "isomorphic"])("a ref that starts with a dash is no option to %s Git", async (backend) => {
  const repo = (await ownedRepository()).replace(SHARD, "[example]", "# A comment.\n[example]");
  repo.git("add", "--all");
  const ref = "--output=written";
  for (const command of [
    ...["check-abi-history", "check --staged", "retire i0001", "assign --redraft"].map(
      (name) => `${name} --base-ref=${ref}`,
    ),
    ...["audit --", "log -- i0001", "diff -- main"].map((name) => `${name} ${ref}`),
    `audit -- main..${ref}`,
  ]) {
    const { status, output } = repo.cli("--backend", backend, ...command.split(" "));
    expect({ command, status, output }).toMatchObject({ status: 2, output: expect.stringContaining(`\`${ref}\``) });
  }
  repo.git("update-ref", `refs/heads/${ref}`, "HEAD");
  expect(repo.cli("--backend", backend, "check-abi-history", `--base-ref=${ref}`).status).toBe(0);
  expect(repo.exists("written")).toBe(false);
});

test("folders and files whose names start with a dash go through the hooks and the tools", async () => {
  const repo = await ownedRepository({ policy: '[outputs]\ndirectory = "--out"\n', files: { "-x": "" } });
  expect(repo.cli("hooks", "install").status).toBe(0);
  repo.replace(SHARD, "to an accumulator", "to a sum").git("add", "--all");
  expect(() => repo.commit()).toThrow("--out/");
  expect(repo.cli("generate", "--staged").status).toBe(0);
  repo.commit();
  expect(repo.git("show", "HEAD:--out/reference/dotprod.md")).toContain("to a sum");

  repo.write({ "-b.def": new Sandbox(projectRoot).read("tests/fixtures/manual/builtins.def") });
  expect(repo.cli("manual", "--to=md", "--out=-site", "--from=amdgpu", "--", "-b.def").status).toBe(0);
  expect(repo.exists("-site/README.md")).toBe(true);
});
