import { describe, expect, test } from "vitest";
import { ROUTE_STAGES } from "../../../src/intrinsics/catalog/routes.js";
import { smallCatalog } from "../../support/catalog.js";
import { Sandbox } from "../../support/sandbox.js";
import { assemble, build, C_HEAD, compile, IR_HEAD, lacksRoute, sample, sourceFor, toolPath } from "./build.js";

const catalog = await smallCatalog([], { sample });
const count = (opcodes: string[], pattern: RegExp) => opcodes.filter((opcode) => pattern.test(opcode)).length;

// Each comes once as an LLVM intrinsic and once as plain PTX.
const both = (name: string, text: (id: string) => string) => [name, `plain_${name}`].map(text).join("\n");

describe.each(ROUTE_STAGES)("%s", (stage) => {
  const it = test.skipIf(lacksRoute(stage));

  it("a barrier between two identical conditions comes out once", async () => {
    const source = sourceFor(stage, {
      llvm: both(
        "barrier",
        (id) => `declare void @ptx_${id}()
        define ptx_kernel void @${id}_between(ptr %p, i32 %n) {
          %c = icmp ult i32 %n, 5
          br i1 %c, label %first, label %middle
        first:
          store volatile i32 1, ptr %p
          br label %middle
        middle:
          call void @ptx_${id}()
          br i1 %c, label %second, label %end
        second:
          store volatile i32 2, ptr %p
          br label %end
        end:
          ret void
        }`,
      ),
      c: both(
        "barrier",
        (id) => `KERNEL ${id}_between(volatile int *p) {
        bool c = p[1] < 5; if (c) *p = 1; ptx_${id}(); if (c) *p = 2; }`,
      ),
      rust: both(
        "barrier",
        (id) => `kernel!(${id}_between(p: *mut u32) {
        let c = *p < 5; if c { p.write_volatile(1) } sample::${id}(); if c { p.write_volatile(2) } });`,
      ),
    });
    const { opcodes } = await build(stage, catalog, source, "sm_80");
    for (const kernel of ["barrier_between", "plain_barrier_between"]) {
      expect(count(opcodes(kernel), /^bar(rier)?\.sync/)).toBe(1);
      expect(count(opcodes(kernel), /^st\.volatile/)).toBe(2);
    }
  });

  it("a generic pointer to shared memory passes through cvta", async () => {
    // The pointer is loaded, since a compiler may take a kernel's own pointer parameter for a global one.
    const source = sourceFor(stage, {
      llvm: `declare void @ptx_init(ptr, i32)
        define ptx_kernel void @k(ptr %p) {
          %q = load ptr, ptr %p
          call void @ptx_init(ptr %q, i32 32)
          ret void
        }`,
      c: "KERNEL k(uint64_t **p) { ptx_init(*p, 32); }",
      rust: "kernel!(k(p: *const *mut u64) { sample::init(*p, 32) });",
    });
    const statements = (await build(stage, catalog, source, "sm_80")).statements("k");
    // nvcc narrows the address to 32 bits and widens it again.
    const origin = (register?: string): string | undefined => {
      const maker = statements.find(({ tokens }) => tokens[1] === register);
      return maker?.opcode.startsWith("cvt.") ? origin(maker.tokens[3]) : maker?.opcode;
    };
    const address = statements.find(({ opcode }) => opcode.startsWith("mbarrier.init"))?.tokens[2];
    expect(origin(address)).toBe("cvta.to.shared.u64");
  });

  it("a store is not moved across a fence, nor dropped", async () => {
    const source = sourceFor(stage, {
      llvm: both(
        "fence",
        (id) => `declare void @ptx_${id}()
        define ptx_kernel void @${id}_between(ptr %p) {
          store i32 1, ptr %p
          call void @ptx_${id}()
          store i32 2, ptr %p
          ret void
        }`,
      ),
      c: both("fence", (id) => `KERNEL ${id}_between(int *p) { *p = 1; ptx_${id}(); *p = 2; }`),
      rust: both("fence", (id) => `kernel!(${id}_between(p: *mut u32) { *p = 1; sample::${id}(); *p = 2; });`),
    });
    const { opcodes } = await build(stage, catalog, source, "sm_80");
    const order = (kernel: string) =>
      opcodes(kernel).flatMap((opcode) => opcode.match(/^(st|membar|fence)\b/)?.[0] ?? []);
    expect(order("fence_between")).toEqual(["st", "membar", "st"]);
    expect(order("plain_fence_between")).toEqual(["st", "fence", "st"]);
  });

  it("memory is read again after an acquire, and so is a register that can change", async () => {
    const source = sourceFor(stage, {
      llvm: `declare void @ptx_acquire(ptr)
        declare i32 @ptx_processor()
        @map = addrspace(3) global i64 undef
        @value = addrspace(3) global i32 undef
        define ptx_kernel void @k() {
          %a = call i32 @ptx_processor()
          store i32 %a, ptr addrspace(3) @value
          call void @ptx_acquire(ptr addrspacecast (ptr addrspace(3) @map to ptr))
          %old = load i32, ptr addrspace(3) @value
          %b = call i32 @ptx_processor()
          %new = add i32 %old, %b
          store i32 %new, ptr addrspace(3) @value
          ret void
        }`,
      c: `KERNEL k(uint32_t *p) {
        __shared__ uint64_t map; *p = ptx_processor(); ptx_acquire(&map); *p += ptx_processor(); }`,
      rust: `kernel!(k(p: *mut u32) { *p = sample::processor(); sample::acquire(p.add(2).cast()); *p = (*p).wrapping_add(sample::processor()); });`,
    });
    const { ptx } = await compile(stage, catalog, source, "sm_90", "8.3");
    expect(ptx.match(/\b(ld|st)\.(?!param)|fence\./g)).toEqual(["st.", "fence.", "ld.", "st."]);
    expect(ptx.match(/%smid/g)).toHaveLength(2);
  });

  const calling = (id: string, ...values: (number | string)[]) =>
    sourceFor(stage, {
      llvm: `declare void @ptx_${id}(i32)
        define ptx_kernel void @k(i32 %n) {
          ${values.map((value) => `call void @ptx_${id}(i32 ${value === "n" ? "%n" : value})`).join("\n")}
          ret void
        }`,
      c: `KERNEL k(int n) { ${values.map((value) => `ptx_${id}(${value});`).join(" ")} }`,
      rust: `kernel!(k(n: u32) { let _ = n; ${values.map((value) => `sample::${id}::<{ ${value} }>();`).join(" ")} });`,
    });

  it("an immediate compiles at both ends of its range", async () => {
    const { ptx } = await build(stage, catalog, calling("wait_group", 0, 7), "sm_80");
    expect(ptx.match(/wait_group \d/g)).toEqual(["wait_group 0", "wait_group 7"]);
  });

  it.each([
    ["wait_group", 8, /n must be 0 to 7/i],
    ["registers", 28, /n must be 24 to 256 in steps of 8/i],
    ["wait_group", -1, /n must be 0 to 7|cannot apply unary operator/],
    ["wait_group", "n", /constant/],
  ])("%s with the immediate %s does not compile", async (id, value, message) => {
    expect((await compile(stage, catalog, calling(id, value), "sm_90a")).error).toMatch(message);
  });

  it("a range reaches the optimiser: a signed division of the rank is one shift", async () => {
    const source = sourceFor(stage, {
      llvm: `declare i32 @ptx_ctarank()
        define ptx_kernel void @k(ptr %p) {
          %rank = call i32 @ptx_ctarank()
          %group = sdiv i32 %rank, 16
          store i32 %group, ptr %p
          ret void
        }`,
      c: "KERNEL k(int *p) { *p = (int)ptx_ctarank() / 16; }",
      rust: "kernel!(k(p: *mut i32) { *p = sample::ctarank() as i32 / 16 });",
    });
    const statements = (await build(stage, catalog, source, "sm_90")).statements("k");
    const arithmetic = statements.filter(({ opcode }) => !/^(ld|st|mov|cvta|ret)\b/.test(opcode));
    expect(arithmetic.map(({ opcode, tokens }) => `${opcode} ${tokens.at(-1)}`)).toEqual(["shr.u32 4"]);
  });
});

