import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { assign, checkIntrinsics, readLedger } from "../../../src/index.js";
import { findLibrary } from "../../../src/intrinsics/toolchain/routes/library.js";
import { probeCandidate, sync } from "../../support/commands.js";
import { pattern } from "../../support/cuda-oxide.js";
import { LEDGER, overlayRepository, SHARD, toy, withToys } from "../../support/overlay.js";
import { lacks, type Sandbox } from "../../support/sandbox.js";
import { llc, ptxas } from "../../support/tools.js";

const EVIDENCE = "intrinsics/evidence";
const hashOf = (path = "") => createHash("sha256").update(readFileSync(path)).digest("hex");
const rowsOf = async ({ root }: Sandbox) =>
  (await readLedger({ repoRoot: root })).rows.map(({ abiId, catalogId }) => `${abiId} ${catalogId}`);

describe("assign", () => {
  test("appends a row under the ID that each entry states, whatever their order", async () => {
    const repo = withToys(overlayRepository(), toy("dot", "i0003"), toy("swell", "i0002", { safe: false }));
    const before = repo.read(LEDGER);
    expect((await assign({ repoRoot: repo.root })).outcome).toBe("pass");
    expect(await rowsOf(repo)).toEqual(["i0001 lane", "i0002 swell", "i0003 dot"]);
    expect(repo.read(LEDGER).startsWith(before)).toBe(true);
    expect(repo.read(LEDGER)).toContain(
      '"toy.swell"\nraw_rust_signature = { safe = false, arguments = ["u32"], result = "u32" }',
    );
    expect(await assign({ repoRoot: repo.root })).toMatchObject({
      assigned: [],
      notes: [expect.stringMatching(/Rust source: sizes$/)],
    });
  });

  test.each([
    ["a taken ID", toy("dot", "i0001"), "catalog/unassigned", 'abi_id = "i0002"'],
    ["a gap", toy("dot", "i0020"), "catalog/unassigned", 'abi_id = "i0002"'],
    ["no ID", toy("dot", undefined), "catalog/unassigned", 'abi_id = "i0002"'],
    [
      "a published key",
      toy("dot", "i0002", { operation_key: "toy.lane" }),
      "catalog/ledger-mismatch",
      "key of its own",
    ],
    ["one entry twice", toy("dot", "i0002") + toy("dot", "i0003"), "catalog/ledger-mismatch", "key of its own"],
    ["a missing field", toy("dot", "i0002", { rust_result: undefined }), expect.any(String), ""],
  ])("refuses %s at its line", async (_, text, rule, help) => {
    const repo = withToys(overlayRepository(), text);
    const { findings } = await assign({ repoRoot: repo.root });
    expect(findings).toMatchObject([{ rule, path: SHARD, help: expect.stringContaining(help) }]);
    expect(findings[0]?.line).toBeGreaterThan(20);
    expect(repo.git("diff", "--name-only")).toBe(SHARD);
  });

  test("says that it cannot write the row of an entry that the Rust source makes", async () => {
    const repo = withToys(overlayRepository(), toy("dot", "i0003"));
    repo.replace("intrinsics/overlay/sizes.toml", "[]", '["i0002"] # not "i0004"');
    expect((await assign({ repoRoot: repo.root })).findings).toMatchObject([
      {
        rule: "catalog/unassigned",
        line: 4,
        message: expect.stringMatching(/sizes come from .* Rust source.* i0002$/),
      },
    ]);
  });

  test("--redraft corrects a draft's row, and never a published one", async () => {
    const repo = withToys(overlayRepository(), toy("dot", "i0002"));
    await assign({ repoRoot: repo.root });
    repo.replace(SHARD, 'id = "dot"', 'id = "inner"');
    expect((await assign({ repoRoot: repo.root })).findings[0]?.help).toContain("--redraft");
    await assign({ repoRoot: repo.root, redraft: true });
    expect(await rowsOf(repo)).toEqual(["i0001 lane", "i0002 inner"]);
    repo.replace(SHARD, "safe = true", "safe = false");
    expect((await assign({ repoRoot: repo.root, redraft: true })).findings).toMatchObject([{ catalog_id: "lane" }]);
  });
});

