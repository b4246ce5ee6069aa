import { cpSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { fullDescription } from "../../../src/intrinsics/catalog/notes.js";
import { signatureOf } from "../../../src/intrinsics/catalog/rows.js";
import { mayGive, shippedShard } from "../../../src/intrinsics/catalog/shipped.js";
import { coverage } from "../../support/commands.js";
import { projectRoot, Sandbox } from "../../support/sandbox.js";
import { definitions, families } from "../../support/whole-catalog.js";

const entry = (name: string) => definitions.find(({ id }) => id === name);

test("a dot product's result is signed unless both inputs are unsigned", () => {
  const products = definitions.filter(({ family }) => family === "dotprod");
  expect(products).toHaveLength(12);
  for (const product of products) {
    expect(signatureOf(product).result, product.id).toBe(product.instruction.endsWith(".u32.u32") ? "u32" : "i32");
  }
  expect(["dp2a_lo_s32", "dp2a_hi_s32"].map((id) => entry(id).args[2].fixed)).toEqual([0, 1]);
});

test("`add` passes over no shipped shard that has the entry which it looks for", () => {
  for (const { name, entries } of families) {
    const shard = shippedShard(name);
    const missed = entries.filter((entry) => !mayGive(shard, entry) || !mayGive(shard, { ...entry, llvm: null }));
    expect(missed.map(({ id }) => id)).toEqual([]);
  }
  expect(mayGive(shippedShard("dotprod"), entry("setmaxnreg_inc"))).toBe(false);
});

test("the cluster ranks have the ranges that LLVM lacks", () => {
  expect(entry("cluster_ctarank").results[0].range).toEqual([0, 256]);
  expect(entry("cluster_nctarank").results[0].range).toEqual([1, 257]);
});

test("st.async to a cluster rules out a cluster of one block", () => {
  const stores = definitions.filter(({ instruction }) => instruction.startsWith("st.async.shared::cluster"));
  expect(stores).toHaveLength(5);
  for (const { safety } of stores) expect(safety).toContain("more than one block");
});

test("cvt.pack describes `c` only where it has it", () => {
  const mentions = (id: string) => fullDescription(entry(id)).includes("`c`");
  expect(["cvt_pack_sat_u8_s32_b32", "cvt_pack_sat_u16_s32"].map(mentions)).toEqual([true, false]);
});

test("every family and entry is explained, and no two entries share a summary", () => {
  for (const { name, title, introduction, example, entries } of families.filter(
    (family) => family.entries.length > 0,
  )) {
    expect([title !== name, introduction !== "", example !== undefined], name).toEqual([true, true, true]);
    expect(entries.filter(({ isa, description }) => !isa || !description).map(({ id }) => id)).toEqual([]);
  }
  const summaries = definitions.map(({ summary }) => summary);
  const last = new Map(summaries.map((summary, index) => [summary, index]));
  expect(summaries.filter((summary, index) => last.get(summary) !== index)).toEqual([]);
});

test("no LLVM record is left, and each route has evidence for every entry", async () => {
  const { catalogued, left, routes } = (await coverage({ repoRoot: projectRoot })).coverage;
  expect(left).toEqual([]);
  expect(catalogued).toBeGreaterThanOrEqual(2490);
  for (const { route, passed, unrecorded, listed } of routes) {
    const current = listed.filter(({ id }) => !entry(id).maximumPtx && !entry(id).targetOption);
    expect(unrecorded, route).toBe(0);
    expect(current.length / passed, route).toBeLessThan(0.02);
  }
});

test("the committed outputs stay under 38 MB", () => {
  const files = readdirSync(join(projectRoot, "catalog/generated"), { recursive: true, withFileTypes: true });
  const sizes = files.filter((file) => file.isFile()).map((file) => statSync(join(file.parentPath, file.name)).size);
  expect(sizes.length).toBeGreaterThan(families.length);
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(38_000_000);
});

// The route proofs then require `cvta.to.shared::cluster`, which is defined for another block's address.
test("a copy into another block takes its mbarrier as a cluster address, though LLVM types it as shared", () => {
  expect(entry("cp_async_bulk_shared_cluster_shared_cta").args[1]).toMatchObject({
    space: "shared::cluster",
    llvmTypes: ["ptr addrspace(3)"],
  });
});

test("our ledger is released: a commit that changes a row is blocked, though shard and outputs agree with it", () => {
  const repo = Sandbox.repository();
  for (const folder of ["catalog", "policy"]) cpSync(join(projectRoot, folder), repo.path(folder), { recursive: true });
  const head = repo.commit();
  expect(repo.cli("hooks", "install").status).toBe(0);

  repo.replace("catalog/abi-v1.toml", 'catalog_id = "movmatrix"', 'catalog_id = "transpose"');
  repo.replace("catalog/overlay/movmatrix.toml", 'id = "movmatrix"', 'id = "transpose"\nkey = "ptx.movmatrix"');
  expect(repo.cli("generate").status).toBe(0);

  const commit = repo.run("git", ["commit", "--all", "--message", "Rename a published entry"]);
  expect(commit.output).toContain("error[ledger/entry-changed] catalog/abi-v1.toml:");
  expect(repo.git("rev-parse", "HEAD")).toBe(head);
});