describe.each(["clang", "nvcc", "nvrtc", "rust"] as const)("the gates under %s", (stage) => {
  const source = sourceFor(stage, {
    llvm: "",
    c: "KERNEL k() { ptx_registers(32); }",
    rust: "kernel!(k() { sample::registers::<32>() });",
  });
  // clang 22 has no `f` target.
  const allowed = ["sm_90a", "sm_103a", ...(stage === "clang" ? [] : ["sm_100f"])];

  test.skipIf(lacksRoute(stage)).each(allowed)("let %s through", async (target) => {
    expect((await compile(stage, catalog, source, target)).ptx).toContain("setmaxnreg");
  });

  test.skipIf(lacksRoute(stage)).each(["sm_90", "sm_100", "sm_120a"])(
    "stop %s, and name the targets",
    async (target) => {
      expect((await compile(stage, catalog, source, target)).error).toContain("needs sm_90a sm_100f+");
    },
  );
});

test.skipIf(lacksRoute("llvm"))(
  "opt folds comparisons and a division with the IR library, and not without",
  async () => {
    const user = (ctarank: string, nctarank: string) => `${IR_HEAD}
    declare i32 @${ctarank}()
    declare i32 @${nctarank}()
    define i1 @nonnegative() {\n%r = call i32 @${ctarank}()\n%c = icmp sge i32 %r, 0\nret i1 %c\n}
    define i1 @positive() {\n%r = call i32 @${nctarank}()\n%c = icmp sgt i32 %r, 0\nret i1 %c\n}
    define i32 @group() {\n%r = call i32 @${ctarank}()\n%q = sdiv i32 %r, 16\nret i32 %q\n}`;
    // The project's own family, so that its ranges are tested too.
    const sreg = await smallCatalog(["sreg"]);
    const bare = ["ctarank", "nctarank"].map((name) => `llvm.nvvm.read.ptx.sreg.cluster.${name}`) as [string, string];
    const wrapped = bare.map(
      (name) => `ptx_${sreg.entries.find(({ llvm }) => llvm?.name === name)?.id}`,
    ) as typeof bare;
    const optimised = async (source: string) =>
      (await compile("llvm", sreg, source, "sm_90")).sandbox.run(toolPath("llvm", "opt"), ["-S", "optimised.bc"])
        .stdout;

    const withLibrary = await optimised(user(...wrapped));
    expect(withLibrary.match(/ret i1 true/g)).toHaveLength(2);
    expect(withLibrary).toMatch(/lshr i32 %\S+, 4/);
    const without = await optimised(user(...bare));
    expect(without).not.toMatch(/ret i1 true|lshr/);
    expect(without).toContain("sdiv");
  },
);

