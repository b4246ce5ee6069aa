import { describe, expect, test } from "vitest";
import { found, ownedRepository, SHARD } from "../../support/owned.js";
import { LEDGER, POLICY } from "../../support/paths.js";

const PLAIN = `
[[form]]
axes.n = [1, 3]
id = "step_{n}"
args = "a: u32"
result = "d: u32"
ptx = "add.u32 $d, $a, {n}"
targets = "sm_90a"
effects = "pure"
summary = "Adds {n}."
safety = "safe"
operands = { a = "A.", d = "D." }
`;
const STEPS = "catalog/overlay/steps.toml";
const NO_EVIDENCE = '[rules]\n"evidence/missing" = "off"\n';

const ids = (repo, ...args: string[]) =>
  Object.fromEntries(repo.json("list", ...args).entries.map(({ id, abi_id }) => [id, abi_id]));

describe("assign", () => {
  test("a variant in the middle of a family gets the next free ID, and no other moves", async () => {
    const repo = await ownedRepository({ shards: { steps: PLAIN } });
    const [before, ledger] = [ids(repo), repo.read(LEDGER)];
    repo.replace(STEPS, "[1, 3]", "[1, 2, 3]");
    expect(found(repo.json("generate"))).toEqual([`catalog/unassigned ${STEPS}`]);

    expect(repo.json("assign")).toMatchObject({ status: 0, assigned: [{ abi_id: "i0015", id: "step_2" }] });
    expect(ids(repo)).toEqual({ ...before, step_2: "i0015" });
    expect(repo.read(LEDGER).startsWith(ledger)).toBe(true);
    expect(repo.json("assign")).toMatchObject({ status: 0, assigned: [] });
  });

  test("it writes nothing while a shard is broken or a published entry was renamed", async () => {
    const repo = await ownedRepository({ shards: { steps: PLAIN } });
    repo.write({ [STEPS]: PLAIN.replace("summary", "sumary") });
    expect(found(repo.json("assign"))).toEqual([`catalog/invalid ${STEPS}`]);

    repo.write({ [STEPS]: PLAIN.replace("[1, 3]", "[1, 4]") });
    for (const flags of [[], ["--redraft"]]) {
      expect(repo.json("assign", ...flags)).toMatchObject({
        status: 1,
        findings: [{ rule: "catalog/ledger-mismatch", abi_id: "i0014" }],
      });
    }
    expect(repo.git("status", "--short", LEDGER)).toBe("");
  });

  test("an entry whose published row was deleted gets no second ID", async () => {
    const repo = await ownedRepository();
    const damaged = repo.replace(LEDGER, /\[\[entry]]\nabi_id = "i0004".*?\n\n/s, "").read(LEDGER);
    expect(repo.json("assign")).toMatchObject({
      status: 1,
      findings: [{ rule: "ledger/entry-removed", abi_id: "i0004" }],
    });
    expect(repo.read(LEDGER)).toBe(damaged);
  });

  test("--redraft gives a changed draft a new row", async () => {
    const repo = await ownedRepository();
    repo.write({ [STEPS]: PLAIN }).cli("assign");
    repo.replace(STEPS, "a: u32", "a: i32");
    expect(repo.json("assign").findings[0].message).toContain("fn(u32) -> u32, but");

    expect(repo.json("assign", "--redraft").status).toBe(0);
    expect(ids(repo, "--family", "steps")).toEqual({ step_1: "i0013", step_3: "i0014" });
    expect(repo.read(LEDGER)).toContain('arguments = ["i32"]');
  });
});

