import { beforeAll, describe, expect, test } from "vitest";
import { memorySnapshot } from "../../../src/core/snapshot.js";
import { show } from "../../../src/index.js";
import type { Entry } from "../../../src/intrinsics/catalog/model.js";
import { loadOverlay } from "../../../src/intrinsics/catalog/overlay.js";
import { formulaOf, gridsOf, pictureOf } from "../../../src/intrinsics/manual/layout-picture.js";
import { type Layout, positionsOf } from "../../../src/intrinsics/ptx/layout.js";
import { overlayFiles, smallCatalog } from "../../support/catalog.js";
import { built, catalogFolder } from "./support.js";

/** What the instruction alone says of an operand: its matrix's rows and columns, and how many threads hold it. */
function expected({ instruction }: Entry, operand: string) {
  const [m, n, k] = (instruction.match(/\.m(\d+)n(\d+)(?:k(\d+))?/) ?? []).slice(1).map(Number);
  const threads = instruction.startsWith("wgmma") ? 128 : 32;
  const copies = /m8n8k4.*f16/.test(instruction) ? 4 : 1;
  const matrices = Number(instruction.match(/\.x(\d)/)?.[1] ?? 1);
  const stored = /\.sp\b/.test(instruction) ? k / 2 : k;
  const moved = instruction.includes(".trans") ? [n * matrices, m] : [m * matrices, n];
  const [rows, columns] = k ? ({ a: [m, stored], b: [k, n] }[operand] ?? [m, n]) : moved;
  return { rows, columns, threads, copies };
}

describe("our layouts", () => {
  let entries: readonly Entry[];
  const distinct = new Map<string, { layout: Layout; name: string } & ReturnType<typeof expected>>();
  beforeAll(async () => {
    ({ entries } = await smallCatalog(["mma", "sparse_mma", "wgmma_mma", "wgmma_sparse", "ldmatrix", "movmatrix"]));
    for (const entry of entries) {
      for (const [operand, layout] of Object.entries(entry.layouts ?? {})) {
        const facts = { layout: layout as Layout, ...expected(entry, operand) };
        distinct.set(JSON.stringify(facts), { ...facts, name: `${entry.id} ${operand}` });
      }
    }
  });

  test("every fragment has one", () => {
    for (const { id, args, results, layouts = {} } of entries) {
      const fragments = [...args, ...results]
        .map(({ name }) => name)
        .filter((name) => /^([abcd]|fragment)$/.test(name));
      expect(Object.keys(layouts), id).toEqual(fragments.sort());
    }
  });

  test("each covers the matrix of its instruction exactly", () => {
    expect(distinct.size).toBeGreaterThan(80);
    for (const { layout, name, rows, columns, threads, copies } of distinct.values()) {
      const positions = positionsOf(layout);
      const held = Array(rows * columns).fill(0);
      for (const [row, column] of positions.flat()) held[column < columns ? row * columns + column : held.length]++;
      expect([positions.length, held.length, new Set(held)], name).toEqual([
        threads,
        rows * columns,
        new Set([copies]),
      ]);
    }
  });

  test("the pictures and the formulas agree with the positions", () => {
    for (const { layout, name } of distinct.values()) {
      const positions = positionsOf(layout);
      const formulas = `[${formulaOf(layout, "row")}, ${formulaOf(layout, "column")}]`;
      const place = new Function("t", "i", `return ${formulas.replace(/[ti] \/ \d+/g, "Math.floor($&)")}`);
      expect(String(positions.map((own, t) => own.map((_, i) => place(t, i)))), name).toBe(String(positions));

      const first = (label: string) => Number.parseInt(label, 10);
      for (const { rows, columns } of gridsOf(pictureOf(layout), 16)) {
        const drawn = rows.map(({ cells }) => cells.map(({ thread, elements }) => positions[thread][first(elements)]));
        const labelled = rows.map(({ label }) => columns.map((column) => [first(label), first(column)]));
        expect(String(drawn), name).toBe(String(labelled));
      }
    }
  });

  // The rules are those of the PTX ISA. `g` is the lane divided by four, and `l` the remainder.
  test.each<[string, string, (g: number, l: number, i: number) => number[]]>([
    ["mma_m16n8k8_f32_tf32_tf32_f32", "a", (g, l, i) => [g + 8 * (i & 1), l + 4 * (i >> 1)]],
    ["mma_m16n8k32_s32_s4_s4_s32", "b", (g, l, i) => [8 * l + i, g]],
    ["mma_m8n8k4_row_col_f32_f16_f16_f32", "d", (g, l, i) => [(l & 1) + (i & 2) + (g & 4), (i & 5) + (l & 2)]],
    ["mma_sp_m16n8k64_s32_s8_s8_s32", "a", (g, l, i) => [g + 2 * (i & 4), 4 * l + (i & 3) + 2 * (i & 8)]],
    ["ldmatrix_m8n8_x2_trans_b16", "fragment", (g, l, i) => [2 * l + (i & 1) + 4 * (i & 2), g]],
    [
      "wgmma_mma_async_m64n24k16_f32_f16_f16_ss",
      "d",
      (g, l, i) => [16 * (g >> 3) + (g & 7) + 4 * (i & 2), 8 * (i >> 2) + 2 * l + (i & 1)],
    ],
  ])("%s: %s", (id, operand, rule) => {
    const positions = positionsOf(entries.find((entry) => entry.id === id)?.layouts?.[operand] as Layout);
    expect(positions).toEqual(positions.map((own, t) => own.map((_, i) => rule(t >> 2, t & 3, i))));
  });
});

