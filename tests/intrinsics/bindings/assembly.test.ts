import { describe, expect, test } from "vitest";
import { entryMeanings } from "../../../src/intrinsics/catalog/meaning.js";
import { ROUTE_STAGES } from "../../../src/intrinsics/catalog/routes.js";
import { signatureOf } from "../../../src/intrinsics/catalog/rows.js";
import { assemblyTemplate, inlineAssembly } from "../../../src/intrinsics/ptx/assembly.js";
import { matchProbe } from "../../../src/intrinsics/ptx/match.js";
import { parsePtx } from "../../../src/intrinsics/ptx/parse.js";
import { smallCatalog } from "../../support/catalog.js";
import { build, C_HEAD, compile, lacksRoute, sourceFor } from "./build.js";

const shard = (forms: string) => `[defaults]
targets = "sm_90+"
summary = "A sample."
safety = "Follow the PTX ISA."
effects = "pure"
operands = { a = "A.", b = "B.", c = "C.", d = "D.", e = "E." }
${forms}`;

const own = shard(`[[form]]
id = "add_wide"
args = "a: u32, b: u32, c: u32"
result = "d: u32, e: u32"
ptx = ["add.cc.u32 $d, $a, $c", "addc.u32 $e, $b, $c"]

[[form]]
id = "add_to"
args = "inout a: u32, b: u32"
ptx = "add.u32 $a, $a, $b"

[[form]]
id = "add_pair"
args = "inout a: [f32; 2], b: f32"
ptx = "fma.rn.f32 $a.0, $a.1, $b, $a.0"

[[form]]
id = "spin"
args = "a: *mut u64 shared, b: u32"
effects = "reads writes"
ptx = "mbarrier.try_wait.parity.shared.b64 _, [$a], $b"
asm = ".reg .pred %p1; AGAIN: mbarrier.try_wait.parity.shared.b64 %p1, [$a], $b; @!%p1 bra AGAIN;"`);

const catalog = await smallCatalog(["control", "debug"], { own });
const entry = (id: string) => catalog.entries.find((entry) => entry.id === id) ?? expect.fail(id);

test("only an output that is written before the last input is read is early-clobber", () => {
  const early = (id: string) => inlineAssembly(entry(id)).earlyClobbers.map(({ name }) => name);
  expect(early("add_wide")).toEqual(["d"]);
  expect(early("add_to")).toEqual([]);
});

test.each([
  ["mov.u32 $d, $a", "mov.u32 $d, $a;"],
  [".reg .b32 t; mov.u32 t, $a;", "{ .reg .b32 t; mov.u32 t, $a; }"],
  ["{ .reg .b32 %r1; mov.u32 %r1, $a; }", "{ .reg .b32 %r_own1; mov.u32 %r_own1, $a; }"],
  ["{ .reg .b32 t; } L: { bra L; }", "{ { .reg .b32 t; } L: { bra L; } }"],
  ["bra END; END: // done", "{ bra END; END: // done\n }"],
])("the assembly %s keeps its names to itself", (asm, template) => {
  expect(assemblyTemplate({ asm, ptx: [] })).toBe(template);
});

test("the ledger pins that an argument is written too", () => {
  expect(signatureOf(entry("add_pair")).arguments).toEqual(["&mut [f32; 2]", "f32"]);
});

test("an argument that is no longer written has another meaning", () => {
  const before = entry("add_to");
  const after = { ...before, args: before.args.map((arg) => ({ ...arg, inout: undefined })) };
  expect(entryMeanings.compare(before, after)).toMatchObject([{ kind: "operands", breaking: true }]);
});

test("a probe passes only if the register that was updated is the one that it gives back", () => {
  const matches = (returned: string) => {
    const { functions } = parsePtx(`.func (.param .b32 func_retval0) f(.param .b32 a, .param .b32 b) {
      ld.param.b32 %r1, [a]; ld.param.b32 %r2, [b]; add.u32 %r1, %r1, %r2; st.param.b32 [func_retval0], ${returned}; ret; }`);
    return matchProbe(entry("add_to"), functions.get("f") ?? expect.fail()).matches;
  };
  expect([matches("%r1"), matches("%r2")]).toEqual([true, false]);
});

test.each([
  ['result = "inout a: u32"', "it is a result"],
  ['args = "inout a: u32 in 0..4"', "it is constant, fixed or ranged"],
  ['args = "inout a: *mut u32"', "bindings convert an address"],
  ['llvm = "llvm.nvvm.nanosleep"\neffects = ""\nargs = "inout a"', "an LLVM intrinsic writes none"],
])("%s is refused", async (fields, reason) => {
  const bad = shard(`[[form]]\nid = "bad"\nptx = "add.u32 $a, $a, 1"\n${fields}`);
  await expect(smallCatalog([], { bad })).rejects.toThrow(reason);
});

