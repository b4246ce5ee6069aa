import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { workTree } from "../../src/core/work-tree.js";
import { loadOverlay } from "../../src/intrinsics/catalog/overlay.js";
import { BASE_TABLE } from "../../src/intrinsics/ptx/targets.js";
import { Ptxas } from "../../src/intrinsics/toolchain/ptxas.js";
import { findsItsEntry } from "../intrinsics/manual/whole-catalog.js";
import { corpus, lacksCorpus } from "../support/corpus.js";
import { lacks, projectRoot, Sandbox } from "../support/sandbox.js";
import { llc, ptxas } from "../support/tools.js";
import { canonical } from "./spelling.js";

const SCALED = "r, {h, h}, r, {h, h}";
const FOUR = "{r, r, r, r}";

/**
 * The rows that have no entry, each with operands and the PTX version that ptxas asks for. The pinned llc writes no
 * version so new, so neither a probe nor the IR library could hold them.
 */
const TOO_NEW = [
  ["cp.async.bulk.shared::cta.global.mbarrier::complete_tx::bytes.ignore_oob", "[r], [d], r, r, r, [r]", "9.2"],
  ["cvt.rn.bf16x2.e2m1x2", "r, b", "9.2"],
  ["cvt.rn.bf16x2.e4m3x2", "r, h", "9.2"],
  ["cvt.rn.satfinite.e4m3x2.bf16x2", "h, r", "9.1"],
  ["cvt.rn.satfinite.scaled::n2::ue8m0.bf16x2.s2f6x2", "r, h, h", "9.1"],
  [
    "mma.sp::ordered_metadata.sync.aligned.m16n8k128.row.col.kind::mxf4nvf4.block_scale.scale_vec::4X.f32.e2m1.e2m1.f32.ue8m0",
    `${FOUR}, ${FOUR}, ${FOUR}, ${FOUR}, r, 0, ${SCALED}`,
    "9.1",
  ],
  [
    "mma.sync.aligned.m16n8k64.row.col.kind::mxf4nvf4.block_scale.scale_vec::4X.f32.e2m1.e2m1.f32.ue8m0",
    `${FOUR}, ${FOUR}, {r, r}, ${FOUR}, ${SCALED}`,
    "9.1",
  ],
];

function table() {
  const [, ...lines] = readFileSync(join(corpus, "ptx-in-use.tsv"), "utf8").trimEnd().split("\n");
  return lines.map((line) => line.split("\t")).map(([instruction, target]) => ({ instruction, target }));
}

/** The table tells reads of special registers apart by the register. */
function spelling(ptx: string) {
  const register = /^mov\b.*(%\w+)/.exec(ptx)?.[1];
  return register ?? canonical(ptx.split(" ")[0]);
}

test.skipIf(lacksCorpus)("each instruction in use has an entry on its target, but for those too new", async () => {
  const { definitions, faults } = await loadOverlay(workTree(projectRoot), "catalog");
  expect(faults).toEqual([]);
  const offered = new Set(
    definitions.flatMap(({ ptx, support }) =>
      ptx.map(spelling).flatMap((spelt) => support.map(({ target }) => `${spelt} ${target}`)),
    ),
  );
  const rows = table();
  expect(rows).toHaveLength(1512);
  const lacking = rows.filter(({ instruction, target }) => !offered.has(`${spelling(instruction)} ${target}`));
  expect(lacking.map(({ instruction }) => instruction)).toEqual(TOO_NEW.map(([instruction]) => instruction));
});

test.skipIf(lacksCorpus)("each instruction in use finds its entry first, but for those too new", () => {
  const missed = table().filter(({ instruction }) => !findsItsEntry(instruction));
  expect(missed.map(({ instruction }) => instruction)).toEqual(TOO_NEW.map(([instruction]) => instruction));
});

test.skipIf(lacksCorpus || lacks(llc && ptxas))("ptxas refuses those in the last PTX version of llc", async () => {
  const newest = BASE_TABLE.ptxVersions.at(-1);
  const features = new Sandbox().run(llc.path, ["-mtriple=nvptx64", "-mattr=help"]).output;
  expect(features.match(/ptx\d\d\b/g).at(-1)).toBe(`ptx${newest.replace(".", "")}`);

  const assembler = new Ptxas(ptxas);
  for (const [instruction, operands, needed] of TOO_NEW) {
    const { target } = table().find((row) => row.instruction === instruction);
    const registers = ".reg .b8 b; .reg .b16 h; .reg .b32 r; .reg .b64 d;";
    const text = `.visible .func f() {\n${registers}\n${instruction} ${operands};\n}\n`;
    const refusal = await assembler.assemble(text, { target, ptx: newest }, { checkOnly: true });
    expect(refusal?.words.join(), instruction).toContain(`requires PTX ISA .version ${needed} or later`);
    expect(await assembler.assemble(text, { target, ptx: needed }, { checkOnly: true }), instruction).toBeUndefined();
  }
});
