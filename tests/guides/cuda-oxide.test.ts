import { chmodSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { appendRows, newLedger } from "../../src/engine/formats/abi-toml/edit.js";
import { cudaOxideRepository } from "../support/cuda-oxide.js";
import { overlayRepository, toy, withToys } from "../support/overlay.js";
import { lacks, Sandbox } from "../support/sandbox.js";
import { llc, ptxas } from "../support/tools.js";
import { cloneOf, Page } from "./page.js";

const GENERATOR = "crates/cuda-intrinsics-gen/gen.mjs";
const LEDGER = "intrinsics/abi-v1.toml";
const SHARD = "intrinsics/overlay/math.toml";
const PROBE = "intrinsics/probes/add.ll";

/** Stands in for `cargo run -p cuda-intrinsics-gen`, so that the preset is tried as it ships. */
const CARGO = `#!/bin/sh
while [ "$1" != -- ]; do shift; done
if [ "$2" = generate ]; then exec node ${GENERATOR} generate "$4"; else exec node ${GENERATOR} "$2"; fi
`;

function addEntry(repo: Sandbox, id: string, abiId: string) {
  const signature = { safe: true, arguments: [], result: "u32" };
  const row = { abiId, status: "active" as const, catalogId: id, operationKey: `math.${id}`, signature };
  repo.write({
    [LEDGER]: appendRows(repo.read(LEDGER), [row]),
    [SHARD]: `${repo.read(SHARD)}\n[[intrinsic]]\nid = "${id}"\nabi_id = "${abiId}"\nsummary = "It does ${id}."\n`,
  });
  expect(repo.run(process.execPath, [GENERATOR, "generate"]).output).toBe("");
  repo.git("add", "--all");
}

/** A small repository in cuda-oxide's layout, with no policy. */
function upstream() {
  const repo = Sandbox.repository().write({
    [GENERATOR]: readFileSync(new URL("../fixtures/guarded/gen.mjs", import.meta.url)),
    [LEDGER]: newLedger(1),
    [SHARD]: "schema = 26\n",
    [PROBE]: "",
    "intrinsics/overlay.toml": 'schema = 44\nintrinsic_abi = 1\nshards = ["overlay/math.toml"]\n',
    "intrinsics/imported.json": "{}\n",
    "intrinsics/upstream.lock": "schema = 1\n",
    "intrinsics/evidence/llc.json": "{}\n",
    "crates/device/lib.rs": "mod generated;\n",
  });
  addEntry(repo, "add", "i0001");
  repo.commit();
  return repo;
}

test("the README's commands guard a clone, and change no tracked file", () => {
  const repo = cloneOf(upstream());
  // The README shows the real repository, which has more rows.
  new Page("../README.md").runBlock(repo, "kept the catalog in intrinsics/", /\(\w{7}\)|\d+ rows?/g);
  expect(repo.git("status", "--porcelain")).toBe("");
});

test.skipIf(lacks(llc && ptxas))("a contributor to a repository in cuda-oxide's layout follows the page", () => {
  const page = new Page("guides/cuda-oxide.md");
  chmodSync(page.programs.write({ cargo: CARGO }).path("cargo"), 0o755);
  const origin = upstream();
  const repo = cloneOf(origin).write({ ".git/runs": "" });
  const runs = () => repo.read(".git/runs").match(/^\w+/gm) ?? [];
  const commit = () => page.shell(repo, "git commit --all --message Change");
  const undo = () => repo.git("reset", "--quiet", "--hard");

  page.runBlock(repo, "hooks install");
  expect(repo.git("status", "--porcelain")).toBe("");
  repo.git("switch", "--quiet", "--create", "mine");
  repo.replace("crates/device/lib.rs", "mod", "pub mod");
  expect(commit().status).toBe(0);
  const blocked = [
    [PROBE, "define", "; define", "generated/hand-edit", "To confirm it, if it can run"],
    [SHARD, "It does", "This does", "generated/stale"],
    [LEDGER, "safe = true", "safe = false", "ledger/entry-changed"],
  ];
  for (const [path, from, to, rule, running = "No"] of blocked) {
    repo.replace(path, from, to);
    expect(page.text).toContain(`| \`${rule}\` | ${running} |`);
    expect(commit()).toMatchObject({ status: 1, output: expect.stringContaining(rule) });
    undo();
  }
  // The second run shows that the generator is repeatable, before a person is blamed.
  expect(runs()).toEqual(["generate", "generate"]);

  repo.replace(SHARD, "It does", "This does");
  page.runBlock(repo, "INTRINSIC_LEDGER_REGENERATE");
  expect(repo.git("show", "--name-only")).toContain(PROBE);
  expect(repo.git("status", "--porcelain")).toBe("");

  for (const args of ["generate", "check", "probe --all --skip-terminal", "check-abi-history"])
    page.runInline(repo, args);
  page.runInline(repo.write({ ".git/runs": "" }), "check-intrinsics");
  expect(runs()).toEqual(["generate"]);
  expect(page.runInline(repo, "log i0001")).toContain("added");
  for (const args of ["probe --all --record", "extract", "add llvm.nvvm.mul24.i"]) {
    const { status, output } = page.shell(repo, `intrinsic-ledger ${args}`);
    expect({ status, output }).toEqual({ status: 2, output: expect.stringContaining("built by cuda-intrinsics-gen") });
  }
  page.runInline(repo, "retire i0001");
  expect(repo.read(LEDGER)).toContain("tombstone");
  undo();

  addEntry(repo, "sin", "i0002");
  expect(commit().status).toBe(0);
  expect(page.runInline(repo, "diff origin/main...HEAD")).toContain("i0002 (sin)");
  addEntry(origin, "div", "i0002");
  origin.commit();
  expect(page.runBlock(repo, "reconcile")).toContain("i0002 → i0003");
  expect(repo.read(SHARD)).toContain('id = "sin"\nabi_id = "i0003"');
  page.runInline(repo, "check-intrinsics");

  const described = cudaOxideRepository();
  expect(page.runBlock(described, "show i0001")).toContain("toy::dots::dot_signed");
  expect(page.runBlock(described, "--per-target")).toContain("refused outside the claims");

  const drafted = withToys(overlayRepository(), toy("dot", "i0002", { id: "dot_u32" }));
  expect(page.runBlock(drafted, "--intrinsic dot_u32")).toContain("assigned i0002 (dot_u32)");
  page.runInline(drafted, "assign");

  page.runInline(repo, "hooks uninstall");
  expect(repo.exists(".git/hooks/pre-commit")).toBe(false);
  expect(page.notRun()).toEqual([]);
});
