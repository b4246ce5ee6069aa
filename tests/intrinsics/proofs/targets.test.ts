import { describe, expect, test } from "vitest";
import { probe } from "../../../src/index.js";
import { overlayFiles } from "../../support/catalog.js";
import { probeCandidate } from "../../support/commands.js";
import { ownedRepository } from "../../support/owned.js";
import { EVIDENCE, movmatrix, mul24, project, reduce, rules, SHARD, wgmmaWait } from "../../support/proofs.js";
import { lacks, Sandbox } from "../../support/sandbox.js";
import { llc, ptxas, script } from "../../support/tools.js";

const ballot = { id: "ballot", llvm: "llvm.nvvm.vote.ballot", args: "a", result: "d", ptx: "vote.ballot.b32 $d, $a" };

describe.skipIf(lacks(llc && ptxas))("claims are proven both ways", { timeout: 240_000 }, () => {
  test("all 12 dot products pass from sm_61 on, and are refused on sm_60", async () => {
    const repo = Sandbox.repository()
      .write(overlayFiles(["dotprod"]))
      .write({ "catalog/evidence/dotprod.json": null });
    const report = await probe({ repoRoot: repo.root, perTarget: true, record: true });

    expect(report).toMatchObject({ outcome: "pass", findings: [], checked: { entries: 12, refused: 12, untested: 0 } });
    const records = Object.values(JSON.parse(repo.read("catalog/evidence/dotprod.json")).entries);
    expect(records).toMatchObject(
      Array(12).fill({ lowers: { on: "sm_61+" }, assembles: { on: "sm_61+", refused: "sm_60" } }),
    );
  });

  test("a claim that is too wide is an error, a narrow one is a note, and both give the measured claim", async () => {
    const repo = project(
      { ...reduce, targets: "sm_80+" },
      { ...reduce, id: "early", minimum_ptx: "7.8" },
      { ...ballot, targets: "sm_70..sm_75" },
      { ...movmatrix, targets: "sm_121+", minimum_ptx: "" },
      { ...wgmmaWait, minimum_ptx: "8.2" },
    );
    const shard = repo.read(SHARD);
    const { findings } = await probe({ repoRoot: repo.root, perTarget: true, record: true });

    const hopper = 'the tools accept: targets = "sm_90+", minimum_ptx = "8.0"';
    expect(findings).toMatchObject([
      { rule: "probe/rejected", message: "reduce: ptxas refuses it on sm_80 with PTX 8.0", help: hopper },
      { rule: "probe/rejected", catalog_id: "early", help: hopper },
      { rule: "probe/rejected", catalog_id: "ballot", help: expect.stringContaining('maximum_ptx = "6.3"') },
      { severity: "note", excerpt: [expect.anything(), 'accepted: targets = "sm_75+", minimum_ptx = "7.8"'] },
      { severity: "note", excerpt: [expect.anything(), 'accepted: targets = "sm_90a"'] },
    ]);
    expect(repo.read(SHARD)).toBe(shard);
    expect(Object.keys(JSON.parse(repo.read(EVIDENCE)).entries)).toEqual(["ptx.movmatrix", "ptx.wgmma_wait"]);
  });

  test("llc alone would take sm_80 for a bulk tensor reduction", async () => {
    const repo = project({ ...reduce, targets: "sm_80" });
    expect(await probe({ repoRoot: repo.root, perTarget: true, skipTerminal: true })).toMatchObject({
      outcome: "pass",
      notes: [expect.stringContaining("needs ptxas")],
    });
  });

  test("--measure groups entries by what the tools accept, in a shard's words", () => {
    const repo = project(wgmmaWait, { ...wgmmaWait, id: "wrong", targets: "sm_80+" }, { ...ballot, targets: "sm_50" });
    const { status, stdout } = repo.cli("probe", "--family", "test", "--measure");

    expect(status).toBe(0);
    expect(stdout).toContain(
      'targets = "sm_90a"\n# already claimed by 1, such as wgmma_wait\n# not what 1 claim: wrong',
    );
    expect(stdout).toContain('targets = "sm_30..sm_62"\nminimum_ptx = "6.0"');
  });

  test("a target that ptxas does not know is untested, apart from the passes", async () => {
    const repo = project({ ...mul24, targets: "sm_120 sm_121a" });
    const older = script(
      repo.path("ptxas"),
      `[ "$1" = --help ] && echo "'sm_120'" && exit\nexec '${ptxas?.path}' "$@"`,
    );
    const report = await probe({ repoRoot: repo.root, ptxas: older, perTarget: true, record: true });

    expect(report).toMatchObject({ outcome: "pass", checked: { lowered: 2, assembled: 1, untested: 1 } });
    expect(report.notes).toEqual([expect.stringMatching(/^untested: 1 probe on sm_121a/)]);
    expect(JSON.parse(repo.read(EVIDENCE)).entries["ptx.mul24"].assembles.on).toBe("sm_120");
  });

  test("an entry does not pass if ptxas knows none of its targets", async () => {
    const repo = project({ ...mul24, targets: "sm_121a" });
    const older = script(
      repo.path("ptxas"),
      `[ "$1" = --help ] && echo "'sm_120'" && exit\nexec '${ptxas?.path}' "$@"`,
    );
    expect((await probe({ repoRoot: repo.root, ptxas: older })).outcome).toBe("unverified");
  });

  test("an exclusion stands only if the tools bear out its reason", async () => {
    const exclude = (name: string, reason: string) =>
      `[[excluded]]\nllvm = "llvm.nvvm.${name}"\nreason = "${reason}"\nnote = "Why."\n`;
    const repo = project(
      exclude("move.i32", "internal"),
      exclude("bf2h.rn", "does-not-lower"),
      exclude("lg2.approx.d", "ptxas-refuses"),
      exclude("mul24.i", "internal"),
      exclude("discard.L2", "ptxas-refuses"),
      exclude("move.i64", "ptxas-refuses"),
    );
    const { findings, checked } = await probe({ repoRoot: repo.root, perTarget: true });

    expect(checked.exclusions).toBe(6);
    expect(findings.map(({ message }) => message.split(" on ")[0]).sort()).toEqual([
      "llvm.nvvm.discard.L2 is excluded as ptxas-refuses, but it lowers and assembles",
      "llvm.nvvm.move.i64 is excluded as ptxas-refuses, but it only moves a value",
      "llvm.nvvm.mul24.i is excluded as internal, but it lowers and assembles",
    ]);
  });
});

