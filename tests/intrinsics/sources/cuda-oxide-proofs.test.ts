import { describe, expect, test } from "vitest";
import { probe } from "../../../src/index.js";
import { parseStatements } from "../../../src/intrinsics/ptx/parse.js";
import { lackingAttributes } from "../../../src/intrinsics/sources/cuda-oxide/proofs/attributes.js";
import { demandsOn, shortfall } from "../../../src/intrinsics/sources/cuda-oxide/proofs/demands.js";
import { probeCandidate } from "../../support/commands.js";
import { byKind, cudaOxideRepository, on, pattern, probePath, TENSOR_CORES } from "../../support/cuda-oxide.js";
import { lacks } from "../../support/sandbox.js";
import { llc, ptxas } from "../../support/tools.js";

const [R, EITHER] = ["register", "register_or_immediate"];
const lacking = (ptx: string, expected: ReturnType<typeof pattern>, entry = {}) =>
  shortfall(parseStatements(ptx), expected, demandsOn(entry));

test.each([
  [pattern("neg.s32", R, R), "neg.s32 %r1, %r2;", ["neg.s32.sat %r1, %r2;", "neg.s32 %r1, 1;", "neg.s32 %r1;"]],
  [pattern("mov.u32", R, R), "@%p1 mov.u32 %r1, %r2;", ["mov.u32 %r1, %laneid;"]],
  [pattern("a.b.c", "immediate"), "a.b.c -0x1F;", ["a.c.b 1;", "a.b.c %r1;", "a.b.c 0f3F800000;"]],
  [
    pattern("ld", 2, "address"),
    "ld {%r1, %r2}, [%rd1, {%r3}];",
    ["ld {%r1}, [%rd1];", "ld {%r1, 0}, [%rd1];", "ld {%r1, %r2}, %rd1;"],
  ],
  [
    pattern("x", "register_predicate_pair", "=%tid.x"),
    "x %r1|%p2, %tid.x;",
    ["x %r1|%r2, %tid.x;", "x %r1|%p2, %tid.y;"],
  ],
])("the pattern %j takes %s, and nothing near it", (expected, right, wrong) => {
  expect(lacking(right, expected)).toBeUndefined();
  for (const ptx of wrong) expect(lacking(ptx, expected), ptx).toMatch(/^has no /);
});

test("some entries must show every mix of registers and constants", () => {
  const [expected, entry] = [pattern("match", R, EITHER, EITHER), { warp_match: {} }];
  const forms = ["%r2, %r3", "%r2, -1", "7, %r3", "7, -1"].map((operands) => `match %r1, ${operands};`);
  expect(lacking(forms.join(""), expected, entry)).toBeUndefined();
  for (const form of forms) expect(lacking(forms.join("").replace(form, ""), expected, entry)).toMatch(/^has no /);
  expect(lacking(forms[0], expected)).toBeUndefined();
});

test("some must come out exactly once in each form, with no guard", () => {
  const once = (ptx: string) => lacking(ptx, pattern("abs", R), { packed_alu: {} });
  expect(once("abs %r1;")).toBeUndefined();
  expect(once("abs %r1; abs 2;")).toBe("has abs 2 times, and not 1");
  expect(once("@%p1 abs %r1;")).toContain("guard");

  const sparse = (...selectors: number[]) =>
    lacking(
      selectors.map((n) => `sp %r1, %r1, %r1, %r1, %r1, ${n};`).join(""),
      pattern("sp", R, R, R, R, R, "immediate"),
      {
        sparse_mma: { selector: "immediate_zero_or_one" },
      },
    );
  expect(sparse(1, 0)).toBeUndefined();
  expect(sparse(0, 0)).toContain("exactly once");
});

test("a wide shuffle must split, move both halves alike, and join, in a row", () => {
  const adapter = "mask_value_lane_or_delta_split_i64_low_high_b32_insert_clamp_reassemble";
  const wide = (...steps: string[]) =>
    lacking(steps.join(""), pattern("s", "=lo", "=lo", R), { warp_shuffle: { adapter } });
  const [split, low, high, join] = [
    "mov.b64 {lo, hi}, %rd1;",
    "s lo, lo, %r1;",
    "s hi, hi, %r1;",
    "mov.b64 %rd2, {lo, hi};",
  ];
  expect(wide(split, low, high, join)).toBeUndefined();
  expect(wide(split, high, low, join)).toContain("in a row");
  expect(wide(split, low, "neg.s32 %r1, %r1;", high, join)).toContain("in a row");
  expect(wide(split, low, "s hi, hi, %r2;", join)).toContain("the same other operands");
  expect(wide(split, low, high)).toContain("exactly once");
});

test("each imported property must show on the part of the declaration that it names", () => {
  const line =
    "declare noundef range(i32 1, -2147483648) i32 @f(ptr readonly captures(none), i8 immarg range(i8 0, 4)) convergent memory(argmem: read)";
  const lacks = (...properties: string[]) => lackingAttributes(line, { symbol: "f", properties });
  expect(lacks("NoUndef<ret>", "Range<ret,1,2147483648>", "ReadOnly<arg0>", "NoCapture<arg0>", "ImmArg<arg1>")).toEqual(
    [],
  );
  expect(lacks("Range<arg1,0,4>", "IntrConvergent", "IntrArgMemOnly", "IntrReadMem", "Commutative")).toEqual([]);
  expect(lacks("ImmArg<arg0>", "Range<arg1,0,3>", "IntrNoFree", "IntrArgMemOnly")).toEqual([
    "immarg on arg0",
    "range(i8 0, 3) on arg1",
    "nofree",
    "memory(argmem: readwrite)",
  ]);
});

