import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { soleNames } from "../../../src/intrinsics/manual/find-entry.js";
import { ptxSyntax } from "../../../src/intrinsics/manual/readers/entry-facts.js";
import { cudaNames } from "../../../src/intrinsics/manual/readers/search-terms.js";
import { buildIndex } from "../../../src/intrinsics/manual/search/build-index.js";
import { Matcher } from "../../../src/intrinsics/manual/search/matcher.js";
import { readEvidence } from "../../../src/intrinsics/proofs/evidence.js";
import { catalogFolder, fixture } from "./support.js";
import { catalog, firstNames, index, matcher, tree } from "./whole-catalog.js";

function exactly(query: string) {
  const { entries, exact } = matcher.search(query);
  return entries.slice(0, exact).map(({ name }) => name);
}

const familiesOf = (query: string, most: number) =>
  matcher
    .search(query)
    .entries.slice(0, most)
    .map(({ operation }) => index.families[index.operations[operation].family].slug);

describe("the whole catalog", () => {
  test("every example line finds its entry first, or one of its operation that has the same line", async () => {
    const lines = new Map<string, string>();
    for (const { name, entries } of catalog.families) {
      const evidence = await readEvidence(tree, "catalog", name);
      for (const { id, key } of entries)
        lines.set(
          id,
          evidence
            .get(key)
            .emitted.map((line) => `${line};`)
            .join(" "),
        );
    }
    const operations = new Map(catalog.entries.map(({ id, operation }) => [id, operation]));
    const unnumbered = (id: string) => lines.get(id)?.replace(/(%(?:p|r|rs|rd))\d+/g, "$1");
    const missed = [...lines].flatMap(([id, line]) => {
      if (line === "") return [];
      const found = exactly(line);
      const isTwin = unnumbered(found[0]) === unnumbered(id) && operations.get(found[0]) === operations.get(id);
      return found.includes(id) && isTwin ? [] : [`${id}: ${line} gives ${found}`];
    });
    expect(lines.size).toBe(catalog.entries.length);
    expect(missed).toEqual([]);
  });

  test("the syntax on a page finds its entry", () => {
    const sample = catalog.entries.filter((entry, n) => n % 23 === 0 && entry.ptx.length > 0);
    expect(sample.filter((entry) => !exactly(ptxSyntax(entry)).includes(entry.id)).map(ptxSyntax)).toEqual([]);
  });

  test("every CUDA name finds its entries", () => {
    const pairs = catalog.entries.flatMap((entry) => cudaNames(entry).map((name) => [name, entry.id]));
    expect(pairs.length).toBeGreaterThan(150);
    expect(pairs.filter(([name, id]) => !exactly(name).includes(id))).toEqual([]);
  });

  test.each([
    ["\t@!%p1 dp4a.u32.s32 \t%r4, %r1, 7, %r3; // sum", "dp4a_u32_s32"],
    ["$L__BB0_2: cvt.f16.bf16.rn %rs1, %rs2", "cvt_rn_f16_bf16"],
    ["ldmatrix.sync.aligned.x4.m8n8.shared::cta.b16 {%r1,%r2,%r3,%r4}, [%r5+16];", "ldmatrix_m8n8_x4_shared_b16"],
    ['asm volatile("mov.u32 %0, %%laneid;" : "=r"(id));', "laneid"],
    ["bar.sync 0;", "bar_sync"],
    ["bar.sync 1, 128;", "bar_sync_count"],
    ["cp.async.ca.shared.global [%r1], [%rd2+-8], 0x8, %r3;", "cp_async_ca_8_zfill"],
    ["shfl.sync.down.b32 %f2|%p1, %f1, 16, 31, -1;", "shfl_sync_down_f32_pred"],
    ["atom.global.add.u32 %r1, [%rd1], 1;", "atom_relaxed_gpu_global_add_u32"],
    ["ld.global.nc.f32 %f1, [%rd4];", "ld_global_nc_b32"],
    ["ld.global.s8 %rs1, [%rd4];", "ld_global_b8"],
    ["barrier.cluster.arrive.release;", "barrier_cluster_arrive"],
    ["tcgen05.mma.cta_group::1.kind::f16 [%r1], %rd1, %rd2, %r2, %p1;", "tcgen05_mma_cta_group_1_kind_f16"],
    [
      "cp.async.bulk.tensor.1d.shared::cta.global.mbarrier::complete_tx::bytes [%r1], [%rd1, {%r2}], [%r3];",
      "cp_async_bulk_tensor_1d_shared_cta_global_tile",
    ],
    ["st.global.f32 [%rd2], %f1;", "st_global_b32"],
    ["mov.u32 %r1, 0;", "mov_b32"],
    ["mov.b32 %r35, %cluster_ctarank;", "cluster_ctarank"],
    ["mov.u16 %rs1, %tid.x;", "tid_x"],
    ["%tid.x", "tid_x"],
    ["int lane = threadIdx.y;", "tid_y"],
    ["%3 = tail call range(i32 0, 1024) i32 @llvm.nvvm.read.ptx.sreg.tid.z()", "tid_z"],
    ["int32_t d = ptx_dp4a_s32(a, ptx_tid_x(), c);", "dp4a_s32"],
    ["let d = unsafe { dotprod::dp4a_u32(a, b, c) };", "dp4a_u32"],
    ["__ballot_sync(0xffffffff, x > 0)", "vote_sync_ballot"],
    ["`__syncthreads();`", "bar_sync"],
  ])("%s is %s alone", (query, id) => {
    expect(exactly(query)).toEqual([id]);
  });

  test.each(["dp4a.s32.u32 %r1, %r2;", "cp.async.ca.shared.global [%r1], [%rd2], 5;", "dp4a.s32", "signed bytes"])(
    "%s has candidates, and is exactly none of them",
    (query) => {
      expect(matcher.search(query)).toMatchObject({ exact: 0, entries: expect.arrayContaining([expect.anything()]) });
    },
  );

  test("words find operations, ranked", () => {
    expect(familiesOf("warp shuffle", 2)).toEqual(["shuffle", "shuffle"]);
    for (const words of ["matrix multiply", "Tensor cores", "multiplication of matrices"]) {
      expect(familiesOf(words, 25), words).toEqual(expect.arrayContaining(["mma", "wgmma_mma", "tcgen05_mma"]));
      expect(familiesOf(words, 1)[0], words).toMatch(/mma|sparse/);
    }
    const ranked = matcher.search("matrix multiply").entries.map(({ operation }) => index.operations[operation].name);
    expect(ranked.indexOf("mma.sync")).toBeLessThan(ranked.indexOf("mma.sync.block_scale"));
    expect(familiesOf("tensor core", Infinity)).not.toContain("dotprod");
    expect(familiesOf("matrix", 40)).toEqual(expect.arrayContaining(["ldmatrix", "mma"]));
  });

  test.each([
    ["convert f32 to f16", /^cvt_\w*_f16(x2)?_f32$/],
    ["TMA reduce add into global memory", /reduce.*_add|red_.*_add/],
    ["f32 -> f16", /^cvt_\w*_f16(x2)?_f32$/],
    ["convert f16 to f32", /^cvt_f32_f16$/],
    ["convert f32 to e4m3", /^cvt_\w*_e4m3x\d_f32$/],
    ["fp8", /e4m3|e5m2|f8f6f4/],
    ["wgmma fp8", /^wgmma_.*(e4m3|e5m2)/],
    ["TMA load", /^cp_async_bulk_tensor_\dd_shared/],
    ["dp4a mixed sign", /^dp4a_(s32_u32|u32_s32)$/],
    ["warp shufle", /^shfl/],
    ["how do I wait for cp.async?", /^cp_async/],
  ])("%s starts with entries like %s, and with no sparse one", (query, pattern) => {
    const names = firstNames(query, 3);
    expect(names.filter((name) => !pattern.test(name))).toEqual([]);
    expect(names[0]).not.toContain("_sp_");
  });

  test("sparse entries follow all dense ones, unless they are asked for", () => {
    const sparse = firstNames("wgmma fp8", Infinity).map((name) => name.includes("_sp_"));
    expect(sparse.indexOf(true)).toBe(sparse.lastIndexOf(false) + 1);
    expect(firstNames("sparse fp8", 1)[0]).toContain("_sp_");
  });

  test("one rare word does not hide an entry that has as many others", () => {
    expect(firstNames("zero a range of shared memory", 3).join()).toContain("st_bulk");
  });

  test("an idle word changes nothing, and nor does one that no entry has", () => {
    expect(firstNames("matrix instructions", 200)).toEqual(firstNames("matrix", 200));
    expect(firstNames("quickest funnel shift", 2)).toEqual(firstNames("funnel shift", 2));
    expect(matcher.search("which instructions run on H100?").gpu).toMatchObject({ target: "sm_90a", rest: "" });
  });

  // The vocabulary has been tuned on all of them since their first scores, so this only guards against regressions.
  test("95% of the questions have a right answer among their first three", () => {
    const rows = readFileSync(fixture("questions.tsv"), "utf8").trim().split("\n").slice(1);
    const missed = rows.filter((row) => {
      const [, text, right] = row.split("\t");
      return !firstNames(text, 3).some((name) => name.match(right));
    });
    expect(missed.length / rows.length, missed.join("\n")).toBeLessThanOrEqual(0.05);
  });

  test.each([
    ["mad.lo.s32 %r1, %r2, %r3, %r4;", "a * b + c"],
    ["__popc", "__popc(a)"],
    ["shf.l.wrap.b32 %r1, %r2, %r3, %r4;", "__funnelshift_l("],
    ["population count", "__popc(a)"],
    ["cvta.to.global.u64 %rd2, %rd1;", "__cvta_generic_to"],
  ])("%s is said to need no entry", (query, code) => {
    expect(matcher.search(query)).toMatchObject({ entries: [], excluded: { reason: expect.stringContaining(code) } });
  });

  test("the short list of names that `show` reads first agrees with the search", () => {
    const lines = soleNames(index).split("\n");
    expect(lines.filter((line) => /^(dp4a\.s32\.s32|atomiccas) /.test(line))).toHaveLength(1);
    for (const [name, abiId] of lines.filter((_, n) => n % 400 === 1).map((line) => line.split(" "))) {
      const { entries, exact } = matcher.search(name);
      expect([exact, entries[0].abiId], name).toEqual([1, abiId]);
    }
  });

  test("atomicCAS gives the scope of each nvcc", () => {
    expect(exactly("atomicCAS")).toEqual(
      expect.arrayContaining(["atom_relaxed_gpu_cas_b32", "atom_relaxed_sys_cas_b32"]),
    );
  });

  test("a GPU is a filter, alone or among words", () => {
    for (const name of ["H100", "sm90a", "compute_90a"]) expect(matcher.search(name).gpu?.target).toBe("sm_90a");
    expect(familiesOf("tensor core H100", Infinity)).toContain("wgmma_mma");
    expect(new Set(familiesOf("RTX 4090 tensor core", Infinity))).toEqual(new Set(["mma", "sparse_mma", "wmma"]));
  });

  test.each([
    ["__syncthread_", "__syncthreads"],
    ["dp4a.s32.u16 %r1, %r2, %r3, %r4;", "dp4a.s32.u32"],
  ])("%s finds nothing, and suggests %s", (query, near) => {
    expect(matcher.search(query).entries).toEqual([]);
    expect(matcher.suggest(query).join()).toContain(near);
  });

  test("odd and huge queries are answered", () => {
    for (const query of ["constructor", "__proto__", "ld.constructor {", "asm(", "(".repeat(1e6), "a ".repeat(1e6)]) {
      expect(matcher.search(query).exact).toBe(0);
      expect(matcher.suggest(query)).toBeInstanceOf(Array);
    }
  });
});

