import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { workTree } from "../../src/core/work-tree.js";
import type { Definition } from "../../src/intrinsics/catalog/model.js";
import { loadOverlay } from "../../src/intrinsics/catalog/overlay.js";
import { corpus, lacksCorpus } from "../support/corpus.js";
import { projectRoot } from "../support/sandbox.js";
import { canonical } from "./spelling.js";

async function compare() {
  const [, ...lines] = readFileSync(join(corpus, "cuda-oxide/operations.tsv"), "utf8").trimEnd().split("\n");
  const { definitions, faults } = await loadOverlay(workTree(projectRoot), "catalog");
  expect(faults).toEqual([]);
  const known = new Map<string, Definition[]>();
  for (const entry of definitions) {
    const key = canonical(entry.instruction);
    known.set(key, [...(known.get(key) ?? []), entry]);
  }
  return lines.map((line) => {
    const [, , instruction = "", symbol = ""] = line.split("\t");
    return { instruction, symbol, entries: known.get(canonical(instruction)) ?? [] };
  });
}

test.each([
  ["add.rn.sat.ftz.f32", "add.rn.ftz.sat.f32", true],
  ["mbarrier.arrive.release.cta.shared::cta.b64", "mbarrier.arrive.shared.b64", true],
  ["mbarrier.arrive.relaxed.cta.shared.b64", "mbarrier.arrive.shared.b64", false],
  ["mbarrier.arrive.shared::cluster.b64", "mbarrier.arrive.shared.b64", false],
  ["mbarrier.arrive.b64", "mbarrier.arrive.shared.b64", false],
  ["membar.cta", "membar", false],
  ["atom.add.relaxed.gpu.global.s32", "atom.global.add.s32", true],
  ["atom.global.add.u32", "atom.global.add.s32", false],
  ["atom.sys.global.add.s32", "atom.global.add.s32", false],
  ["ld.weak.global.v4.f32", "ld.global.v4.b32", true],
  ["ld.global.b64", "ld.global.b32", false],
  ["ld.relaxed.gpu.b32", "ld.b32", false],
  ["dp4a.s32.u32", "dp4a.u32.s32", false],
  ["cvt.rn.f16x2.e4m3x2", "cvt.rn.e4m3x2.f16x2", false],
  ["wmma.mma.row.col", "wmma.mma.col.row", false],
  ["cp.async.bulk.global.shared::cta", "cp.async.bulk.shared::cta.global", false],
])("%s and %s are one instruction: %s", (a, b, same) => {
  expect(canonical(a) === canonical(b)).toBe(same);
});

test.skipIf(lacksCorpus)("the catalog has each of cuda-oxide's 787 instructions", async () => {
  const rows = await compare();
  expect(new Set(rows.map((row) => row.instruction)).size).toBe(787);
  expect(rows.filter((row) => row.entries.length === 0).map((row) => row.instruction)).toEqual([]);

  // An opcode alone cannot tell two special registers apart, so the LLVM record must agree too.
  const otherRecord = rows.filter(
    ({ symbol, entries }) => symbol !== "" && !entries.some((entry) => entry.llvm?.symbol === symbol),
  );
  // llc adds `.shared::cluster` for these two records, so the instruction that the table names is plain PTX here.
  expect(otherRecord.map(({ symbol, entries }) => [symbol, entries.map((entry) => entry.id)])).toEqual([
    ["llvm.nvvm.tcgen05.commit.cg1", ["tcgen05_commit_cta_group_1"]],
    ["llvm.nvvm.tcgen05.commit.cg2", ["tcgen05_commit_cta_group_2"]],
  ]);
});