describe.each(ROUTE_STAGES)("%s", (stage) => {
  const it = test.skipIf(lacksRoute(stage));

  it("a result does not overwrite an argument that is still to be read", async () => {
    const source = sourceFor(stage, {
      llvm: `declare void @ptx_add_wide(ptr, ptr, i32, i32, i32)
        define ptx_kernel void @k(ptr %p, i32 %c, i32 %n) {
        start:
          %x = alloca i32
          %y = alloca i32
          br label %loop
        loop:
          %a = phi i32 [%c, %start], [%e, %loop]
          %b = phi i32 [%n, %start], [%d, %loop]
          call void @ptx_add_wide(ptr %x, ptr %y, i32 %a, i32 %b, i32 %c)
          %d = load i32, ptr %x
          %e = load i32, ptr %y
          %more = icmp ult i32 %e, %n
          br i1 %more, label %loop, label %end
        end:
          store i32 %d, ptr %p
          ret void
        }`,
      c: "KERNEL k(uint32_t *p, uint32_t c, uint32_t n) { uint32_t x = n, y = c; do ptx_add_wide(&x, &y, y, x, c); while (y < n); *p = x; }",
      rust: "kernel!(k(p: *mut u32, c: u32, n: u32) { let (mut x, mut y) = (n, c); loop { (x, y) = own::add_wide(y, x, c); if y >= n { break } } *p = x });",
    });
    const statements = (await build(stage, catalog, source, "sm_90")).statements("k");
    const at = statements.findIndex(({ opcode }) => opcode === "add.cc.u32");
    expect(statements[at + 1]?.opcode).toBe("addc.u32");
    expect(statements[at + 1]?.tokens.slice(2)).not.toContain(statements[at]?.tokens[1]);
  });

  it("an entry with a register and a label of its own can be called twice", async () => {
    const source = sourceFor(stage, {
      llvm: `declare void @ptx_spin(ptr, i32)
        define void @k(ptr %p) {
          call void @ptx_spin(ptr %p, i32 0)
          call void @ptx_spin(ptr %p, i32 1)
          ret void
        }`,
      c: "KERNEL k(uint64_t **p) { ptx_spin(*p, 0); ptx_spin(*p, 1); }",
      rust: "kernel!(k(p: *const *mut u64) { own::spin(*p, 0); own::spin(*p, 1) });",
    });
    expect((await build(stage, catalog, source, "sm_90")).ptx.match(/AGAIN:/g)).toHaveLength(2);
  });

  it("an argument that is written too is updated where it lies", async () => {
    const source = sourceFor(stage, {
      llvm: `declare void @ptx_add_pair(ptr, float)
        define ptx_kernel void @k(ptr %p, float %b) {
          call void @ptx_add_pair(ptr %p, float %b)
          ret void
        }`,
      c: "KERNEL k(float *a, float b) { ptx_add_pair(a, b); }",
      rust: "kernel!(k(p: *mut [f32; 2], b: f32) { own::add_pair(&mut *p, b) });",
    });
    const statements = (await build(stage, catalog, source, "sm_90")).statements("k");
    const [, written, ...read] = statements.find(({ opcode }) => opcode === "fma.rn.f32")?.tokens ?? [];
    expect(read.at(-1)).toBe(written);
    expect(statements.filter(({ opcode }) => opcode.startsWith("st.")).flatMap(({ tokens }) => tokens)).toContain(
      written,
    );
  });

  it("a store before an exit or a signal is kept, though a later one overwrites it", async () => {
    const calls = ["control::exit", "debug::trap", "debug::brkpt", "control::griddepcontrol_launch_dependents"];
    const idOf = (path: string) => path.replace(/.*::/, "");
    const kernels = (text: (id: string, path: string) => string) =>
      calls.map((path) => text(idOf(path), path)).join("\n");
    const source = sourceFor(stage, {
      llvm: kernels(
        (id) => `declare void @ptx_${id}() convergent
        define ptx_kernel void @before_${id}(ptr %p, i1 %c) convergent {
          store i32 111, ptr %p
          br i1 %c, label %leave, label %go
        leave:
          call void @ptx_${id}()
          br label %go
        go:
          store i32 222, ptr %p
          ret void
        }`,
      ),
      c: kernels((id) => `KERNEL before_${id}(int *p, bool c) { *p = 111; if (c) ptx_${id}(); *p = 222; }`),
      rust: kernels(
        (id, path) => `kernel!(before_${id}(p: *mut u32, c: bool) { *p = 111; if c { ${path}() } *p = 222 });`,
      ),
    });
    const { statements } = await build(stage, catalog, source, "sm_90");
    for (const id of calls.map(idOf))
      expect(
        statements(`before_${id}`).flatMap(({ tokens }) => tokens),
        id,
      ).toContain("111");
  });
});

describe.each(["clang", "nvcc", "nvrtc"] as const)("`if constexpr` under %s", (stage) => {
  // A function, one with an immediate, and a macro that stands for a statement.
  const calls = ["ptx_griddepcontrol_wait()", "ptx_setmaxnreg_inc(32)", "ptx_add_pair(p, 1)"];

  const source = (arch: number, body: string) => `${C_HEAD}
    template <int Arch> __device__ void step(float *p) { if constexpr (Arch >= 90) { ${body}; } }
    KERNEL k(float *p) { step<${arch}>(p); }`;

  test.skipIf(lacksRoute(stage))("no call stops an older target where it is dead", async () => {
    expect((await compile(stage, catalog, source(80, calls.join("; ")), "sm_80")).error).toBeUndefined();
  });

  test.skipIf(lacksRoute(stage)).each(calls)("%s stops an older target where it is live", async (call) => {
    expect((await compile(stage, catalog, source(90, call), "sm_80")).error).toContain("needs sm_90");
  });
});