describe.skipIf(lacks(llc && ptxas))("--candidate", () => {
  test("takes any LLVM name, and targets as people spell them", () => {
    const flags = ["--intrinsic", "llvm.nvvm.idp4a.u.s", "--gpu-target", "SM_61", "--ptx-feature", "+ptx50"];
    const { status, stdout } = project(mul24).cli("probe", "--candidate", ...flags);
    expect(status).toBe(0);
    expect(stdout).toContain('ptx = "dp4a.u32.s32 $d, $a, $b, $c"');
  });

  test("ignores the shard's claim, both ways", async () => {
    const options = { repoRoot: project({ ...reduce, targets: "sm_80" }).root, intrinsic: "reduce", ptxFeature: "8.0" };
    expect((await probeCandidate({ ...options, gpuTarget: "compute_90a" })).outcome).toBe("pass");
    expect(rules(await probeCandidate({ ...options, gpuTarget: "sm80" }))).toEqual(["probe/rejected reduce"]);
  });

  test("takes overload suffixes", async () => {
    const report = await probeCandidate({
      repoRoot: project(mul24).root,
      intrinsic: "llvm.nvvm.fabs.f16",
      gpuTarget: "sm_80",
    });
    expect(report.lowered).toMatchObject([{ ptx: ["abs.f16 $d, $a"] }]);
  });
});

test("a candidate does not pass where LLVM's facts hold no record", async () => {
  const repo = await ownedRepository();
  const imported = { ...JSON.parse(repo.read("catalog/imported.json")), records: [] };
  repo.write({ "catalog/imported.json": JSON.stringify(imported), "catalog/overlay/dotprod.toml": null });
  const report = await probeCandidate({ repoRoot: repo.root, intrinsic: "llvm.nvvm.mul24.i", gpuTarget: "sm_90" });
  expect(report.findings).toMatchObject([{ message: expect.stringContaining("has no intrinsic") }]);
});