describe.skipIf(lacks(llc && ptxas))("their probe files", () => {
  const found = ({ findings }: { findings: { rule: string; catalog_id?: string }[] }) =>
    findings.map(({ rule, catalog_id }) => `${rule} ${catalog_id}`);

  test("pass through llc and ptxas, and nothing is written", async () => {
    const repo = cudaOxideRepository();
    const report = await probe({ repoRoot: repo.root, all: true });
    expect(report).toMatchObject({ outcome: "pass", notes: [], checked: { entries: 6, lowered: 6, assembled: 6 } });
    expect((await probe({ repoRoot: repo.root, intrinsic: "i0003", skipTerminal: true })).checked.entries).toBe(1);
    expect((await probe({ repoRoot: repo.root, all: true, record: true })).outcome).toBe("unverified");
    expect(repo.git("status", "--porcelain")).toBe("");
  });

  test("a wrong instruction, a lost form and broken IR are each named, and blame no neighbour", async () => {
    const repo = cudaOxideRepository().replace(probePath("multiply"), ".row.col", ".col.row");
    repo.replace(probePath("meet"), "(i32 -1)", "(i32 5)").replace(probePath("dot_unsigned"), "ret i32", "rot i32");
    const report = await probe({ repoRoot: repo.root, all: true, skipTerminal: true });
    expect(found(report).sort()).toEqual([
      "probe/mismatch meet",
      "probe/mismatch multiply",
      "probe/rejected dot_unsigned",
    ]);
    expect(report.findings.find(({ catalog_id }) => catalog_id === "multiply")).toMatchObject({
      path: probePath("multiply"),
      excerpt: [expect.stringContaining(".row.col"), expect.stringContaining(".col.row")],
    });
  });

  test("a declaration that LLVM reads back without an imported attribute is named", async () => {
    const repo = cudaOxideRepository(({ dot_signed, meet }) => {
      dot_signed.llvm.properties = ["IntrNoMem", "IntrConvergent"];
      meet.llvm.properties = ["IntrConvergent", "IntrNoCallback"];
    });
    expect(await probe({ repoRoot: repo.root, all: true, skipTerminal: true })).toMatchObject({
      checked: { declarations: 4 },
      findings: [
        { rule: "probe/mismatch", catalog_id: "dot_signed", message: expect.stringMatching(/lacks convergent$/) },
      ],
    });
  });

  test("a missing file stops the run, by name", async () => {
    const repo = cudaOxideRepository().write({ [probePath("meet")]: null });
    const { outcome, findings } = await probe({ repoRoot: repo.root, all: true });
    expect([outcome, findings[0]?.path]).toEqual(["unverified", probePath("meet")]);
  });

  const perTarget = (intrinsic: string, edit?: Parameters<typeof cudaOxideRepository>[0]) =>
    probe({ repoRoot: cudaOxideRepository(edit).root, intrinsic, perTarget: true });

  test.each(["the instruction", "the route through llc"])("a claim too wide for %s is caught", async (where) => {
    const report = await perTarget("multiply", ({ multiply }) => {
      (where === "the instruction" ? multiply : multiply.backend_lowerings[0]).target = on("7.0", "75");
    });
    expect(report.findings).toMatchObject([{ rule: "probe/rejected", message: expect.stringContaining("on sm_75") }]);
  });

  test("each value of a selector is held to its own targets", async () => {
    const claiming = (kinds: Record<string, string[]>) =>
      perTarget("tensor_multiply", ({ tensor_multiply: entry }) => {
        entry.target = entry.backend_lowerings[0].target = byKind(kinds);
      });
    expect(await claiming({ f16: TENSOR_CORES, i8: ["100a", "101a", "110a"] })).toMatchObject({
      findings: [],
      checked: { assembled: 11 },
    });
    expect((await claiming({ f16: TENSOR_CORES, i8: ["100a", "103a"] })).findings).toMatchObject([
      { rule: "probe/rejected", message: expect.stringMatching(/with kind = i8.* on sm_103a/) },
    ]);
    expect(await claiming({ f16: TENSOR_CORES.filter((name) => name !== "100f") })).toMatchObject({
      outcome: "pass",
      findings: [{ rule: "probe/narrow-claim", excerpt: ["accepted with kind = f16: sm_100f with PTX 8.8"] }],
    });
  });

  test("a candidate is tried on any target, whatever is claimed", async () => {
    const repoRoot = cudaOxideRepository().root;
    const tried = (gpuTarget: string) => probeCandidate({ repoRoot, intrinsic: "llvm.nvvm.idp4a.s.s", gpuTarget });
    expect((await tried("sm_90")).lowered).toEqual([
      { id: "dot_signed", emitted: [expect.stringContaining("dp4a.s32.s32")] },
    ]);
    expect(found(await tried("sm_50"))).toEqual(["probe/rejected dot_signed"]);
  });

  test("a policy's own probe command is run in their place, and their lock names the pinned llc", async () => {
    const command = JSON.stringify([process.execPath, "-e", "process.exit(3)"]);
    const repo = cudaOxideRepository().write({
      "policy/policy.toml": `schema = 1\nextends = "cuda-oxide"\n[generator]\nprobe = ${command}\n`,
      "intrinsics/upstream.lock": '[llvm_tblgen]\nversion_line = "LLVM version 99.1.0"\n',
    });
    expect((await probe({ repoRoot: repo.root, all: true })).findings[0]?.message).toContain("process.exit(3)");
    expect((await probe({ repoRoot: repo.root, intrinsic: "lane" })).notes).toEqual([
      expect.stringContaining("not the pinned 99.1"),
    ]);
  });
});
