import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { byText } from "../../../src/core/memo.js";
import type { RouteStage } from "../../../src/intrinsics/catalog/routes.js";
import { catalogOf } from "../../../src/intrinsics/proofs/routes/prover.js";
import { projectRoot } from "../../support/sandbox.js";
import { definitions } from "../../support/whole-catalog.js";
import { C_HEAD, compile, IR_HEAD, lacksRoute } from "./build.js";
import { lacksDisassembler, machineCode } from "./machine-code.js";

const read = (path: string) => readFileSync(join(projectRoot, path), "utf8");

/** `named` is the text whose entries the bindings must have. */
async function built(stage: RouteStage, source: string, target: string, named = source) {
  const names = new Set(named.match(/(?<=\bptx_)\w+/g));
  const catalog = catalogOf(definitions.filter(({ id }) => names.has(id)));
  const { ptx, error } = await compile(stage, catalog, source, target, "8.6");
  expect(error).toBeUndefined();
  return machineCode(ptx, target);
}

describe.skipIf(lacksRoute("nvcc") || lacksDisassembler)("the example kernels", () => {
  const KERNELS = { ampere_gemm: "sm_80", hopper_pipeline: "sm_90a", signalled_sum: "sm_80" };
  const example = (name: string) => read(`examples/kernels/${name}.cu`);

  const builtExample = byText((name) => built("nvcc", example(name), KERNELS[name]));

  test.each(Object.entries(KERNELS))("%s is within 3 percent of its twin in raw assembly", async (name, target) => {
    expect(example(name)).not.toMatch(/\basm\b|__asm__/);
    const ours = await builtExample(name);
    const twin = await built("nvcc", read(`tests/gpu/twins/${name}.cu`), target);
    expect(twin.opcodes.length).toBeGreaterThan(50);
    expect(Math.abs(ours.opcodes.length / twin.opcodes.length - 1)).toBeLessThanOrEqual(0.03);
  });

  test("ptxas puts no wait between the multiplies of a batch", async () => {
    const { opcodes, remarks } = await builtExample("hopper_pipeline");
    expect(remarks).toBe("");
    const order = opcodes.flatMap((opcode) => opcode.match(/^HGMMA|^WARPGROUP\.DEPBAR/)?.[0][0] ?? []).join("");
    expect(order).toMatch(/^(HHHHW+)+$/);
  });

  test("the program that holds them against the CPU compiles", async () => {
    const source = read("tests/gpu/kernels.cu").replace(/^#include "(\w+)\.cu"$/gm, (_, name) => example(name));
    expect((await built("nvcc", source, "sm_90a")).remarks).toBe("");
  });
});

const kernel = (body: string) => `${C_HEAD}
  KERNEL k(const void *map, int x, int y) {
    __shared__ uint64_t bar;
    __shared__ __align__(128) char tile[1024];
    ${body}
  }`;

const RAW = kernel(`uint32_t to = PTX_TO_SHARED(tile), on = PTX_TO_SHARED(&bar);
  asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%3, %4}], [%2];"
    :: "r"(to), "l"(map), "r"(on), "r"(x), "r"(y) : "memory");
  asm volatile("{ .reg .b32 a; mapa.shared::cluster.u32 a, %0, %1; mbarrier.arrive.shared::cluster.b64 _, [a]; }"
    :: "r"(on), "r"(x) : "memory");`);

describe.each(["clang", "nvcc", "nvrtc"] as const)("a cluster address under %s", (stage) => {
  const it = test.skipIf(lacksRoute(stage) || lacksDisassembler);

  it("costs no more than in raw assembly", async () => {
    const source = kernel(`int32_t at[2] = {x, y};
      ptx_cp_async_bulk_tensor_2d_shared_cluster_global_tile(tile, &bar, map, at);
      ptx_mbarrier_arrive_shared_cluster((uint64_t *)ptx_mapa_shared_cluster(&bar, x), 1);`);
    const raw = await built(stage, RAW, "sm_90a", source);
    expect((await built(stage, source, "sm_90a")).opcodes.length).toBeLessThanOrEqual(raw.opcodes.length);
  });

  it("is stored through with a generic store, which reaches another block", async () => {
    const { opcodes } = await built(stage, kernel("*(int *)ptx_mapa_shared_cluster(tile, x) = y;"), "sm_90a");
    expect(opcodes.filter((opcode) => opcode.startsWith("ST"))).toEqual(["ST.E"]);
  });
});

test.skipIf(lacksRoute("llvm") || lacksDisassembler)("the IR library's cluster address is generic too", async () => {
  const source = `${IR_HEAD}@word = addrspace(3) global i32 undef
    declare ptr @ptx_mapa_shared_cluster(ptr, i32)
    define ptx_kernel void @k(i32 %rank) {
      %there = call ptr @ptx_mapa_shared_cluster(ptr addrspacecast (ptr addrspace(3) @word to ptr), i32 %rank)
      store i32 1, ptr %there
      ret void
    }`;
  const { opcodes } = await built("llvm", source, "sm_90a");
  expect(opcodes.filter((opcode) => opcode.startsWith("ST"))).toEqual(["ST.E"]);
});
