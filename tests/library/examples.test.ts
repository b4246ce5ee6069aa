import { spawnSync } from "node:child_process";
import { cpSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { expect, test } from "vitest";
import * as library from "../../src/index.js";
import * as ledgerLibrary from "../../src/ledger.js";
import { ledgerText, row } from "../support/ledger.js";
import { lacks, projectRoot, Sandbox } from "../support/sandbox.js";

const page = readFileSync(join(projectRoot, "docs/reference/library.md"), "utf8");

/** A project that has the package installed: its code, with no wait for the types. */
async function consumer() {
  const project = new Sandbox();
  const home = project.path("node_modules/intrinsic-ledger");
  await build({
    absWorkingDir: projectRoot,
    entryPoints: ["src/**/*.ts"],
    outdir: join(home, "dist/lib"),
    target: "node20",
  });
  for (const path of ["package.json", "policy/presets", "assets"])
    cpSync(join(projectRoot, path), join(home, path), { recursive: true });
  symlinkSync(join(projectRoot, "node_modules"), join(home, "node_modules"));
  for (const [, code = "", name = ""] of page.matchAll(/```js\n(\/\/ node (\S+).*?)```/gs))
    project.write({ [name]: code });
  for (const name of ["merge-ledgers.mjs", "who-added.mjs"])
    project.write({ [name]: readFileSync(join(projectRoot, "examples", name), "utf8") });
  return project;
}

test("the examples in the docs run with PATH empty, on a work tree and on a bare repository", async () => {
  const repo = Sandbox.repository();
  const path = "catalog/abi-v1.toml";
  const first = repo.commit({ [path]: ledgerText([row(1), row(2)]) });
  repo.git("tag", "v1");
  const second = repo.commit({
    [path]: ledgerText([row(1, "op1", { status: "tombstone" }), row(2), row(3, "x".repeat(41))]),
  });
  const project = await consumer();
  project.git("clone", "--quiet", "--bare", repo.root, "bare.git");

  for (const root of [repo.root, "bare.git"]) {
    const run = (script: string) => project.run(process.execPath, [script, root], { PATH: "" }).output;
    expect(run("abi-history.mjs").replace(/ \S+Z /g, " ")).toBe(
      `${first.slice(0, 7)} 2 rows: 2 added, 0 retired\n${second.slice(0, 7)} 3 rows: 1 added, 1 retired\npass\n`,
    );
    expect(run("short-names.mjs")).toBe("team/short-names i0003 has a long name\n");
    expect(run("who-added.mjs")).toBe(
      `v1: i0001 op1 (Test), i0002 op2 (Test)\nunreleased: i0003 ${"x".repeat(41)} (Test)\n`,
    );
  }
  for (const name of ["abi-history.mjs", "who-added.mjs"])
    expect(project.read(name).trimEnd().split("\n").length).toBeLessThanOrEqual(10);
});

test("the example merges two ledgers held in strings, and prints the findings as SARIF", async () => {
  const project = await consumer();
  const { stdout } = project.run(process.execPath, ["merge-ledgers.mjs"], { PATH: "" });
  expect(JSON.parse(stdout).runs[0].results).toMatchObject([
    { ruleId: "merge/conflict", properties: { abi_id: "i0001" } },
  ]);
  expect(project.read("merge-ledgers.mjs").trimEnd().split("\n").length).toBeLessThanOrEqual(20);
});

test("every export is documented", () => {
  expect(
    Object.keys({ ...library, ...ledgerLibrary }).filter((name) => !new RegExp(`\`${name}\`|\\b${name}\\(`).test(page)),
  ).toEqual([]);
});

test.skipIf(lacks(!spawnSync("actionlint", ["-version"]).error))(
  "the shipped GitHub workflow passes actionlint",
  () => {
    const workflow = readFileSync(join(projectRoot, "examples/github-workflow.yml"), "utf8");
    const sandbox = new Sandbox().write({ "good.yml": workflow, "bad.yml": workflow.replace("base_ref", "base_rev") });
    expect(sandbox.run("actionlint", ["good.yml"])).toMatchObject({ status: 0, output: "" });
    expect(sandbox.run("actionlint", ["bad.yml"]).status).toBe(1);
  },
);
