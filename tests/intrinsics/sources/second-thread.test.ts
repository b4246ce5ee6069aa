import { deepStrictEqual } from "node:assert";
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { workTree } from "../../../src/core/work-tree.js";
import { compileFamily, readCommonInputs } from "../../../src/intrinsics/sources/shards/compile/family.js";
import { shareWork } from "../../../src/intrinsics/sources/shards/compile/second-thread.js";
import { LEDGER } from "../../support/paths.js";
import { projectRoot, Sandbox, scratch } from "../../support/sandbox.js";

vi.mock("node:os", async (original) => ({ ...(await original()), availableParallelism: () => 2 }));

test("the second thread compiles a family just as the first does", async () => {
  const tree = workTree(projectRoot);
  const setting = { paths: { directory: "catalog", ledger: LEDGER }, emitters: ["catalog", "cuda"], root: undefined };
  const paths = ["wgmma_mma", "wmma", "tcgen05_mma", "atomic_ordered", "dotprod"].map(
    (family) => `catalog/overlay/${family}.toml`,
  );
  const jobs = paths.map((path) => ({ path, key: { subject: path, inputs: [] } }));
  const finished = new Map();

  const { helped } = await shareWork(jobs, tree, setting, (job) => finished.set(job.path, job));
  await helped;

  expect([...finished.keys()].sort()).toEqual(paths.toSorted());
  const { inputs } = await readCommonInputs(tree, setting.paths, setting.emitters);
  for (const path of paths) {
    const { family, blobs } = await compileFamily(path, inputs);
    deepStrictEqual(finished.get(path).family, family);
    for (const [id, bytes] of blobs) expect(Buffer.compare(finished.get(path).blobs.get(id), bytes)).toBe(0);
  }
});

test("where the second thread cannot start, the first does all the work", () => {
  const copy = new Sandbox(scratch());
  for (const part of ["package.json", "dist/bin", "assets", "policy", "schemas", "catalog"]) {
    cpSync(join(projectRoot, part), join(copy.root, part), { recursive: true });
  }
  rmSync(join(copy.root, "dist/bin/family-thread.js"));

  const { status, output } = copy.run(process.execPath, ["dist/bin/intrinsic-ledger.js", "check"]);
  expect([status, output]).toEqual([0, expect.stringMatching(/^ok check: [\d,]+ entries, \d+ outputs\n$/)]);
});
