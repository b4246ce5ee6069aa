import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { probe } from "../../../src/index.js";
import { ownedRepository, PROBES } from "../../support/owned.js";
import { EVIDENCE, movmatrix, mul24, project, reduce, rules, SHARD, shuffle } from "../../support/proofs.js";
import { lacks } from "../../support/sandbox.js";
import { faultyLlc, llc, ptxas, script } from "../../support/tools.js";

describe.skipIf(lacks(llc && ptxas))("probe", () => {
  test("intrinsics and plain PTX pass, with no ledger", async () => {
    const report = await probe({ repoRoot: project(mul24, shuffle, reduce, movmatrix).root });
    expect(report).toMatchObject({ outcome: "pass", findings: [], checked: { entries: 4, lowered: 4, assembled: 4 } });
  });

  test("fragments, vectors, special registers, overloads, scratch registers and immediates all match", async () => {
    const repo = project(
      { id: "tid", llvm: "llvm.nvvm.read.ptx.sreg.tid.x", result: "d", ptx: "mov.u32 $d, %tid.x", targets: "all" },
      {
        id: "texel",
        llvm: "llvm.nvvm.tex.unified.2d.v4f32.f32",
        args: "texture, x, y",
        result: "d[4]",
        ptx: "tex.2d.v4.f32.f32 {$d}, [$texture, {$x, $y}]",
        targets: "sm_30+",
      },
      {
        id: "sampled",
        llvm: "llvm.nvvm.tex.1d.v4f32.f32",
        args: "texture, sampler, x",
        result: "d[4]",
        ptx: "tex.1d.v4.f32.f32 {$d.0, $d.1, $d.2, $d.3}, [$texture, $sampler, {$x}]",
        target_option: "texmode_independent",
        minimum_ptx: "4.3",
        targets: "sm_30+",
      },
      {
        id: "store",
        llvm: "llvm.nvvm.tcgen05.st.16x32bx2.x4",
        args: "address, const offset in 0..64, r[4], unpack = 0",
        ptx: "tcgen05.st.sync.aligned.16x32bx2.x4.b32 [$address], $offset, {$r}",
        targets: "sm_100a",
      },
      {
        id: "abs",
        llvm: "llvm.nvvm.fabs",
        overload: "f32",
        args: "a",
        result: "d",
        ptx: "abs.f32 $d, $a",
        targets: "all",
      },
      {
        id: "any",
        llvm: "llvm.nvvm.vote.any.sync",
        args: "mask = 4294967295, a",
        result: "d",
        ptx: "vote.sync.any.pred $d, $a, 0xffffffff",
        targets: "sm_70+",
      },
      {
        id: "narrow",
        args: "a: f32, b: f32",
        result: "d: u16",
        ptx: "cvt.rn.satfinite.e2m1x2.f32 $d, $a, $b",
        asm: "{ .reg .b8 t; cvt.rn.satfinite.e2m1x2.f32 t, $a, $b; cvt.u16.u8 $d, t; }",
        effects: "pure",
        targets: "sm_100a",
      },
    );
    expect(await probe({ repoRoot: repo.root })).toMatchObject({ findings: [], checked: { assembled: 7 } });
  });

  test("expecting shfl.sync.up where shfl.sync.idx comes out shows both, and what to write", async () => {
    const repo = project(mul24, { ...shuffle, ptx: shuffle.ptx.replace("idx", "up") });
    const { findings, status } = repo.json("probe", "--all", "--skip-terminal");

    expect(status).toBe(1);
    expect(findings).toMatchObject([{ rule: "probe/mismatch", path: SHARD, catalog_id: "shuffle" }]);
    expect(findings[0].excerpt.join("\n")).toMatch(
      /expected: shfl.sync.up.b32 .*\n.*actual: +shfl.sync.idx.b32 %r\d\|%p1,/,
    );
    expect(findings[0].help).toContain(`ptx = "${shuffle.ptx}"`);
  });

  test("operands in the wrong order are a mismatch", async () => {
    const repo = project({ ...shuffle, ptx: "shfl.sync.idx.b32 $d|$p, $mask, $a, $lane, $clamp" });
    expect(rules(await probe({ repoRoot: repo.root, skipTerminal: true }))).toEqual(["probe/mismatch shuffle"]);
  });

  test("calling movmatrix pure is caught", async () => {
    const { outcome, findings } = await probe({ repoRoot: project({ ...movmatrix, effects: "pure" }).root });
    expect(outcome).toBe("fail");
    expect(findings).toMatchObject([{ rule: "catalog/invalid", message: expect.stringContaining("convergent") }]);
  });

  test("each bad probe of a module is named, and the rest still run", async () => {
    const old = { targets: "sm_50+", minimum_ptx: "8.0" };
    const dp4a = {
      llvm: "llvm.nvvm.idp4a.s.s",
      args: "a, b, c",
      result: "d",
      ptx: "dp4a.s32.s32 $d, $a, $b, $c",
      ...old,
    };
    const forms = [
      { ...dp4a, id: "first" },
      { ...mul24, ...old },
      { ...dp4a, id: "second" },
      { ...reduce, ...old },
      { ...movmatrix, ...old },
    ];
    const report = await probe({ repoRoot: project(...forms, { ...shuffle, ...old }).root });

    expect(report.findings.map(({ message }) => message.split(" on ")[0])).toEqual([
      "first: llc refuses it",
      "second: llc refuses it",
      "reduce: ptxas refuses it",
      "movmatrix: ptxas refuses it",
    ]);
    expect(report.checked).toMatchObject({ lowered: 4, assembled: 2 });
  });

  test("an intrinsic that llc does not know is a leftover extern, though llc exits with 0", async () => {
    const repo = project({ ...mul24, llvm: "llvm.nvvm.mul25.i" });
    repo.replace("catalog/imported.json", /mul24\.i(?=")/, "mul25.i");
    const { findings } = await probe({ repoRoot: repo.root, skipTerminal: true });
    expect(findings).toMatchObject([
      { rule: "probe/mismatch", message: expect.stringContaining("extern llvm.nvvm.mul25.i") },
    ]);
  });

  test("the committed probe file is IR that llc compiles", async () => {
    const repo = await ownedRepository();
    const { stdout } = repo.run(llc?.path ?? "llc", ["-mcpu=sm_61", PROBES, "-o", "-"]);
    expect(stdout.match(/^\tdp[24]a\./gm)).toHaveLength(12);
    expect(repo.read(PROBES)).not.toMatch(/\bi\d{4}\b/);
  });

  test("an entry is found by its ABI ID, and a typo gets near matches", async () => {
    const repo = await ownedRepository();
    expect(await probe({ repoRoot: repo.root, intrinsic: "i0002", skipTerminal: true })).toMatchObject({
      checked: { lowered: 1 },
    });
    expect(await probe({ repoRoot: repo.root, intrinsic: "dp4a_s23" })).toMatchObject({
      outcome: "unverified",
      findings: [{ help: expect.stringContaining("dp4a_s32") }],
    });
    expect((await probe({ repoRoot: repo.root, family: "dotprd" })).findings[0]?.help).toContain("dotprod");
  });

  test("a fault in another shard does not stop one family's probes", async () => {
    const repo = project(mul24).write({ "catalog/overlay/other.toml": "[[form" });
    expect((await probe({ repoRoot: repo.root, family: "test", skipTerminal: true })).outcome).toBe("pass");
    expect(await probe({ repoRoot: repo.root, skipTerminal: true })).toMatchObject({
      outcome: "fail",
      checked: { lowered: 1 },
    });
  });
});

describe.skipIf(lacks(llc && ptxas))("a tool that misbehaves", () => {
  const three = () => project(...["one", "two", "three"].map((id) => ({ ...mul24, id })));

  test.each([
    ["dies of a signal", "kill -SEGV $$", "two: llc died of SIGSEGV"],
    ["exits with no word", "exit 3", "two: llc exited with status 3"],
    ["writes nothing", "exit 0", "two: llc wrote no PTX"],
  ])("an llc that %s is a finding for the entry at fault", async (_, command, message) => {
    const repo = three();
    const report = await probe({
      repoRoot: repo.root,
      skipTerminal: true,
      llc: faultyLlc(repo.path("llc"), "probe_two", command),
    });
    expect(report.findings).toMatchObject([{ rule: "probe/rejected", message: expect.stringContaining(message) }]);
    expect(report.checked.lowered).toBe(2);
  });

  test("a hang is a finding, and leaves no process", async () => {
    const repo = project(mul24);
    const hanging = faultyLlc(repo.path("llc"), "probe_mul24", `sleep 600 & echo $! > '${repo.path("pid")}'; wait`);
    const report = await probe({ repoRoot: repo.root, skipTerminal: true, llc: hanging, timeout: 2 });

    expect(report.findings).toMatchObject([
      { catalog_id: "mul24", message: expect.stringContaining("did not finish in time") },
    ]);
    await expect
      .poll(() => repo.run("ps", ["-o", "stat=", "-p", repo.read("pid").trim()]).stdout)
      .toMatch(/^(Z.*\s*)?$/);
  });

  test("a ptxas that dies is a finding for the entry at fault", async () => {
    const repo = three();
    const dying = script(
      repo.path("ptxas"),
      `grep -qs probe_three ./*.ptx && kill -ABRT $$\nexec '${ptxas?.path}' "$@"`,
    );
    const report = await probe({ repoRoot: repo.root, ptxas: dying });
    expect(report.findings).toMatchObject([{ message: expect.stringContaining("three: ptxas died of SIGABRT") }]);
    expect(report.checked.assembled).toBe(2);
  });

  test("PTX for another version than was asked for proves nothing", async () => {
    const repo = project(mul24);
    const deaf = script(repo.path("llc"), `exec '${llc?.path}' "$@" -mattr=+ptx70`);
    const { findings } = await probe({ repoRoot: repo.root, skipTerminal: true, llc: deaf });
    expect(findings).toMatchObject([{ message: expect.stringContaining(".version 7.0") }]);
  });

  test("an llc of another version compares, says so, and never records", async () => {
    const repo = project(mul24).replace("catalog/upstream.lock", /"22\.\d+"/, '"21.1"');
    const options = { repoRoot: repo.root, skipTerminal: true, llc: llc?.path };

    expect(await probe(options)).toMatchObject({
      outcome: "pass",
      notes: [expect.stringContaining("not the pinned 21.1")],
    });
    expect((await probe({ ...options, record: true })).outcome).toBe("unverified");
    expect(() => readFileSync(repo.path(EVIDENCE))).toThrow("ENOENT");
  });
});

test.each([
  [["probe"], "say what to probe"],
  [["probe", "--all", "--recorded", "--record"], "--recorded and --record cannot be used together"],
  [["probe", "--all", "--timeout", "soon"], "--timeout must be a number"],
  [["probe", "--all", "--llc", "/no/such/llc"], "llc was not found at /no/such/llc"],
  [["probe", "--candidate", "--intrinsic", "mul24"], "go together"],
  [["probe", "--candidate", "--intrinsic", "mul24", "--gpu-target", "sm_91"], "no GPU target"],
  [["probe", "--candidate", "--intrinsic", "mul24", "--gpu-target", "sm_90", "--ptx-feature", "7.9"], "no PTX version"],
  [["probe", "--candidate", "--intrinsic", "llvm.nvvm.mul42.i", "--gpu-target", "sm_90"], "has no intrinsic"],
])("%j cannot check", (args, message) => {
  expect(project(mul24).json(...args)).toMatchObject({
    status: 2,
    findings: [{ message: expect.stringContaining(message) }],
  });
});
