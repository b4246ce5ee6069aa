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
  ])("add %s (family %s) writes nothing", async (name, family, message) => {
    const repo = await ownedRepository();
    expect((await add({ repoRoot: repo.root, name, family })).findings).toMatchObject([
      { message: expect.stringContaining(message) },
    ]);
    expect(repo.git("status", "--porcelain")).toBe("");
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
