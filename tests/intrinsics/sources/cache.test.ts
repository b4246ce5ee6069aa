import { cpSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { coverage } from "../../../src/commands/coverage.js";
import { check, checkStaged, diff, generate, list, show } from "../../../src/index.js";
import { readShard } from "../../../src/intrinsics/catalog/shard/read.js";
import { compileFamily } from "../../../src/intrinsics/sources/shards/compile/family.js";
import { projectAt } from "../../../src/project/open.js";
import { CACHE, cacheFiles, editInPlace } from "../../support/cache.js";
import { found, ownedRepository, PROBES, reword, SHARD } from "../../support/owned.js";
import { LEDGER } from "../../support/paths.js";
import { projectRoot, Sandbox, scratch } from "../../support/sandbox.js";

vi.mock("../../../src/intrinsics/sources/shards/compile/family.js", { spy: true });
vi.mock("../../../src/intrinsics/catalog/shard/read.js", { spy: true });
afterEach(() => vi.unstubAllEnvs());

const OTHER = "catalog/overlay/reduction.toml";
const twoFamilies = () => ownedRepository({ families: ["dotprod", "reduction"] });

/** The shards that a command compiled, and what it found. */
async function work(command: typeof check, { root }: Sandbox) {
  vi.mocked(compileFamily).mockClear();
  const report = await command({ repoRoot: root });
  return { compiled: vi.mocked(compileFamily).mock.calls.map(([path]) => path), found: found(report) };
}

test("only a family whose shard, evidence or rows changed is compiled again", async () => {
  const repo = await twoFamilies();
  expect(await work(check, repo)).toEqual({ compiled: [], found: [] });

  expect(await work(generate, reword(repo))).toEqual({ compiled: [SHARD], found: [] });
  repo.git("add", "--all");
  expect(await work(checkStaged, repo)).toEqual({ compiled: [], found: [] });

  repo.replace(LEDGER, '"active"', '"tombstone"');
  expect((await work(generate, repo)).compiled).toEqual([SHARD]);

  repo.replace("catalog/evidence/reduction.json", /"probe":"./, '"probe":"x');
  expect(await work(check, repo)).toEqual({ compiled: [OTHER], found: [`evidence/stale ${OTHER}`] });
  expect(await work(check, repo)).toEqual({ compiled: [], found: [`evidence/stale ${OTHER}`] });
});

test("once the cache is warm, a page reads its own shard alone, and the other look-ups read none", async () => {
  const at = { repoRoot: (await twoFamilies()).root };
  const others = () => Promise.all([list(at), coverage(projectAt(at)), diff({ ...at, from: "HEAD" })]);
  await others();
  vi.mocked(readShard).mockClear();
  await others();
  expect((await show({ ...at, id: "dp4a_s32" })).entry?.family).toBe("dotprod");
  expect(vi.mocked(readShard).mock.calls.map(([, path]) => path)).toEqual([SHARD]);
});

test("a hand edit that keeps the file's size and time is caught with a warm cache", async () => {
  const repo = await twoFamilies();
  for (const path of [PROBES, "catalog/generated/catalog.json"]) {
    expect(found(await check({ repoRoot: repo.root }))).toEqual([]);
    editInPlace(repo, path, "dp4a", "dp5a");
    expect(found(await check({ repoRoot: repo.root }))).toEqual([`generated/hand-edit ${path}`]);
    editInPlace(repo, path, "dp5a", "dp4a");
  }
  editInPlace(repo, SHARD, "the dot product of four", "the dot product of five");
  expect(found(await check({ repoRoot: repo.root }))).toContain("generated/stale catalog/generated/catalog.json");
});

test("a commit that bypassed the hook vouches for nothing", async () => {
  const repo = await twoFamilies();
  const other = "catalog/generated/probes/reduction.ll";
  repo.commit({ [other]: `${repo.read(other)}; mine\n` });
  await generate({ repoRoot: reword(repo).root });
  repo.git("checkout", "--quiet", "--", other);
  repo.git("add", "--all");

  expect(found(await checkStaged({ repoRoot: repo.root }))).toEqual([`generated/hand-edit ${other}`]);
});

test("a cache that cannot be written costs only time", async () => {
  const repo = await twoFamilies();
  rmSync(join(repo.root, CACHE), { recursive: true });
  writeFileSync(join(repo.root, CACHE), "not a folder");

  for (const _run of [1, 2]) expect(await work(check, repo)).toEqual({ compiled: [SHARD, OTHER], found: [] });
});

test("there is no cache outside Git, or where it is turned off", async () => {
  const repo = await twoFamilies();
  rmSync(join(repo.root, CACHE), { recursive: true });
  vi.stubEnv("INTRINSIC_LEDGER_NO_CACHE", "1");
  expect(await work(check, repo)).toEqual({ compiled: [SHARD, OTHER], found: [] });
  expect(cacheFiles(repo)).toEqual([]);

  vi.unstubAllEnvs();
  rmSync(join(repo.root, ".git"), { recursive: true });
  expect(await work(check, repo)).toEqual({ compiled: [SHARD, OTHER], found: [] });
  expect(readdirSync(repo.root).sort()).toEqual(["catalog", "policy"]);
});

test("the cache stops growing", async () => {
  const repo = await twoFamilies();
  const sizes = [];
  for (const word of ["One", "Two", "Three", "Four", "Five", "Six"]) {
    await generate({ repoRoot: reword(repo, word).root });
    sizes.push(cacheFiles(repo).length);
  }
  expect(sizes[0]).toBeLessThan(sizes[2]);
  expect(sizes[5]).toBe(sizes[2]);
});

test.each([
  ["version", "package.json", /"version": "[^"]*"/, '"version": "9.9.9"', "catalog.json"],
  ["assets", "assets/bindings/prelude.h", /$/, "// more\n", "cuda/ptx_prelude.h"],
])("the results of a tool with another %s are not used", async (_what, path, from, to, output) => {
  const repo = await twoFamilies();
  const other = new Sandbox(scratch());
  for (const part of ["package.json", "dist/bin", "assets", "policy", "schemas"]) {
    cpSync(join(projectRoot, part), join(other.root, part), { recursive: true });
  }
  other.replace(path, from, to);

  const { stdout } = repo.run(process.execPath, [
    join(other.root, "dist/bin/intrinsic-ledger.js"),
    "check",
    "--format=json",
  ]);
  expect(found(JSON.parse(stdout))).toEqual([`generated/stale catalog/generated/${output}`]);
});