describe("retire", () => {
  test("a published variant becomes a tombstone, and the catalog still passes", async () => {
    const repo = await ownedRepository();
    const abiId = ids(repo).dp2a_hi_u32;

    expect(repo.json("retire", "dp2a_hi_u32").status).toBe(0);
    expect(repo.read(LEDGER)).toContain(`abi_id = "${abiId}"\nstatus = "tombstone"`);
    expect(ids(repo)).not.toHaveProperty("dp2a_hi_u32");
    expect(repo.read("catalog/generated/rust/src/dotprod.rs")).not.toContain("fn dp2a_hi_u32(");
    expect(repo.json("check-intrinsics", "--recorded")).toMatchObject({ status: 0, findings: [] });
    expect(repo.cli("retire", abiId)).toMatchObject({ status: 0, stdout: expect.stringContaining("already retired") });
  });

  test("every entry of a family can go", async () => {
    const repo = await ownedRepository({ shards: { steps: PLAIN } });
    for (const id of ["step_1", "i0014"]) expect(repo.json("retire", id).status).toBe(0);
    expect(repo.json("check")).toMatchObject({ status: 0, findings: [] });
  });

  test("a draft loses its row, and its shard keeps every other byte", async () => {
    const repo = await ownedRepository({ policy: NO_EVIDENCE });
    const ledger = repo.read(LEDGER);
    const saved = `# Mine.${PLAIN}`.replaceAll("\n", "\r\n");
    repo.write({ [STEPS]: saved }).cli("assign");

    expect(repo.json("retire", "step_3").status).toBe(0);
    expect(repo.json("check")).toMatchObject({ status: 0, findings: [] });
    expect(repo.json("retire", "step_1").status).toBe(0);
    expect(repo.read(STEPS)).toBe(saved.replace("[[form]]", 'withdrawn = ["step_1", "step_3"]\r\n[[form]]'));
    expect(repo.read(LEDGER)).toBe(ledger);
    expect(repo.json("check")).toMatchObject({ status: 0, findings: [] });
  });

  test("a typo gets its near match", async () => {
    const repo = await ownedRepository();
    expect(repo.json("retire", "dp4a_s23")).toMatchObject({
      status: 2,
      findings: [{ help: expect.stringContaining("dp4a_s32") }],
    });
  });
});

describe("list and coverage", () => {
  test("an entry has the contract's fields", async () => {
    const { entries } = (await ownedRepository()).json("list");
    expect(entries).toHaveLength(12);
    expect(entries[0]).toEqual({
      id: "dp4a_s32",
      abi_id: "i0001",
      family: "dotprod",
      summary: expect.stringContaining("four signed bytes"),
      llvm_symbol: "llvm.nvvm.idp4a.s.s",
      instruction: "dp4a.s32.s32",
      minimum_ptx: "5.0",
      targets: expect.arrayContaining(["sm_61", "sm_62", "sm_90a", "sm_121f"]),
    });
  });

  test("filters narrow the list, and a wrong one is exit 2", async () => {
    const repo = await ownedRepository({ shards: { steps: PLAIN } });
    const count = (...args: string[]) => repo.json("list", ...args).entries.length;
    expect(["sm_60", "8.0", "SM_90a"].map((target) => count("--gpu-target", target))).toEqual([0, 12, 14]);
    expect(repo.json("list", "--family", "steps").entries).toMatchObject([
      { llvm_symbol: null },
      { llvm_symbol: null },
    ]);
    expect(repo.json("list", "--family", "dotprd")).toMatchObject({
      status: 2,
      findings: [{ help: "did you mean dotprod?" }],
    });
    expect(repo.json("list", "--gpu-target", "sm_1").status).toBe(2);
  });

  test("coverage counts records, and lists what a route leaves out", async () => {
    const excluded = '[[excluded]]\nllvm = "llvm.nvvm.compiler.*"\nreason = "internal"\nnote = "No code."\n';
    const repo = await ownedRepository({ shards: { steps: `${PLAIN}omit.cuda = "Not in C."\n${excluded}` } });

    expect(repo.json("coverage").checked).toEqual({ imported: 2569, catalogued: 8, excluded: 2, left: 2559 });
    const { stdout } = repo.cli("coverage", "--family", "steps");
    expect(stdout).toContain("llvm.nvvm.compiler.warn (internal): No code.");
    expect(stdout).toContain("Not on the nvcc route:\n  i0013 (step_1): Not in C.");
  });
});

test("a guarded repository's inputs are not ours to write", async () => {
  const repo = await ownedRepository();
  repo.write({ "intrinsics/abi-v1.toml": repo.read(LEDGER), [POLICY]: null, [SHARD]: null });
  for (const command of [["add", "llvm.nvvm.mul24.i"], ["extract"]]) {
    expect(repo.json(...command)).toMatchObject({
      status: 2,
      findings: [{ message: expect.stringContaining("cuda-intrinsics-gen") }],
    });
  }
});

test("a policy that excuses a broken shard lets no command pass with the shard unread", async () => {
  const repo = await ownedRepository({ policy: '[rules]\n"catalog/invalid" = "off"\n' });
  repo.replace(SHARD, "[[form]]", "[[form]");
  for (const command of [
    "list",
    "coverage",
    "assign",
    "show dp4a_s32",
    "manual --out site",
    "probe --all --recorded",
    "probe --all --route llvm",
    "probe --candidate --intrinsic dp4a_s32 --gpu-target sm_80",
  ]) {
    const report = repo.json(...command.split(" "));
    expect([command, report.status, found(report)]).toEqual([command, 2, [`check/unverified ${SHARD}`]]);
  }
});
