import { describe, expect, test } from "vitest";
import { ROUTE_STAGES } from "../../../src/intrinsics/catalog/routes.js";
import { smallCatalog } from "../../support/catalog.js";
import { assemble, build, C_HEAD, compile, IR_HEAD, lacksRoute, sourceFor } from "./build.js";

const catalog = await smallCatalog(["dotprod"]);
const { entries } = catalog;
const instructions = ["dp4a", "dp2a.lo", "dp2a.hi"]
  .flatMap((name) => ["s32.s32", "s32.u32", "u32.s32", "u32.u32"].map((types) => `${name}.${types}`))
  .sort();
const dots = (opcodes: string[]) => opcodes.filter((opcode) => opcode.startsWith("dp"));

const irCalls = (names: string[]) => `${names.map((name) => `declare i32 @${name}(i32, i32, i32)`).join("\n")}
define ptx_kernel void @k(ptr %p, i32 %a, i32 %b, i32 %c0) {
${names.map((name, n) => `  %c${n + 1} = call i32 @${name}(i32 %a, i32 %b, i32 %c${n})`).join("\n")}
  store i32 %c${names.length}, ptr %p
  ret void
}`;
const cCalls = (names: string[]) =>
  `extern "C" __global__ void k(int *p, int a, int b) { ${names.map((name) => `*p = ${name}(a, b, *p);`).join(" ")} }`;
const rustCalls = (paths: string[]) =>
  `kernel!(k(p: *mut u32, a: u32, b: u32) { ${paths.map((path) => `*p = ${path}(a as _, b as _, *p as _) as u32;`).join(" ")} });`;

const symbols = entries.map(({ id }) => `ptx_${id}`);
const program = {
  llvm: irCalls(symbols),
  c: cCalls(symbols),
  rust: rustCalls(entries.map(({ id }) => `dotprod::${id}`)),
};

describe.each(ROUTE_STAGES)("%s", (stage) => {
  const oldest = stage === "nvcc" || stage === "nvrtc" ? "sm_75" : "sm_61";

  test.skipIf(lacksRoute(stage))(`all 12 dot products compile and assemble for ${oldest}`, async () => {
    const { opcodes, ptx } = await build(stage, catalog, sourceFor(stage, program), oldest);
    expect(dots(opcodes("k")).sort()).toEqual(instructions);
    expect(ptx).toContain(`.target ${oldest}`);
  });
});

test.skipIf(lacksRoute("clang", "rust"))("the header and the crate refuse each for sm_60, and name sm_61", async () => {
  const clang = await compile("clang", catalog, sourceFor("clang", program), "sm_60");
  expect(clang.error?.match(/error: .* needs sm_61\+/g)).toHaveLength(12);
  expect(new Set(clang.error?.match(/specialization 'ptx_\w+/g)).size).toBe(12);
  const rust = await compile("rust", catalog, sourceFor("rust", program), "sm_60");
  expect(rust.error?.match(/^error\[E0277\]: this intrinsic needs sm_61\+/gm)).toHaveLength(12);
});

test.skipIf(lacksRoute("llvm"))("llc refuses each for sm_60", async () => {
  for (const symbol of symbols) {
    const { error } = await compile("llvm", catalog, IR_HEAD + irCalls([symbol]), "sm_60");
    expect(error).toMatch(/Cannot select: intrinsic %llvm\.nvvm\.idp[24]a/);
  }
});

test.skipIf(lacksRoute("rust"))("an ABI name is the same function as its friendly path", async () => {
  const source = sourceFor("rust", { ...program, rust: rustCalls(entries.map(({ abiId }) => `abi_v1::${abiId}`)) });
  const { opcodes } = await build("rust", catalog, source, "sm_61");
  expect(dots(opcodes("k"))).toEqual(entries.map(({ instruction }) => instruction));
});

describe("the six externs of CUDA's headers", () => {
  const kinds = ["idp4a", "idp2a_lo", "idp2a_hi"];
  const externs = kinds.flatMap((kind) => [`__nv_${kind}_s_s_impl`, `__nv_${kind}_u_u_impl`]);
  const expected = kinds.flatMap((kind) =>
    ["s32.s32", "u32.u32"].map((t) => `${kind.slice(1).replace("_", ".")}.${t}`),
  );
  const declarations = externs
    .map((name) =>
      `extern "C" __attribute__((device)) T ${name}(T, T, T);\n`.replace(
        /\bT\b/g,
        name.includes("s_s") ? "int" : "unsigned",
      ),
    )
    .join("");

  test.skipIf(lacksRoute("llvm"))("are unresolved until the IR library is linked", async () => {
    const source = IR_HEAD + irCalls(externs);
    const alone = await compile("llvm", { ...catalog, families: [] }, source, "sm_75");
    expect(assemble(alone.ptx, "sm_75")).toContain("Unresolved extern function '__nv_idp");
    expect(dots((await build("llvm", catalog, source, "sm_75")).opcodes("k"))).toEqual(expected);
  });

  for (const stage of ["clang", "nvcc"] as const) {
    test.skipIf(lacksRoute(stage))(`are unresolved under ${stage} until the header is included`, async () => {
      const alone = await compile(
        stage,
        catalog,
        `#include "ptx_prelude.h"\n${declarations}${cCalls(externs)}`,
        "sm_75",
      );
      expect(assemble(alone.ptx, "sm_75")).toContain("Unresolved extern function '__nv_idp");
      for (const head of [declarations + C_HEAD, C_HEAD + declarations]) {
        expect(dots((await build(stage, catalog, head + cCalls(externs), "sm_75")).opcodes("k"))).toEqual(expected);
      }
    });
  }
});

describe("Clang's new builtin names", () => {
  const pairs = ["s_s", "s_u", "u_s", "u_u"];
  const aliases = ["idp4a", "idp2a_lo", "idp2a_hi"].flatMap((kind) => pairs.map((pair) => `__nvvm_${kind}_${pair}`));
  const expected = aliases.map((alias) =>
    alias
      .slice(8)
      .replace(/_([su])/g, ".$132")
      .replace("_", "."),
  );

  for (const stage of ["clang", "nvcc"] as const) {
    test.skipIf(lacksRoute(stage))(`work under ${stage}, which lacks them`, async () => {
      expect(dots((await build(stage, catalog, C_HEAD + cCalls(aliases), "sm_75")).opcodes("k"))).toEqual(expected);
    });
  }

  test.skipIf(lacksRoute("clang"))("give way to a builtin that the compiler has", async () => {
    const shard = `[[form]]\nid = "lane"\nptx = "mov.u32 $d, %laneid"\nresult = "d: u32"\neffects = "pure"\ntargets = "all"
summary = "A lane."\nsafety = "safe"\noperands.d = "It."\naliases = "__nvvm_read_ptx_sreg_laneid"`;
    const source = `${C_HEAD}#ifdef __nvvm_read_ptx_sreg_laneid\n#error hidden\n#endif\nKERNEL k(int *p) { *p = __nvvm_read_ptx_sreg_laneid(); }`;
    const { ptx } = await build("clang", await smallCatalog([], { own: shard }), source, "sm_75");
    expect(ptx).toContain("%laneid");
  });
});
