import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { inlineAssemblyOf, llvmCallOf, targetGateOf } from "../../../src/index.js";
import { cacheFolder } from "../../../src/intrinsics/toolchain/find.js";
import { smallCatalog } from "../../support/catalog.js";
import { found, ownedRepository } from "../../support/owned.js";
import { POLICY } from "../../support/paths.js";
import { lacks, projectRoot } from "../../support/sandbox.js";
import { ptxas } from "../../support/tools.js";
import { assemble } from "./build.js";

const ZIG = join(cacheFolder(), "../zig/bin/zig");
const policy = '[[emitter]]\nname = "own"\nmodule = "emit.mjs"\n';
const emitting = (file: object) => `export default () => [${JSON.stringify(file)}];`;

test("a file in an unknown language names its comment, and is guarded like any other", async () => {
  const path = "catalog/generated/own/ptx.unheard";
  const repo = await ownedRepository({
    policy,
    files: { "emit.mjs": emitting({ path: "ptx.unheard", comment: "%%", body: "f\n" }) },
  });
  expect(repo.read(path)).toMatch(/^%% @generated.*\n%% Source: /);
  repo.write({ [`${path}.orig`]: repo.read(path) }).replace(path, "\nf", "\ng");
  expect(found(repo.json("check"))).toEqual([`generated/hand-edit ${path}`]);

  repo.git("checkout", "--", path);
  repo.write({ "emit.mjs": emitting({ path: "a.b", comment: "x\ny", body: "" }) });
  expect(repo.json("generate").status).toBe(2);
  repo.write({ [POLICY]: "schema = 1\n" }).cli("generate");
  expect([repo.exists(path), repo.exists(`${path}.orig`)]).toEqual([false, true]);
});

const SHARD = `[[form]]
id = "step"
args = "inout a: [f32; 2], p: *const f32 global, const n: u32"
result = "d: bool"
ptx = ["ld.global.v2.f32 {$a}, [$p+$n]", "testp.finite.f32 $d, $a.0"]
effects = "reads"
targets = "sm_70..sm_75 sm_90+"
summary = "Loads."
safety = "The pointer must be valid."
operands = { a = "A pair.", p = "An address.", n = "An offset.", d = "A test." }
`;

test("an entry gives its assembly, its LLVM call and its gate", async () => {
  const { entries } = await smallCatalog(["dotprod"], { step: SHARD });
  const step = entries.at(-1);
  const { outputs, inputs, ...assembly } = inlineAssemblyOf(step);
  expect(assembly).toEqual({
    text: "ld.global.v2.f32 {$1, $2}, [$3+$4]; testp.finite.f32 $0, $1;",
    clobbers: ["memory"],
    volatile: true,
  });
  expect([...outputs, ...inputs].map(({ constraint }) => constraint).join()).toBe("=b,=f,=f,l,n,1,2");
  expect(targetGateOf(step)).toEqual({
    claim: "sm_70..sm_75 sm_90+",
    runs: [{ first: 700, last: 750 }, { first: 900 }],
  });
  expect(llvmCallOf(entries[0])).toEqual({
    call: "call i32 @llvm.nvvm.idp4a.s.s(i32 %a, i32 %b, i32 %c)",
    declarations: ["declare i32 @llvm.nvvm.idp4a.s.s(i32, i32, i32)"],
  });
});

const KERNEL = `const out = struct {
    const dotprod = @import("catalog/generated/own/dotprod.zig");
    const sample = @import("catalog/generated/own/sample.zig");
};
export fn k(p: *i32, q: *u32) callconv(.kernel) void {
    p.* = out.dotprod.ptx_dp4a_s32(p.*, 2, 3) + out.dotprod.ptx_dp2a_hi_s32(p.*, 4, 5);
    const pair = out.sample.ptx_pair(q, 8);
    q.* = pair[0][1] + @intFromBool(pair[1]);
}
`;
const PAIR = SHARD.replace('"step"', '"pair"')
  .replace("inout a: [f32; 2], p: *const f32", "p: *const u32")
  .replace('"d: bool"', '"a: [u32; 2], d: bool"')
  .replace('"reads"', '"reads volatile"')
  .replace("v2.f32", "v2.u32")
  .replace("testp.finite.f32 $d, $a.0", 'mov.u32 $a.1, %laneid", "setp.eq.u32 $d, $a.0, 0');

test.skipIf(lacks(existsSync(ZIG) && ptxas))(
  "the example emitter's Zig compiles to PTX, within its gates",
  async () => {
    const files = { "emit.mjs": readFileSync(join(projectRoot, "examples/zig-emitter.mjs"), "utf8"), "k.zig": KERNEL };
    const repo = await ownedRepository({ policy, files, shards: { sample: PAIR } });
    const flags = "-target nvptx64-cuda -O ReleaseFast -fstrip -fno-emit-bin -femit-asm=k.ptx --global-cache-dir cache";
    const compile = (target: string) => repo.run(ZIG, ["build-obj", "k.zig", "-mcpu", target, ...flags.split(" ")]);

    expect(compile("sm_75")).toMatchObject({ status: 0 });
    const ptx = repo.read("k.ptx");
    for (const text of ["dp4a.s32.s32", "dp2a.hi.s32.s32", "cvta.to.global", "+8]", ", %laneid"])
      expect(ptx).toContain(text);
    expect(assemble(ptx, "sm_75")).toBeUndefined();
    expect(compile("sm_80").output).toContain("this intrinsic needs sm_70..sm_75 sm_90+");
    expect(compile("sm_90a").status).toBe(0);
  },
);