const libraries = await Promise.resolve()
  .then(() => ({ nvvm: findLibrary("libnvvm"), linker: findLibrary("nvjitlink") }))
  .catch(() => undefined);

describe.skipIf(lacks(llc && ptxas && libraries))("with the compilers", () => {
  const filesOf = (repo: Sandbox) =>
    readdirSync(repo.path(EVIDENCE)).map((name) => JSON.parse(repo.read(`${EVIDENCE}/${name}`)));
  const fileOf = (repo: Sandbox, profile: RegExp) =>
    filesOf(repo).find(({ backend_profile }) => profile.test(backend_profile));
  const stagesOf = ({ stages }: { stages: { stage: string; targets: string[] }[] }) =>
    stages.map(({ stage, targets }) => `${stage} ${targets[0]}`);

  test("a candidate is tried before it has a row or evidence, and nothing is written", async () => {
    const repo = withToys(overlayRepository(), toy("dot", "i0002"));
    const tried = (intrinsic: string, gpuTarget: string) =>
      probeCandidate({ repoRoot: repo.root, intrinsic, gpuTarget });
    expect((await tried("i0002", "sm_90")).lowered).toEqual([
      { id: "dot", emitted: [expect.stringContaining("dp4a.u32.u32")] },
    ]);
    expect((await tried("dot", "sm_50")).findings).toMatchObject([{ rule: "probe/rejected", path: SHARD }]);
    expect((await tried("dit", "sm_90")).findings[0]?.excerpt).toEqual(["error: no shard has dit"]);
    expect(repo.git("status", "--porcelain")).toBe(`M ${SHARD}`);
  });

  test("one sync takes new entries from their shard to a catalog that passes, and names the tools that ran", async () => {
    const repo = withToys(overlayRepository(), toy("swell", "i0002"), toy("dot", "i0003"));
    const written = repo.read(SHARD);
    expect(repo.json("sync")).toMatchObject({ status: 0, findings: [] });
    expect(await rowsOf(repo)).toEqual(["i0001 lane", "i0002 swell", "i0003 dot"]);
    expect((await checkIntrinsics({ repoRoot: repo.root })).outcome).toBe("pass");

    const [byLlc, byNvvm] = [fileOf(repo, /^llvm-22/), fileOf(repo, /^libnvvm-13/)];
    expect([byLlc.backend_sha256, byNvvm.backend_sha256]).toEqual([hashOf(llc?.path), hashOf(libraries?.nvvm)]);
    expect(byLlc.records.map(stagesOf)).toEqual([
      ["backend_codegen sm_70", "ptx_assembly sm_75"],
      ["declaration_canonicalization sm_61", "backend_codegen sm_61", "ptx_assembly sm_75"],
    ]);
    expect(byLlc.records[1]).toMatchObject({ status: "validated", declaration_attributes_canonicalized: true });
    for (const record of byNvvm.records) {
      expect(stagesOf(record)).toEqual(["backend_codegen sm_75", "ptx_assembly sm_75", "device_link sm_75"]);
      expect(record.stages.slice(1)).toMatchObject([
        { tool_sha256: hashOf(ptxas?.path) },
        { tool_sha256: hashOf(libraries?.linker) },
      ]);
    }
    // The files of the other binaries are as they were, and the shard differs in the names of profiles alone.
    expect(repo.git("diff", "--name-only", EVIDENCE)).toBe("");
    expect(repo.read(SHARD)).toBe(
      written.replaceAll("their-llc", byLlc.backend_profile).replaceAll("their-nvvm", byNvvm.backend_profile),
    );

    repo.commit();
    expect((await sync({ repoRoot: repo.root, llc: "no-such-llc" })).outcome).toBe("pass");
    expect(repo.git("status", "--porcelain")).toBe("");
  });

  test("the profile's own binary appends to its file, and a new profile gets a file", async () => {
    const path = `${EVIDENCE}/their-llc.json`;
    const repo = withToys(overlayRepository(), toy("swell", "i0002").replace("their-nvvm", "my-nvvm"));
    repo
      .replace(path, "0".repeat(64), hashOf(llc?.path))
      .replace(path, /\[\s+"i32"\s+\]/, '["i32"]')
      .commit();
    expect((await sync({ repoRoot: repo.root })).outcome).toBe("pass");
    expect(repo.git("diff", "--numstat", path, SHARD)).toMatch(new RegExp(`^\\d+\\t0\\t${path}$`));
    expect(readdirSync(repo.path(EVIDENCE))).toEqual(["my-nvvm.json", "their-llc.json", "their-nvvm.json"]);
  });

  test("a new profile that is named after another binary's is not taken", async () => {
    const repo = withToys(overlayRepository(), toy("swell", "i0002").replace("their-nvvm", "their-nvvm-toys"));
    expect((await sync({ repoRoot: repo.root })).outcome).toBe("pass");
    expect([fileOf(repo, /toys/), fileOf(repo, /^libnvvm-/).records.length]).toEqual([undefined, 1]);
  });

  test("a stage that did not run is not written, and a later sync runs it", async () => {
    const repo = withToys(overlayRepository(), toy("swell", "i0002"));
    const records = () => [/^llvm-/, /^libnvvm-/].flatMap((profile) => fileOf(repo, profile).records);
    await sync({ repoRoot: repo.root, skipTerminal: true });
    expect(records().map(stagesOf)).toEqual([["backend_codegen sm_70"], ["backend_codegen sm_75"]]);
    expect(records()).toMatchObject([{ status: "lowered" }, { status: "lowered" }]);
    await sync({ repoRoot: repo.root });
    expect(records()).toMatchObject([{ status: "validated" }, { status: "validated" }]);
  });

  test("a draft's records follow its floor and its name", async () => {
    const repo = withToys(overlayRepository(), toy("swell", "i0002"));
    await sync({ repoRoot: repo.root });
    const recorded = () =>
      filesOf(repo)
        .flatMap(({ records }) => records.map((r: Record<string, string>) => `${r.id} ${r.gpu_target}`))
        .sort();
    await sync({ repoRoot: repo.replace(SHARD, '"sm_70"', '"sm_72"').root });
    expect(recorded()).toEqual(["lane sm_70", "swell sm_72", "swell sm_72", "swell sm_75"]);
    expect((await sync({ repoRoot: repo.replace(SHARD, '"swell"', '"grow"').root, redraft: true })).outcome).toBe(
      "pass",
    );
    expect(recorded()).toEqual(["grow sm_72", "grow sm_72", "grow sm_75", "lane sm_70"]);
  });

  const oldNvvm = toy("dot", "i0003").replace('"sm_75"', '"sm_61"');
  test.each([
    ["llc refuses the floor", toy("dot", "i0003", { minimum_sm: "sm_50" }), /llc refuses/],
    ["libNVVM refuses the floor", oldNvvm, /libNVVM refuses it on sm_61/],
    ["the PTX is another", toy("dot", "i0003", { expected_ptx: pattern("dp2a", "register") }), /has no dp2a/],
    ["the generator refuses the result", toy("dot", "i0003", { summary: undefined }), /dot has no summary/],
  ])("where %s, nothing is written for any entry", async (_, text, words) => {
    const repo = withToys(overlayRepository(), toy("swell", "i0002"), text);
    repo.commit();
    expect(JSON.stringify((await sync({ repoRoot: repo.root })).findings)).toMatch(words);
    expect(repo.git("status", "--porcelain")).toBe("");
  });

  test("a library that cannot be loaded, or another release of LLVM, records nothing", async () => {
    const repo = withToys(overlayRepository(), toy("swell", "i0002"));
    const refusal = async () => (await sync({ repoRoot: repo.root })).findings[0]?.message;
    vi.stubEnv("INTRINSIC_LEDGER_NVJITLINK", repo.path(SHARD));
    onTestFinished(() => void vi.unstubAllEnvs());
    expect(await refusal()).toContain("cannot be loaded as nvJitLink");
    repo.replace("intrinsics/upstream.lock", /$/, '[llvm_tblgen]\nversion_line = "LLVM version 99.1.0"\n');
    expect(await refusal()).toContain("is not the pinned 99.1");
    expect(repo.git("status", "--porcelain", EVIDENCE, LEDGER)).toBe("");
  });
});
