import { describe, expect, test } from "vitest";
import { smallCatalog } from "../../support/catalog.js";
import { build, C_HEAD, compile, lacksRoute, sourceFor, toolPath } from "./build.js";

const SHARD = `
[defaults]
effects = "volatile"
targets = "sm_90a sm_100f+"
summary = "Works on arrays."
safety = "safe"
operands = { a = "Words.", b = "A word.", n = "A count.", d = "The result." }

[[form]]
id = "spread"
args = "b: u32"
result = "d: [u32; 4]"
ptx = ["mov.u32 $d.0, $b", "mov.u32 $d.1, $b", "mov.u32 $d.2, $b", "mov.u32 $d.3, $b"]

[[form]]
id = "sum"
args = "b: u32, a: [u32; 3]"
result = "d: u32"
ptx = ["mad.lo.u32 $d, $a.0, $a.1, $a.2", "add.u32 $d, $d, $b"]

[[form]]
id = "shifted"
args = "a: [u32; 3], const n: u32 in 0..32"
result = "d: u32"
ptx = ["mad.lo.u32 $d, $a.0, $a.1, $a.2", "shl.b32 $d, $d, $n"]

[[form]]
id = "update"
args = "inout a: [u32; 3]"
ptx = "mad.lo.u32 $a.0, $a.0, $a.1, $a.2"

[[form]]
id = "start"
args = "inout a: [f32; 2]"
ptx = "add.f32 $a.0, $a.0, $a.1"
`;
const catalog = await smallCatalog(["wgmma"], { arrays: SHARD });

// A result, an argument, an argument beside an immediate, and a macro that stands for a statement.
const CALLS = ["ptx_spread(X, 1);", "*p = ptx_sum(1, X);", "*p = ptx_shifted(X, 2);", "ptx_update(X);"];
const callsOn = (argument: string, calls = CALLS) =>
  `uint32_t two[2] = {0}, four[4] = {0}, rows[2][2] = {{0}}; ${calls.join("\n").replaceAll("X", argument)}
  p[1] = two[0] + four[0] + rows[0][0];`;
const FITTING = ["four", "p", "four + 1", "&rows[0][0]"];

describe.each(["clang", "nvcc", "nvrtc"] as const)("under %s", (stage) => {
  const it = test.skipIf(lacksRoute(stage));
  const kernel = (body: string) => `${C_HEAD}KERNEL k(uint32_t *p) { ${body} }`;

  it.each(CALLS)("%s does not compile with too short an array", async (call) => {
    const { error } = await compile(stage, catalog, kernel(callsOn("two", [call])), "sm_90a");
    expect(error).toContain("this array is too short for the intrinsic");
  });

  it("an array that is long enough, and any pointer, is taken", async () => {
    const body = FITTING.map((argument) => `{ ${callsOn(argument)} }`).join("\n");
    const { opcodes } = await build(stage, catalog, kernel(body), "sm_90a");
    expect(opcodes("k").filter((opcode) => opcode === "mad.lo.u32")).toHaveLength(3 * FITTING.length);
  });

  it("a function with an array is still called as a function is", async () => {
    const source = `${C_HEAD}
      template <int i, int j> __device__ uint32_t *at(uint32_t *p) { return p + i + j; }
      struct Fragment { uint32_t words[4]; __device__ operator uint32_t *() { return words; } };
      template <class... Args> __device__ uint32_t forward(Args &&...args) { return ptx_sum(args...); }
      template <int n> __device__ void fill(uint32_t (&d)[n]) { if constexpr (n == 4) ptx_spread(d, 1); }
      extern __shared__ uint32_t unbounded[];
      KERNEL k(uint32_t *p) {
        constexpr uint32_t one = 1;
        Fragment fragment;
        uint32_t two[2];
        fill(two);
        ::ptx_spread(fragment, one);
        uint32_t (*address)(uint32_t, const uint32_t *) = ptx_sum;
        auto uncaptured = [](uint32_t *q) { return ptx_sum(one, q); };
        *p = address(1, p) + forward(1, fragment) + uncaptured(p) + ptx_sum(ptx_shifted(unbounded, 1), at<1, 2>(p));
      }
      KERNEL once(uint32_t *p) { *p = ptx_sum(ptx_sum(1, p), p); }`;
    const { opcodes } = await build(stage, catalog, source, "sm_90a");
    expect(opcodes("once").filter((opcode) => opcode === "mad.lo.u32")).toHaveLength(2);
  });
});

