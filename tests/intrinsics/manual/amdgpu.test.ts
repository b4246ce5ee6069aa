import { existsSync, readFileSync } from "node:fs";
import { beforeEach, describe, expect, test, vi } from "vitest";
import { byChapter } from "../../../src/intrinsics/manual/readers/amdgpu-chapters.js";
import { readBuiltinsDef } from "../../../src/intrinsics/manual/readers/amdgpu-def.js";
import { explain } from "../../../src/intrinsics/manual/readers/amdgpu-families.js";
import { holds } from "../../../src/intrinsics/manual/readers/amdgpu-targets.js";
import { readVendor } from "../../../src/intrinsics/manual/readers/vendor-file.js";
import { buildIndex } from "../../../src/intrinsics/manual/search/build-index.js";
import { Matcher } from "../../../src/intrinsics/manual/search/matcher.js";
import { findTool } from "../../../src/intrinsics/toolchain/find.js";
import { prepared } from "../../support/prepared.js";
import { lacks, Sandbox } from "../../support/sandbox.js";
import { built, filesOf, fixture, withoutClang } from "./support.js";

vi.mock("../../../src/intrinsics/toolchain/find.js", { spy: true });

const DEBIAN_DEF = "/usr/lib/llvm-22/include/clang/Basic/BuiltinsAMDGPU.def";
const clang = await findTool("clang");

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

describe.skipIf(lacks(clang && existsSync(DEBIAN_DEF)))("Clang's own builtins", () => {
  const chosen = [
    ...["mfma_i32_32x32x8i8", "mfma_f32_32x32x8f16", "interp_p1", "mbcnt_lo", "ds_gws_init"],
    ...["wmma_f32_16x16x16_f16_w64", "image_load_2d_v4f16_i32", "wave_reduce_and_b32", "s_sendmsg", "readfirstlane"],
    "div_scalef",
  ];
  const onProgress = vi.fn();
  let file: string;
  let notes: string[];
  let page: (name: string) => string | undefined;

  // Clang starts once for each GPU, however few the builtins are, so one manual serves all the tests.
  const withManual = prepared(async () => {
    const lines = readFileSync(DEBIAN_DEF, "utf8").split("\n");
    const own = lines.filter((line) => chosen.some((name) => line.includes(`_amdgcn_${name},`)));
    const box = new Sandbox().write({ "some.def": [...own, 'BUILTIN(__builtin_amdgcn_novel, "v", "n")'].join("\n") });
    vi.stubEnv("XDG_CACHE_HOME", box.path("cache"));
    const { report } = await built(
      { from: "amdgpu", file: box.path("some.def"), to: "md", onProgress },
      box.path("manual"),
    );
    return box.write({ "notes.json": JSON.stringify(report.notes) });
  });

  beforeEach(async () => {
    const box = await withManual();
    vi.stubEnv("XDG_CACHE_HOME", box.path("cache"));
    const pages = [...filesOf(box.path("manual"), ".md")];
    file = box.path("some.def");
    notes = JSON.parse(box.read("notes.json"));
    page = (name) => pages.find(([path]) => path.endsWith(`_amdgcn_${name}.md`))?.[1];
    return () => void vi.unstubAllEnvs();
  });

  test("a page lists the GPUs for which a call compiles, and what came out", async () => {
    expect(page("mfma_i32_32x32x8i8")).toMatch(/assembly for gfx908, gfx90a\. .* gfx942, gfx950, but .*Cannot select/);
    expect(page("interp_p1")).toMatch(/gfx1036\. The call passes .* gfx1100.* crashed/);
    expect(page("ds_gws_init")).toMatch(/assembly for [^.]*gfx942/);
    expect(page("wmma_f32_16x16x16_f16_w64")).toMatch(/for gfx1100, .*gfx1153\. Compile with `-mwavefrontsize64`/);
    expect(page("novel")).toContain("It could not be tried.");
    expect(notes).toContainEqual(expect.stringContaining("1 builtin could not be tried"));

    const mfma = page("mfma_f32_32x32x8f16");
    expect(mfma).toContain("became `llvm.amdgcn.mfma.f32.32x32x8f16`");
    expect(mfma).toContain("|gfx942, gfx950|CDNA3, CDNA4|`v_mfma_f32_32x32x8_f16`|");
    expect(mfma).toContain("typedef float float_x16 __attribute__((vector_size(16 * sizeof(float))));");
    expect(mfma).toMatch(/int cbsz, int abid, int blgp\);.*A is 32×8 and B is 8×32.*model-written/s);

    // The second reading compiles nothing.
    expect(onProgress).toHaveBeenCalled();
    onProgress.mockClear();
    const again = await readVendor("amdgpu", file, { onProgress });
    expect(onProgress).not.toHaveBeenCalled();

    const matcher = new Matcher(buildIndex(again.manual));
    const found = (query: string) => matcher.search(query).entries.map(({ name }) => name.replace(/.*amdgcn_/, ""));
    expect(found("gfx942 matrix")).toEqual(["mfma_f32_32x32x8f16"]);
    expect(found("v_mfma_f32_32x32x8f16")[0]).toBe("mfma_f32_32x32x8f16");
    expect(found("llvm.amdgcn.mbcnt.lo")[0]).toBe("mbcnt_lo");
    expect(found("RDNA3").sort()).toEqual(chosen.filter((name) => !/^(mfma|interp)/.test(name)).sort());
  });

  test("a page shows the instructions that do the work, and not those around them", () => {
    expect(page("readfirstlane")).toMatch(/CDNA5.*\|`v_readfirstlane_b32`\|/);
    expect(page("s_sendmsg")).not.toContain("v_readfirstlane_b32");
    expect(page("image_load_2d_v4f16_i32")).toMatch(/not tried on gfx600–gfx705.*\|`image_load`\|/s);
    expect(page("wave_reduce_and_b32")).toContain("`s_and_b32`");
    expect(page("wave_reduce_and_b32")).not.toContain("s_cbranch");
  });

  test("a builtin with a result by pointer is proven on GPUs that have no generic pointers", () => {
    expect(page("div_scalef")).toMatch(/\|gfx600.*\|`v_div_scale_f32`\|/);
  });

  test("each has a description, arguments with names and meanings, and a chapter by subject", () => {
    const { builtins } = readBuiltinsDef(readFileSync(DEBIAN_DEF, "utf8"), DEBIAN_DEF);
    const unexplained = builtins.filter((builtin) => !explain(builtin)?.args.every(({ meaning }) => meaning));
    expect(unexplained.map(({ name }) => name)).toEqual([]);
    expect(new Map(byChapter(builtins)).get("WMMA builtins")).toEqual(
      builtins.filter(({ name }) => /_s?wmma/.test(name)),
    );
  });
});

