import { expect, test } from "vitest";
import { smallCatalog } from "../../support/catalog.js";
import { build, compile, lacksRoute, sourceFor } from "./build.js";

const SHARD = `
[defaults]
effects = "pure"
targets = "sm_80+"
summary = "Works on a word."
safety = "safe"
args = "a: u32"
result = "d: u32"
ptx = "not.b32 $d, $a"
operands = { a = "A word.", n = "A count.", d = "The result." }

[[form]]
id = "plain"
externs = "plain_impl"

[[form]]
id = "shift"
args = "a: u32, const n: u32 in 0..32"
ptx = "shl.b32 $d, $a, $n"

[[form]]
id = "bump"
args = "inout a: [u32; 2]"
result = ""
ptx = "add.u32 $a.0, $a.0, $a.1"

[[form]]
id = "poor"

[renamed]
poor = "better"

[deprecated]
plain = { reason = 'Too "plain" */', use = "better" }
shift = { reason = "Too shifty." }
bump = { reason = "Too bumpy." }
`;
const catalog = await smallCatalog([], { old: SHARD });
const WARNINGS = ["Too shifty.", "Too bumpy.", "It has a better name."];
const NEW = {
  c: "KERNEL k(uint32_t *p) { p[0] = ptx_better(p[1]); }",
  rust: "kernel!(k(p: *mut u32) { *p = old::better(*p) + abi_v1::i0004(*p); });",
  llvm: "",
};
const OLD = {
  c: "KERNEL k(uint32_t *p) { p[0] = ptx_plain(p[1]) + ptx_shift(p[2], 3) + ptx_poor(p[3]); ptx_bump(p); }",
  rust: "kernel!(k(p: *mut u32) { *p = old::plain(*p) + old::shift::<3>(*p) + old::poor(*p); old::bump(&mut *p.cast()); });",
  llvm: "",
};
const STRICT = {
  clang: '#pragma clang diagnostic error "-Wdeprecated-declarations"\n',
  nvcc: "#pragma nv_diag_error 1444\n",
  nvrtc: "#pragma nv_diag_error 1444\n",
  rust: "#![deny(deprecated)]\n",
};

for (const stage of ["clang", "nvcc", "nvrtc", "rust"] as const) {
  test.skipIf(lacksRoute(stage))(`under ${stage} old names still work, and only their callers are warned`, async () => {
    const { opcodes } = await build(stage, catalog, sourceFor(stage, OLD), "sm_80");
    expect(opcodes("k")).toEqual(expect.arrayContaining(["not.b32", "shl.b32", "add.u32"]));
    await build(stage, catalog, STRICT[stage] + sourceFor(stage, NEW), "sm_80");

    const { error } = await compile(stage, catalog, STRICT[stage] + sourceFor(stage, OLD), "sm_80");
    for (const warning of WARNINGS) expect(error).toContain(warning);
    expect(error).toMatch(/plain.* \*\/\. Use (ptx_)?better instead/);
  });
}
