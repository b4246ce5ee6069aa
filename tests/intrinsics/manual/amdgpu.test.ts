import { existsSync, readdirSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { byChapter } from "../../../src/intrinsics/manual/readers/amdgpu-chapters.js";
import { holds } from "../../../src/intrinsics/manual/readers/amdgpu-targets.js";
import * as find from "../../../src/intrinsics/toolchain/find.js";
import { lacks, Sandbox } from "../../support/sandbox.js";
import { built, filesOf, fixture } from "./support.js";

const DEBIAN_DEF = "/usr/lib/llvm-22/include/clang/Basic/BuiltinsAMDGPU.def";
const clang = await find.findTool("clang");

test.each([
  ["", true],
  ["a,b", true],
  ["a,x", false],
  ["x,a|b", true],
  ["x,(a|b)", false],
  ["a,(x|(y|b))", true],
])("with the features a and b, %j is %s", (expression, result) => {
  expect(holds(expression, new Set(["a", "b"]))).toBe(result);
});

test.skipIf(lacks(clang && existsSync(DEBIAN_DEF)))(
  "Clang's own builtins name their GPUs, in chapters by subject",
  async () => {
    const manual = await built({ from: "amdgpu", file: DEBIAN_DEF, to: "md" });
    const pages = [...filesOf(manual.root, ".md")];
    const page = (name: string) => pages.find(([path]) => path.endsWith(`_amdgcn_${name}.md`))?.[1];
    expect(page("mfma_f32_32x32x1f32")).toContain("offers that on gfx908, gfx90a, gfx942, gfx950.");
    expect(page("ds_gws_init")).toContain("gfx942");
    expect(page("wmma_f32_16x16x16_f16_w64")).toMatch(/on gfx1100, .* Compile with `-mwavefrontsize64`/);
    expect(page("wmma_f32_16x16x16_f16_w64_gfx12")).toContain("on gfx1200, gfx1201. ");

    const wmma = readdirSync(manual.path("wmma-builtins")).filter((name) => name !== "README.md");
    expect(wmma.filter((name) => !name.includes("wmma"))).toEqual([]);
    expect(wmma).toHaveLength(pages.filter(([path]) => /amdgcn_s?wmma/.test(path)).length);
  },
);

test("with no clang, the report and the pages say why no GPU is named", async () => {
  const finder = vi.spyOn(find, "findTool").mockResolvedValue(undefined);
  onTestFinished(() => finder.mockRestore());
  const manual = await built({ from: "amdgpu", file: fixture("builtins.def"), to: "md" });
  expect(manual.report.notes).toEqual([expect.stringContaining("no page names a GPU, because clang was not found")]);
  expect(manual.read("lanes/__builtin_toy_swap.md")).toContain("No GPU is named, because clang was not found");
});

test("a builtin with no documentation joins the category of its subject", () => {
  const chapters = byChapter([
    { name: "__builtin_amdgcn_wmma_old", category: "WMMA (Wave Matrix) Builtins", documentation: {} },
    ...["wmma_new", "mfma_f32", "novel"].map((name) => ({
      name: `__builtin_amdgcn_${name}`,
      category: "MFMA builtins",
    })),
  ]);
  expect(chapters.map(([title, { length }]) => `${title}: ${length}`)).toEqual([
    "MFMA builtins: 1",
    "WMMA (Wave Matrix) Builtins: 2",
    "Builtins with no category: 1",
  ]);
});

test("an attribute with arguments is shown by its class and its values", async () => {
  const dump = {
    "!instanceof": { Builtin: ["set"] },
    set: { Spellings: ["set"], Prototype: "void(int)", Attributes: [{ def: "anonymous_0" }] },
    anonymous_0: { "!name": "anonymous_0", "!superclasses": ["Attribute", "Range"], Mangling: "", Lo: 0, Hi: 4 },
  };
  const file = new Sandbox().write({ "dump.json": JSON.stringify(dump) }).path("dump.json");
  const manual = await built({ from: "amdgpu", file, to: "md" });
  expect(manual.read("builtins-with-no-category/set.md")).toContain("|`Range`|Lo = 0, Hi = 4|");
});
