import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { check, retire } from "../../../src/index.js";
import { ownedRepository, PROBES, SHARD } from "../../support/owned.js";
import { LEDGER, POLICY } from "../../support/paths.js";
import { bin, lacks, projectRoot, Sandbox } from "../../support/sandbox.js";
import { llc } from "../../support/tools.js";
import { filesOf, WRITERS, withWorkFor } from "./writers.js";

test.skipIf(lacks(llc)).each(WRITERS)("%s changes nothing when the disk takes no more", async (command) => {
  const repo = (await withWorkFor(command)).replace(PROBES, "define ", "; my edit\ndefine ");
  const before = filesOf(repo);
  const limited = ["-c", 'ulimit -f 1; exec "$@"', "sh", process.execPath, bin];
  const { status, output } = repo.run("sh", [...limited, ...command.split(" ")]);
  expect({ status, output }).toMatchObject({ status: 2, output: expect.stringMatching(/file size|EFBIG/) });
  expect(filesOf(repo)).toEqual(before);
  const kept = repo.run("find", [".git", "-path", "*intrinsic-ledger*", "-type", "f"]).stdout;
  // The cache's whole results were there before. No lock and no half-written file may be left.
  expect(kept.replace(/^.*\/cache\/\w+\/\w+\n/gm, "")).toBe("");
});

test("one read-only folder keeps every output as it was", async () => {
  const repo = await withWorkFor("generate");
  // Root may write anywhere, so the child becomes another user, who needs a copy of the package.
  const copy = new Sandbox().write({ "user.cjs": "if (process.getuid() === 0) process.setuid(65534);" });
  for (const part of ["dist/bin", "assets", "policy", "schemas", "package.json"])
    cpSync(join(projectRoot, part), copy.path(part), { recursive: true });
  repo.run("chmod", ["-R", "a+rwX", ".", copy.root]);
  repo.run("chmod", ["a-w", "catalog/generated/rust/src"]);
  const before = filesOf(repo);
  const args = ["--require", copy.path("user.cjs"), copy.path("dist/bin/intrinsic-ledger.js"), "generate"];
  const result = repo.run(process.execPath, args);
  repo.run("chmod", ["u+w", "catalog/generated/rust/src"]);
  expect(result).toMatchObject({ status: 2, output: expect.stringContaining("read-only; no file was changed") });
  expect(filesOf(repo)).toEqual(before);
});

test("Ctrl-C during generate leaves no generator, no lock and no temporary file", async () => {
  const outside = new Sandbox().write({ "tmp/keep": "" });
  const hang = JSON.stringify(["sh", "-c", 'sleep 600 & echo $! > "$0"; wait', outside.path("pid"), "{root}"]);
  const repo = Sandbox.repository();
  repo.commit({
    [POLICY]: `schema = 1\nextends = "cuda-oxide"\n[generator]\ngenerate = ${hang}\n`,
    "intrinsics/overlay.toml": "",
  });
  const env = { ...process.env, TMPDIR: outside.path("tmp") };
  const child = spawn(process.execPath, [bin, "generate"], { cwd: repo.root, env });
  await expect.poll(() => outside.exists("pid") && outside.read("pid"), { timeout: 60_000 }).toMatch(/\d\n/);
  child.kill("SIGINT");
  expect(await once(child, "exit")).toEqual([null, "SIGINT"]);

  await expect
    .poll(() => repo.run("ps", ["-o", "stat=", "-p", outside.read("pid").trim()]).stdout)
    .toMatch(/^(Z.*\s*)?$/);
  expect(repo.run("find", [".git", outside.path("tmp"), "-name", "lock-*", "-o", "-name", "overlay.toml"]).stdout).toBe(
    "",
  );
});

test("commands that run at once all take effect", async () => {
  const repo = (await ownedRepository()).replace(SHARD, "to an accumulator", "to a sum");
  const commands = ["retire i0001", "generate", "retire i0002", "retire i0003", "init --no-hooks --family movmatrix"];
  await Promise.all(
    commands.map((command) => promisify(execFile)(process.execPath, [bin, ...command.split(" ")], { cwd: repo.root })),
  );
  expect(repo.read(LEDGER).match(/"tombstone"|catalog_id = "movmatrix/g)).toHaveLength(4);
  expect(await check({ repoRoot: repo.root })).toMatchObject({ outcome: "pass" });
});

test.each([
  ["a published row", "i0001", ""],
  ["a draft, by name", "movmatrix", "movmatrix"],
  ["a draft, by ID", "i0013", "movmatrix"],
])("retire of %s finishes after a kill at any point", async (_, name, family) => {
  const repo = await ownedRepository();
  repo.git("checkout", "--quiet", "-b", "work");
  if (family) expect(repo.cli("init", "--no-hooks", "--family", family).status).toBe(0);
  repo.commit();
  const reset = () => [repo.git("reset", "--quiet", "--hard"), repo.git("clean", "--quiet", "-fd")];
  expect(await retire({ repoRoot: repo.root, id: name })).toMatchObject({ outcome: "pass" });
  const finished = filesOf(repo);

  let nth = 1;
  for (reset(); repo.killedAt(nth, "retire", name); nth++, reset()) {
    expect(await retire({ repoRoot: repo.root, id: name }), `kill ${nth}`).toMatchObject({ outcome: "pass" });
    expect(filesOf(repo)).toEqual(finished);
  }
  expect(nth).toBeGreaterThan(4);
  if (family) expect(await retire({ repoRoot: repo.root, id: name })).toMatchObject({ outcome: "unverified" });
});