test("show gives each operand's layout, and says that wmma has none", async () => {
  const { root: repoRoot } = await catalogFolder(["mma", "wmma"]);
  const { entry, page } = await show({ repoRoot, id: "mma_m16n8k16_f32_f16_f16_f32" });
  expect(Object.keys(entry?.layouts ?? {})).toEqual(["a", "b", "c", "d"]);
  expect(entry?.layouts?.a[5].join(" ")).toBe("1,2 1,3 9,2 9,3 1,10 1,11 9,10 9,11");
  expect(entry?.layouts?.b[5].join(" ")).toBe("2,1 3,1 10,1 11,1");
  expect(page).toContain("The accumulator, 16 × 8, in c and d. Each of 32 threads has 4 elements, one to a register.");
  expect(page).toMatch(/^ {2}9 +T4:2–3 +T5:2–3 .* T7:6–7$/m);

  const opaque = await show({ repoRoot, id: "wmma_mma_row_col_m16n16k16_f32_f32" });
  expect(opaque.entry).not.toHaveProperty("layouts");
  expect(opaque.page).toContain("PTX leaves the layout of a, b, c and d unspecified");
});

test.each([
  ["md", "movmatrix/movmatrix.md", "|1|T4:0–1|T5:0–1|T6:0–1|T7:0–1|"],
  ["rst", "movmatrix/movmatrix.rst", "- T31\\:0–1"],
] as const)("%s has a table", async (to, path, cells) => {
  const manual = await built({ repoRoot: (await catalogFolder(["movmatrix"])).root, to });
  expect(manual.read(path)).toContain(cells);
});

test.each([
  ['a = "matrix"', 'a = "matrx"', "there is no table [layout.matrx]", "layouts ="],
  ['a = "matrix"', 'b = "matrix"', "`b` has a layout, but is no operand", "layouts ="],
  ["lane:4 item:2", "lane:4 item:3", "do not count to 8", "[layout.matrix]"],
  ["lane:4 item:2", "lane item", "do not count to 8", "[layout.matrix]"],
  ["lane:4 item:2", "lane:4 group:2", "`group` is defined twice", "[layout.matrix]"],
  ['element = "item"', 'element = "lane"', "`lane` is unknown, or used twice", "[layout.matrix]"],
  ['element = "item"', 'element = ""', "nothing chooses the digit `item`", "[layout.matrix]"],
  ["rows = 8", "rows = 0", '"0" is not valid as a size', "[layout.matrix]"],
  ["rows = 8", "rows = 9000", "more than the limit", "[layout.matrix]"],
  ['"a: u32"', '"a: [u32; 4]"', "2 elements, but `a` has 4 registers", "layouts ="],
])("a shard with %s changed to %s is refused", async (from, to, message, place) => {
  const shard = overlayFiles(["movmatrix"])["catalog/overlay/movmatrix.toml"].replace(from, to);
  const { faults } = await loadOverlay(memorySnapshot(overlayFiles([], { movmatrix: shard })), "catalog");
  const line = shard.split("\n").findIndex((text) => text.startsWith(place)) + 1;
  expect(faults).toMatchObject([{ message: expect.stringContaining(message), line }]);
});
