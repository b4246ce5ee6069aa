import { chmodSync } from "node:fs";
import { expect, test } from "vitest";
import { workTree } from "../../../src/core/work-tree.js";
import { probe } from "../../../src/index.js";
import { loadOverlay } from "../../../src/intrinsics/catalog/overlay.js";
import type { RouteStage } from "../../../src/intrinsics/catalog/routes.js";
import { readRouteEvidence } from "../../../src/intrinsics/proofs/routes/evidence.js";
import { mismatchOf } from "../../../src/intrinsics/proofs/routes/match.js";
import { parsePtx } from "../../../src/intrinsics/ptx/parse.js";
import { overlayFiles, smallCatalog } from "../../support/catalog.js";
import { bin, Sandbox } from "../../support/sandbox.js";
import { ptxas, script } from "../../support/tools.js";
import { lacksRoute, sample } from "./build.js";

const SHARD = "catalog/overlay/own.toml";
const EVIDENCE = "catalog/evidence/routes/own.json";

const form = (id: string, fields: string) => `[[form]]
id = "${id}"
summary = "A sample."
safety = "safe"
operands = { a = "An input.", b = "An input.", d = "The result." }
${fields}
`;
const plain = (id: string, ptx: string, more = "") =>
  form(id, `args = "a: u32, b: u32"\nresult = "d: u32"\neffects = "pure"\ntargets = "sm_75+"\nptx = "${ptx}"\n${more}`);
const good = plain("low", "mul24.lo.u32 $d, $a, $b") + plain("high", "mul24.hi.u32 $d, $a, $b");

const project = (shard: string) =>
  Sandbox.repository().write({ ...overlayFiles([], { own: shard }), "policy/policy.toml": "schema = 1\n" });

async function resultOf(repo: Sandbox, id: string, stage: RouteStage) {
  const tree = workTree(repo.root);
  const { families, definitions } = await loadOverlay(tree, "catalog");
  const entry = definitions.find((definition) => definition.id === id);
  return entry && (await readRouteEvidence(tree, "catalog", families)).resultOf(entry, stage);
}

test.skipIf(lacksRoute("llvm", "clang", "nvcc", "nvrtc", "rust"))("every kind of operand passes on every route", () => {
  const report = project(sample).json("probe", "--all", "--route", "all");
  expect(report).toMatchObject({ status: 0, findings: [] });
  expect(report.checked).toMatchObject({
    entries: 23,
    llvm_passed: 23,
    clang_passed: 23,
    nvcc_passed: 23,
    nvrtc_passed: 23,
    rust_passed: 23,
  });
});

test.skipIf(lacksRoute("llvm", "clang"))("a refusal fails until it is recorded, in the tool's own words", async () => {
  const early = form(
    "early",
    'llvm = "llvm.nvvm.idp4a.u.u"\nargs = "a, b, c = 0"\nresult = "d"\ntargets = "sm_60+"\nptx = "dp4a.u32.u32 $d, $a, $b, $c"',
  );
  const repo = project(good + early + plain("unknown", "mul25.lo.u32 $d, $a, $b"));
  const options = { repoRoot: repo.root, route: "llvm,clang" };
  const before = await probe(options);
  expect(before).toMatchObject({ outcome: "fail", checked: { llvm_passed: 2, llvm_refused: 2, clang_passed: 2 } });
  expect(before.findings.map(({ rule, catalog_id }) => `${rule} ${catalog_id}`)).toEqual(
    Array(2).fill(["probe/rejected early", "probe/rejected unknown"]).flat(),
  );
  expect(repo.exists(EVIDENCE)).toBe(false);

  expect(await probe({ ...options, record: true })).toMatchObject({ outcome: "pass", written: [EVIDENCE] });
  expect(await resultOf(repo, "low", "llvm")).toMatchObject({
    status: "passed",
    target: "sm_75",
    tools: { llc: expect.stringMatching(/^22/) },
  });
  expect(await resultOf(repo, "low", "nvcc")).toEqual({ status: "unrecorded" });
  expect(await resultOf(repo, "early", "llvm")).toMatchObject({
    status: "refused",
    refusal: { tool: "llc", words: ["LLVM ERROR: Cannot select: intrinsic %llvm.nvvm.idp4a.u.u"] },
  });
  expect(await resultOf(repo, "early", "clang")).toMatchObject({
    refusal: { tool: "ptxas", words: [expect.stringMatching(/sm_61/)] },
  });
  expect(repo.read(EVIDENCE)).not.toMatch(/\/tmp|probes\.|line \d/);
  expect(await probe(options)).toMatchObject({ outcome: "pass", findings: [], notes: [] });
  expect(await probe({ ...options, route: "clang", intrinsic: "early", record: true })).toMatchObject({ written: [] });
});

test.skipIf(lacksRoute("clang", "nvcc"))(
  "nvcc is a stage of its own, and refuses a form that is too old for it",
  async () => {
    const repo = project(plain("old", "mul24.lo.u32 $d, $a, $b").replace("sm_75+", "sm_50..sm_62"));
    await probe({ repoRoot: repo.root, route: "clang,nvcc", record: true });
    expect(await resultOf(repo, "old", "clang")).toMatchObject({ status: "passed", target: "sm_50" });
    expect(await resultOf(repo, "old", "nvcc")).toMatchObject({
      refusal: { tool: "nvcc", words: [expect.stringContaining("Unsupported gpu architecture")] },
    });
  },
);

