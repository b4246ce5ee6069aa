import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { workTree } from "../../src/core/work-tree.js";
import type { Definition } from "../../src/intrinsics/catalog/model.js";
import { loadOverlay } from "../../src/intrinsics/catalog/overlay.js";
import { corpus, lacksCorpus } from "../support/corpus.js";
import { projectRoot } from "../support/sandbox.js";

/** The modifiers that the PTX ISA says an instruction has when none of their kind is written. */
const DEFAULTS: [RegExp, string[]][] = [
  [/^mbarrier\.arrive(_drop)?\./, ["release", "cta"]],
  [/^mbarrier\.(test|try)_wait\./, ["acquire", "cta"]],
  [/^tcgen05\.mma\.ws\./, ["collector::b0::discard"]],
  [/^tcgen05\.mma\.(?!ws\.)/, ["collector::a::discard"]],
];

/** Modifiers whose order is their meaning: D's type before A's, A's layout before B's, destination before source. */
const POSITIONAL = /^(?:(?:[subf]|bf|tf)\d+(?:x\d+)?(?:_p\d+)?|u?e\dm\d(?:x\d)?|row|col|global|shared(?:::\w+)?)$/;

/** One text for all the spellings of an instruction. */
function canonical(instruction: string) {
  const defaults = DEFAULTS.find(([opcode]) => opcode.test(instruction))?.[1] ?? [];
  const [opcode, ...written] = instruction.split(".");
  const modifiers = written
    .filter((modifier) => !defaults.includes(modifier))
    .map((modifier) => (modifier === "shared" ? "shared::cta" : modifier));
  const free = modifiers.filter((modifier) => !POSITIONAL.test(modifier)).sort();
  return [opcode, ...free, ...modifiers.filter((modifier) => POSITIONAL.test(modifier))].join(".");
}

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
