import { describe, expect, test } from "vitest";
import { add, sync } from "../../support/commands.js";
import { SHARD as DOTPROD, ownedRepository } from "../../support/owned.js";
import { LEDGER } from "../../support/paths.js";
import { form, mul24, rules, SHARD } from "../../support/proofs.js";
import { lacks } from "../../support/sandbox.js";
import { llc, ptxas } from "../../support/tools.js";

describe.skipIf(lacks(llc && ptxas))("a new intrinsic", { timeout: 240_000 }, () => {
  test("goes from unknown to committed with three lines written by hand", async () => {
    const repo = await ownedRepository();
    const shard = "catalog/overlay/mul24.toml";
    expect(repo.json("add", "llvm.nvvm.mul24.i")).toMatchObject({
      status: 0,
      added: { id: "mul24_lo_s32", path: shard },
    });
    expect(repo.read(shard)).toContain('args = "a: i32, b: i32"\nresult = "d: i32"');
    expect(repo.read(shard)).toContain('ptx = "mul24.lo.s32 $d, $a, $b"\ntargets = "all"');
    expect(repo.json("check")).toMatchObject({ status: 1, findings: [{ rule: "catalog/invalid", path: shard }] });

    repo
      .replace(shard, 'summary = ""', 'summary = "Multiplies two signed 24-bit integers."')
      .replace(shard, 'safety = ""', 'safety = "safe"')
      .replace(shard, 'a = "", b = "", d = ""', 'a = "A factor.", b = "The other factor.", d = "The product."');
    expect(repo.json("sync")).toMatchObject({ status: 0, findings: [] });
    expect(repo.json("check")).toMatchObject({ status: 0, findings: [] });

    repo.commit();
    expect(repo.git("diff", "--name-only", "HEAD~").split("\n").length).toBeLessThanOrEqual(15);
    expect(repo.json("sync", "--llc", "/no/such/llc").status).toBe(0);
    expect(repo.git("status", "--porcelain")).toBe("");
  });

  test("joins a shard without taking its defaults or changing its bytes, and has its flags off", async () => {
    const repo = await ownedRepository();
    const before = repo.read(DOTPROD).replaceAll("\n", "\r\n").trimEnd();
    repo.write({ [DOTPROD]: before });
    const name = "llvm.nvvm.tcgen05.st.16x32bx2.x2";
    expect((await add({ repoRoot: repo.root, name, family: "dotprod" })).outcome).toBe("pass");

    const after = repo.read(DOTPROD);
    expect(after.startsWith(before)).toBe(true);
    expect(after).not.toMatch(/[^\r]\n/);
    expect(after).toContain('ptx = "tcgen05.st.sync.aligned.16x32bx2.x2.b32 [$a], $b, {$c}"');
    expect(after).toMatch(/targets = "sm_100f\+ sm_101f\+ sm_110f\+"[\s\S]*result = ""/);

    repo.write({
      [DOTPROD]: before + after.slice(before.length).replace(/\b(summary|safety|a|b|c) = ""/g, '$1 = "Words."'),
    });
    expect(await sync({ repoRoot: repo.root })).toMatchObject({ outcome: "pass", findings: [] });
  });

  test.each([
    ["llvm.nvvm.idp4a.s.s", undefined, "has an entry already: dp4a_s32"],
    ["llvm.nvvm.mul42.i", undefined, "has no intrinsic"],
    ["llvm.nvvm.mul24.i", "../outside", "cannot name a family"],
    ["llvm.nvvm.bf2h.rn", undefined, "llc refuses it"],
    ["mul24.i", undefined, "has no intrinsic"],
    ["dp4a.s32.s32 %r1, %r2, %r3, %r4;", undefined, "has an entry already: dp4a_s32"],
    ["add.cc.u32 d, a, b", undefined, "sets the carry flag"],
    ["popc.b33 d, a", undefined, "ptxas refuses it"],
    ["frobnicate.b32 d, a", undefined, "nothing is known"],
    ["@p st.u32 [a], b", undefined, "is not one instruction"],
    ["not.b32 d, a; not.b32 d, d", undefined, "is not one instruction"],
    ["mad{.hi,.lo}.u32 d, a, b, c", undefined, "is not one instruction"],
    ["ld.u32 d, [a", undefined, "is not one instruction"],
  ])("add %s (family %s) writes nothing", async (name, family, message) => {
    const repo = await ownedRepository();
    expect((await add({ repoRoot: repo.root, name, family })).findings).toMatchObject([
      { message: expect.stringContaining(message) },
    ]);
    expect(repo.git("status", "--porcelain")).toBe("");
  });

  test("two intrinsics with one instruction get two IDs, in any shard, before either is filled in", async () => {
    const { root: repoRoot } = await ownedRepository();
    const name = "llvm.nvvm.cp.async.ca.shared.global";
    const ids = [];
    for (const [size, family] of [
      [16, "one"],
      [8, "one"],
      [4, "two"],
    ] as const) {
      ids.push((await add({ repoRoot, name: `${name}.${size}`, family, skipTerminal: true })).added.id);
    }
    expect(ids).toEqual(["cp_async_ca_shared_global", "cp_async_ca_shared_global_8", "cp_async_ca_shared_global_4"]);
    expect((await add({ repoRoot, name: `${name}.8`, family: "two" })).findings).toMatchObject([
      { path: "catalog/overlay/one.toml", message: expect.stringContaining("already") },
    ]);
  });

  test("a line of PTX becomes an entry that sync proves, with the types that ptxas accepts", async () => {
    const repo = await ownedRepository();
    const lines = [
      "popc.b64 d, a;",
      "ld.global.v2.f32 {%0, %1}, [%2];",
      "ld.global.v2.f32 {%f1, %f2}, [%rd1+8]",
      "vadd.s32.u32.s32 r1, r2.b0, r3.h1",
    ];
    const ids = [];
    for (const name of lines) ids.push((await add({ repoRoot: repo.root, name, family: "test" })).added.id);
    expect(ids).toEqual(["popc_b64", "ld_global_v2_f32", "ld_global_v2_f32_2", "vadd_s32_u32_s32"]);
    expect(repo.read(SHARD)).toContain('args = "a: u64"\nresult = "d: u32"\neffects = "pure"');
    expect(repo.read(SHARD)).toContain('args = "a: *const f32 global"\nresult = "d: [f32; 2]"\neffects = "reads"');

    repo.write({ [SHARD]: repo.read(SHARD).replaceAll('= ""', '= "Words."') });
    expect(await sync({ repoRoot: repo.root })).toMatchObject({ outcome: "pass", findings: [] });
  });

  test("an entry that fails its proof takes no row", async () => {
    const repo = await ownedRepository();
    repo.write({ [SHARD]: form({ ...mul24, ptx: "mul24.hi.s32 $d, $a, $b" }) });
    expect(rules(await sync({ repoRoot: repo.root }))).toEqual(["probe/mismatch mul24"]);
    expect(repo.read(LEDGER)).not.toContain("mul24");
  });

  test("sync --skip-terminal records only what llc did, and a plain sync then asks ptxas", async () => {
    const repo = await ownedRepository();
    const madeUp = { id: "made_up", args: "a: u32", result: "d: u32", ptx: "neg.u32 $d, $a", effects: "pure" };
    repo.write({ [SHARD]: form({ ...madeUp, targets: "sm_80+" }) });
    expect((await sync({ repoRoot: repo.root, skipTerminal: true })).outcome).toBe("pass");
    expect(repo.read("catalog/evidence/test.json")).not.toContain("assembles");
    expect(rules(await sync({ repoRoot: repo.root }))).toEqual(["probe/rejected made_up"]);
  });
});

test("add does not pass where LLVM's facts hold no record", async () => {
  const repo = await ownedRepository();
  const imported = { ...JSON.parse(repo.read("catalog/imported.json")), records: [] };
  repo.write({ "catalog/imported.json": JSON.stringify(imported), [DOTPROD]: null });
  expect(await add({ repoRoot: repo.root, name: "llvm.nvvm.mul24.i" })).toMatchObject({
    outcome: "unverified",
    findings: [{ message: expect.stringContaining("has no intrinsic") }],
  });
});