test.skipIf(lacksRoute("clang"))(
  "assembly that swaps two operands is a mismatch, which recording does not accept",
  async () => {
    const repo = project(plain("swapped", "sub.u32 $d, $a, $b", 'asm = "sub.u32 $d, $b, $a"'));
    const { findings } = await probe({ repoRoot: repo.root, route: "clang" });
    expect(findings).toMatchObject([
      { rule: "probe/mismatch", path: SHARD, line: 1, excerpt: [expect.stringMatching(/^sub\.u32/)] },
    ]);
    for (const record of [true, false])
      expect((await probe({ repoRoot: repo.root, route: "clang", record })).outcome).toBe("fail");
  },
);

test.skipIf(lacksRoute("llvm"))(
  "an edit to an entry's code voids its evidence, and one to its prose does not",
  async () => {
    const repo = project(good + plain("left_out", "mul24.lo.s32 $d, $a, $b", 'omit.llvm = "It goes wrong."'));
    const report = await probe({ repoRoot: repo.root, route: "llvm", record: true });
    expect(report.gates[0]?.summary).toContain("2 entries compiled and assembled, 1 omitted");
    repo.replace(SHARD, "A sample.", "Reworded.").replace(SHARD, "mul24.hi.u32", "mul24.hi.s32");
    repo.write({ [EVIDENCE]: `\ufeff${repo.read(EVIDENCE).replaceAll("\n", "\r\n")}` });

    expect(await resultOf(repo, "low", "llvm")).toMatchObject({ status: "passed" });
    expect(await resultOf(repo, "high", "llvm")).toEqual({ status: "unrecorded" });
    expect(await resultOf(repo, "left_out", "rust")).toEqual({ status: "omitted", reason: "It goes wrong." });
  },
);

test("a compiler that does not work is not taken to refuse the entries", () => {
  const repo = project(good).write({
    nvcc: '#!/bin/sh\n[ "$1" = --version ] && echo "release 13.2, V13.2.51" && exit\necho "cicc: not found" >&2; exit 1\n',
  });
  chmodSync(repo.path("nvcc"), 0o755);
  const args = [bin, "probe", "--all", "--route", "nvcc", "--skip-terminal"];
  const { status, output } = repo.run(process.execPath, args, { INTRINSIC_LEDGER_NVCC: repo.path("nvcc") });
  expect(status).toBe(2);
  expect(output).toMatch(/nvcc cannot compile an empty program\s+cicc: not found/);
});

test.each([
  [["--route", "rustc"], /there is no route "rustc"[\s\S]*rust/],
  [["--route", "llvm", "--record", "--skip-terminal"], /needs ptxas/],
  [["--route", "llvm", "--recorded"], /cannot be used together/],
])("probe --all %j is a usage error", (flags, message) => {
  const { status, output } = project(good).cli("probe", "--all", ...flags);
  expect(status).toBe(2);
  expect(output).toMatch(message);
});

test("the matcher wants each pointer converted to its own state space", async () => {
  const copy = (await smallCatalog([], { sample })).entries.find(({ id }) => id === "copy");
  const verdict = (conversions: string, operands: string) => {
    const { functions } = parsePtx(`.func f(.param .b64 f_param_0, .param .b64 f_param_1) {
      ld.param.b64 %rd1, [f_param_0]; ld.param.b64 %rd2, [f_param_1]; ${conversions}
      cp.async.ca.shared.global ${operands}, 16; ret; }`);
    const fn = functions.get("f");
    return copy && fn && (mismatchOf(copy, fn) ? "mismatch" : "match");
  };
  const right = "cvta.to.shared.u64 %rd3, %rd1; cvta.to.global.u64 %rd4, %rd2;";

  expect(verdict(right, "[%rd3], [%rd4]")).toBe("match");
  expect(verdict(right, "[%rd1], [%rd4]")).toBe("mismatch");
  expect(verdict(right, "[%rd4], [%rd3]")).toBe("mismatch");
  expect(verdict("cvta.to.global.u64 %rd3, %rd1; cvta.to.shared.u64 %rd4, %rd2;", "[%rd3], [%rd4]")).toBe("mismatch");
});

test.skipIf(lacksRoute("llvm"))(
  "a ptxas that runs out of time has refused nothing, so nothing is recorded",
  async () => {
    const repo = project(good);
    const slow = script(repo.path("tools/ptxas"), `case "$1" in --*) exec '${ptxas?.path}' "$@";; esac\nsleep 60`);
    const options = { repoRoot: repo.root, route: "llvm", record: true, ptxas: slow };
    expect(await probe({ ...options, timeout: 0.1 })).toMatchObject({
      outcome: "unverified",
      findings: [{ message: "ptxas did not finish in time" }],
      written: [],
    });
    expect((await probe({ ...options, timeout: Number.NaN })).findings[0]?.message).toContain("--timeout must be");
  },
);
