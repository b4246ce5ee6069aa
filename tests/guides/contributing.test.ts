import { expect, test } from "vitest";
import { LEDGER } from "../support/paths.js";
import { lacks, Sandbox } from "../support/sandbox.js";
import { llc, ptxas } from "../support/tools.js";
import { cloneOf, Page } from "./page.js";

const SHARD = "catalog/overlay/mul24.toml";

test.skipIf(lacks(llc && ptxas))("a contributor follows the guide from a new clone to a mended collision", () => {
  const page = new Page("guides/contributing.md");
  const origin = Sandbox.repository();
  expect(origin.cli("init", "--no-hooks").status).toBe(0);
  origin.commit();
  const repo = cloneOf(origin);
  page.runBlock(repo, "hooks install");
  page.runInline(repo, "coverage");
  expect(repo.cli("show", "llvm.nvvm.mul24.i").output).toContain("run: intrinsic-ledger add llvm.nvvm.mul24.i");

  // The page's entry is what `add` wrote, with three lines filled in.
  page.runBlock(repo, "intrinsic-ledger add");
  const entry = page.block("[[form]]").body;
  const byHand = entry.split("\n").filter((line) => !repo.read(SHARD).split("\n").includes(line));
  expect(byHand.map((line) => line.split(" ")[0])).toEqual(["summary", "safety", "operands"]);
  expect(page.runInline(repo, "check", 1)).toMatch(/`safety` is blank\n.*also fill in `summary` and `operands`/);
  expect(page.runInline(repo.write({ [SHARD]: entry }), "check", 1)).toContain("run: intrinsic-ledger sync");
  expect(page.runBlock(repo, "intrinsic-ledger sync")).toContain("mul24_lo_s32 (i0013)");
  expect(repo.git("diff", "--name-only", "main").split("\n").length).toBeLessThanOrEqual(15);

  const undo = () => repo.git("reset", "--quiet", "--hard");
  repo.replace(SHARD, "d: i32", "d: u32");
  page.runInline(repo, "sync --redraft");
  expect(repo.read(LEDGER)).toMatch(/i0013[^[]*\["i32", "i32"\], result = "u32"/);
  undo();

  const gates = [
    ["check", "catalog/generated/probes/mul24.ll", "define", "; define", "generated/hand-edit"],
    ["probe --all --skip-terminal", SHARD, "mul24.lo.s32", "mul24.hi.s32", "probe/mismatch"],
    ["check-abi-history", LEDGER, "safe = true", "safe = false", "ledger/entry-changed"],
  ];
  for (const [gate, path, from, to, rule] of gates) {
    page.runInline(repo, gate);
    expect(page.runInline(repo.replace(path, from, to), gate, 1)).toContain(rule);
    undo();
  }
  page.runInline(repo, "explain generated/stale");

  const fields = page.text.split(/^## /m).find((part) => part.startsWith("Read the header")) ?? "";
  expect([...fields.matchAll(/^\| `(\w+)`/gm)].map((match) => match[1])).toEqual(
    Object.keys(JSON.parse(repo.read("catalog/generated/catalog.json"))).slice(1, 5),
  );

  expect(page.runBlock(repo, "retire")).toContain("tombstone");
  undo();

  const shallow = cloneOf(repo, "--depth=1", "--no-single-branch");
  page.runInline(shallow, "check-abi-history", 2);
  page.runBlock(shallow, "--unshallow");

  const other = entry.replace("_s32", "_u32").replace("mul24.i", "mul24.ui").replace(".s32", ".u32");
  origin.write({ "catalog/overlay/unsigned.toml": other.replaceAll("i32", "u32") });
  expect(origin.cli("sync", "--skip-terminal").status).toBe(0);
  origin.commit();
  repo.git("fetch", "--quiet");
  expect(page.runInline(repo, "check-abi-history", 1)).toContain("ledger/id-collision");
  expect(page.shell(repo, "git merge origin/main").output).toContain("CONFLICT");
  expect(page.shell(repo, "intrinsic-ledger reconcile").output).toContain("i0013 → i0014  mul24_lo_s32");
  expect(page.shell(repo, "git commit --no-edit").status).toBe(0);
  expect(repo.cli("check-intrinsics").status).toBe(0);
  expect(repo.git("status", "--porcelain")).toBe("");

  expect(page.notRun()).toEqual([]);
});