test("a builtin whose arguments have changed in number is not explained", () => {
  const params = [{ type: "int", constant: false }];
  expect(explain({ name: "__builtin_amdgcn_readfirstlane", params })?.args).toMatchObject([{ name: "src" }]);
  expect(explain({ name: "__builtin_amdgcn_readfirstlane", params: [...params, ...params] })).toBeUndefined();
});

test("Clang's own prose and names win over ours", async () => {
  withoutClang();
  const name = "__builtin_amdgcn_readfirstlane";
  const dump = {
    "!instanceof": { Builtin: ["first"] },
    first: { Spellings: [name], Prototype: "int(int)", ArgNames: ["theirs"], Documentation: [{ def: "doc" }] },
    doc: { Content: "What Clang says." },
  };
  const file = new Sandbox().write({ "dump.json": JSON.stringify(dump) }).path("dump.json");
  const page = (await built({ from: "amdgpu", file, to: "md" })).read(`builtins-with-no-category/${name}.md`);
  expect(page).toMatch(/\(int theirs\).*What Clang says\./s);
  expect(page).not.toMatch(/model-written|Broadcasts/);
});

test("with no clang, the report and the pages say why no GPU is named", async () => {
  withoutClang();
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
  withoutClang();
  const dump = {
    "!instanceof": { Builtin: ["set"] },
    set: { Spellings: ["set"], Prototype: "void(int)", Attributes: [{ def: "anonymous_0" }] },
    anonymous_0: { "!name": "anonymous_0", "!superclasses": ["Attribute", "Range"], Mangling: "", Lo: 0, Hi: 4 },
  };
  const file = new Sandbox().write({ "dump.json": JSON.stringify(dump) }).path("dump.json");
  const manual = await built({ from: "amdgpu", file, to: "md" });
  expect(manual.read("builtins-with-no-category/set.md")).toContain("|`Range`|Lo = 0, Hi = 4|");
});
