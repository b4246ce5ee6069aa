import { expect, test } from "vitest";
import { show } from "../../../src/index.js";
import { smallCatalog } from "../../support/catalog.js";
import { catalogFolder, toyShard } from "./support.js";

async function pageOf(family: string, id: string, shards = {}) {
  const { root } = await catalogFolder(family ? [family] : [], shards);
  const { page = "", entry } = await show({ repoRoot: root, id, columns: 1000 });
  return { page, description: entry?.description };
}

test.each([
  ["bits", "prmt_rc8", "Only the two low bits", "`b`"],
  ["bits", "prmt", "The bytes of `b`", "low bits of the selector"],
  ["atomic", "atom.global.add.noftz.f16x2", "It is relaxed", "acquires"],
  ["bulk_copy", "cp.async.bulk.global.shared::cta.bulk_group", "`fence.proxy.async`", "Multicast"],
  ["mma", "mma_m16n8k32_kind_f8f6f4_f32_e2m1_e2m1_f32", "bits 2 to 5", "6-bit"],
])("%s: %s says what holds for it, and nothing of its siblings", async (family, id, own, others) => {
  const { page, description } = await pageOf(family, id);
  expect(page).toContain(own.replaceAll("`", ""));
  expect(description).toContain(own);
  expect(description).not.toContain(others);
});

test("a page names its header, its use line and its section's address", async () => {
  const { page } = await pageOf("dotprod", "dp4a_s32");
  expect(page).toContain('#include "ptx/dotprod.h"');
  expect(page).toContain("use ptx_intrinsics::dotprod::dp4a_s32;");
  expect(page).toContain("/parallel-thread-execution/#integer-arithmetic-instructions-dp4a");
});

test("an unknown section gets no link, and an omitted route no import", async () => {
  const toy = toyShard({ isa: "Integer Arithmetic Instructions: toy", "omit.rust": "It is a toy." });
  const { page } = await pageOf("", "toy_mul24", { toy });
  expect(page).toContain("Instructions: toy");
  expect(page).not.toMatch(/https:|use ptx_intrinsics/);
});

test("a note that is true of no entry is refused", async () => {
  const toy = `${toyShard()}[[note]]\nwhen = "mul24 !$a"\ntext = "Never."\n`;
  await expect(smallCatalog([], { toy })).rejects.toThrow("note number 1 is true of no entry");
});