test("show gives an entry for a single match, and otherwise ranked candidates or a reason", async () => {
  const repo = await catalogFolder(["barrier", "shuffle", "internal"]);
  expect(repo.json("show", "bar.sync 1, 128;")).toMatchObject({ status: 0, entry: { id: "bar_sync_count" } });

  const twins = repo.json("show", "shfl.sync.up.b32 %r1, %r2, 1, 0, -1;");
  expect([twins.status, twins.entry]).toEqual([2, undefined]);
  expect(twins.candidates.slice(0, 2).map(({ id }) => id)).toEqual(["shfl_sync_up_f32", "shfl_sync_up_u32"]);
  expect(repo.json("show", "bar_snyc")).toMatchObject({ status: 2, candidates: { 0: { id: "bar_sync" } } });

  expect(repo.json("show", "H100").findings[0].help).toContain("list --gpu-target sm_90a");
  const { symbol } = catalog.excluded.find(({ family }) => family === "internal");
  for (const query of [symbol, `@${symbol}(i32 %a)`]) {
    expect(repo.json("show", query).findings[0].message).toContain(
      "left out of the catalog. Internal to the compiler.",
    );
  }
});

test("another vendor's entry is found by any name that it carries, and a generation is a filter", () => {
  const topic = (name: string, target: string, ...aliases: string[]) => ({
    name,
    summary: [],
    variants: [{ anchor: name, name, aliases, summary: [], targets: target, support: [{ target }] }],
  });
  const topics = [
    topic("mfma_f16", "gfx942", "v_mfma_f32_32x32x8f16", "llvm.amdgcn.mfma.f16", "CDNA3"),
    topic("wmma_f16", "gfx1100", "RDNA3"),
  ];
  const chapters = [{ slug: "all", title: "All", introduction: [], topics }];
  const amd = new Matcher(buildIndex({ chapters, targets: { label: "GPU", values: ["gfx942", "gfx1100"] } }));
  const found = (query: string) => amd.search(query).entries.map(({ name }) => name);

  const queries = ["gfx942 matrix", "v_mfma_f32_32x32x8f16 a[0:15], v[0:1]", "llvm.amdgcn.mfma.f16", "cdna 3"];
  for (const query of queries) expect(found(query)).toEqual(["mfma_f16"]);
  expect([found("RDNA3"), found("RDNA3 mfma"), found("__popc")]).toEqual([["wmma_f16"], [], []]);
});