test.skipIf(lacksRoute("rust"))("calls that differ in an immediate alone are not merged into one", async () => {
  const rust = "kernel!(k(c: bool) { if c { sample::wait_group::<1>() } else { sample::wait_group::<2>() } });";
  const { ptx } = await build("rust", catalog, sourceFor("rust", { llvm: "", c: "", rust }), "sm_80");
  expect(ptx.match(/wait_group \d/g)?.sort()).toEqual(["wait_group 1", "wait_group 2"]);
});

test.skipIf(lacksRoute("rust"))("a function with safety conditions cannot be called from safe code", async () => {
  const rust = "pub fn fine() -> u32 { sample::ctarank() }\npub fn wrong() { sample::barrier() }";
  const { error } = await compile("rust", catalog, sourceFor("rust", { llvm: "", c: "", rust }), "sm_90");
  expect(error?.match(/^error\[.*/gm)).toEqual([expect.stringMatching(/unsafe function `.*barrier`/)]);
});

test.skipIf(lacksRoute("clang"))("the header is also C, with the same checks", async () => {
  const { sandbox } = await compile("clang", await smallCatalog(["dotprod"], { sample }), "", "sm_80");
  const clang = (n: number) =>
    sandbox
      .write({
        "k.c": `#include "ptx_intrinsics.h"
          __attribute__((nvptx_kernel)) void k(volatile int *p, uint64_t **bar) {
            bool c = p[1] < 5; if (c) *p = 1; ptx_barrier(); if (c) *p = 2;
            ptx_init(*bar, __nv_idp4a_u_u_impl(*p, 2, 3)); ptx_wait_group(${n}); }`,
      })
      .run(
        toolPath("clang"),
        "--target=nvptx64-nvidia-cuda -march=sm_80 --cuda-feature=+ptx70 -std=c11 -O2 -Wall -Wextra -Werror -Icuda -S k.c -o -".split(
          " ",
        ),
      );
  const { stdout, stderr } = clang(7);
  expect(stderr).toBe("");
  expect(stdout.match(/bar\.sync|wait_group 7|cvta\.to\.shared/g)?.sort()).toEqual([
    "bar.sync",
    "cvta.to.shared",
    "wait_group 7",
  ]);
  expect(assemble(stdout, "sm_80")).toBeUndefined();
  expect(clang(8).stderr).toContain("n must be 0 to 7");
});

test.skipIf(lacksRoute("nvcc"))(
  "nvcc builds host and device code for two targets at once, with no warning",
  async () => {
    const source = `${C_HEAD}template <int N> __device__ void wait() { constexpr int m = N + 1; ptx_wait_group(m); }
    KERNEL k(uint32_t *p) {
      wait<2>();
    #if __CUDA_ARCH__ >= 900
      *p = ptx_ctarank();
    #endif
    }`;
    const { sandbox } = await compile("nvcc", await smallCatalog(["dotprod"], { sample }), source, "sm_80");
    const targets = [80, 90].map((n) => `-gencode=arch=compute_${n},code=sm_${n}`);
    const args = ["-c", "-Icuda", ...targets, "-Werror=all-warnings", "-Xcompiler=-Wall", "probes.cu"];
    expect(new Sandbox(sandbox.root).run(toolPath("nvcc"), args)).toMatchObject({ status: 0, output: "" });
  },
);