test.skipIf(lacksRoute("clang"))("in C too, only an array that is too short is refused", async () => {
  const { sandbox } = await compile("clang", catalog, C_HEAD, "sm_90a");
  const inC = (body: string) =>
    sandbox
      .write({ "k.c": `#include "ptx_intrinsics.h"\nvoid k(uint32_t *p) { ${body} }` })
      .run(toolPath("clang"), "--target=nvptx64-nvidia-cuda -march=sm_90a -O2 -S -Wall -Icuda k.c".split(" "));
  for (const argument of FITTING) expect(inC(callsOn(argument)).status).toBe(0);
  expect(inC("*p = ptx_sum(1, (uint32_t[]){1, 2, 3});").status).toBe(0);
  expect(inC(callsOn("two")).output.match(/error: array argument is too small/g)).toHaveLength(CALLS.length);
});

test.skipIf(lacksRoute("nvcc"))("nvcc's extra pass for a plain target is named, with a flag that works", async () => {
  const { sandbox } = await compile("nvcc", catalog, C_HEAD, "sm_90a");
  sandbox.write({ "k.cu": `${C_HEAD}KERNEL k(uint32_t *p) { ptx_update(p); }` });
  const nvcc = (flags: string) => sandbox.run(toolPath("nvcc"), ["-c", "-Icuda", "k.cu", ...flags.split(" ")]);
  for (const target of ["90a", "100f"]) {
    const { output } = nvcc(`-arch=sm_${target}`);
    expect(output).toContain(`this pass is for compute_${target.slice(0, -1)}.`);
    expect(nvcc(/-gencode arch=\w+,code=\w+/.exec(output)?.[0] ?? "")).toMatchObject({ status: 0, output: "" });
  }
  expect(nvcc("-arch=sm_80").output).toMatch(/"this intrinsic needs sm_90a sm_100f\+"$/m);
});

describe.each(["llvm", "rust"] as const)("through %s", (stage) => {
  /** A loop that waits and then multiplies by the accumulator, which LLVM takes to be the same in every round. */
  async function order(pinned: boolean) {
    const source = sourceFor(stage, {
      c: "",
      llvm: `declare void @ptx_start(ptr)
        declare void @ptx_wgmma_wait_group(i64)
        declare void @ptx_pin_f32(ptr, i32)
        define ptx_kernel void @k(ptr %p, float %s, i32 %n) {
        start:
          %d = alloca [2 x float]
          store [2 x float] zeroinitializer, ptr %d
          call void @ptx_start(ptr %d)
          br label %loop
        loop:
          %i = phi i32 [0, %start], [%next, %loop]
          call void @ptx_wgmma_wait_group(i64 0)
          ${pinned ? "call void @ptx_pin_f32(ptr %d, i32 2)" : ""}
          %x = load float, ptr %d
          %y = fmul float %x, %s
          store volatile float %y, ptr %p
          %next = add i32 %i, 1
          %more = icmp ult i32 %next, %n
          br i1 %more, label %loop, label %end
        end:
          ret void
        }`,
      rust: `kernel!(k(p: *mut f32, s: f32, n: u32) {
        let mut d = [0.0; 2];
        arrays::start(&mut d);
        for _ in 0..n { wgmma::wgmma_wait_group::<0>(); ${pinned ? "pin(&mut d);" : ""} p.write_volatile(d[0] * s) } });`,
    });
    const { opcodes } = await build(stage, catalog, source, "sm_90a");
    return opcodes("k").flatMap((opcode) => /^wgmma\.wait|^mul\.rn|\.local/.exec(opcode) ?? []);
  }

  test.skipIf(lacksRoute(stage))("a pin keeps a use of the accumulator below the wait", async () => {
    expect((await order(false))[0]).toBe("mul.rn");
    expect((await order(true)).join(" ")).toMatch(/^(wgmma\.wait mul\.rn ?)+$/);
  });
});

test.skipIf(lacksRoute("rust"))(
  "the largest accumulator stays in registers when it is pinned and unrolled",
  async () => {
    const rust = `kernel!(k(p: *mut i32) {
    let mut d = [0; 128]; unroll::<128>(|i| d[i] = *p.add(i)); pin(&mut d); unroll::<127>(|i| *p.add(i) = d[i]) });`;
    const { opcodes } = await build("rust", catalog, sourceFor("rust", { rust, c: "", llvm: "" }), "sm_90a");
    const moves = opcodes("k").filter((opcode) => /^(ld|st)\.(?!param)/.test(opcode));
    expect(moves).toEqual([...Array(128).fill("ld.global.b32"), ...Array(127).fill("st.global.b32")]);
  },
);
