import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { detectTables } from "../../src/engine/ledger/formats/tables/detect.js";
import { presetPolicy } from "../../src/engine/policy/presets.js";
import { corpus, lacksCorpus } from "../support/corpus.js";
import { Sandbox } from "../support/sandbox.js";
import { readTables } from "../support/table-files.js";

function clone(name: string) {
  const repo = new Sandbox();
  repo.git("clone", "--quiet", join(corpus, `tables/${name}.bundle`), ".");
  return repo;
}

/** The errors of an audit with no policy, each as its rule and upstream's commit, which is the subject here. */
function audit(name: string) {
  const repo = clone(name);
  const subjects = new Map(
    repo
      .git("log", "--all", "--format=%H %s")
      .split("\n")
      .map((line) => line.split(" ")),
  );
  const errors = repo.json("audit").findings.filter(({ severity }) => severity === "error");
  const describe = ({ rule, commit }) => `${rule.replace("ledger/", "")} ${subjects.get(commit)?.slice(0, 10)}`;
  return { errors, kinds: (found = errors) => [...new Set(found.map(describe))].sort() };
}

describe.skipIf(lacksCorpus)("other projects' tables, under the preset that is recognised", () => {
  test("Slang", () => {
    const { errors, kinds } = audit("slang");
    expect(kinds()).toEqual(["duplicate 45ccce9a37", "renumbered 28758e0e42"]);
    expect(errors).toHaveLength(12 + 1);
  });

  test("Unified Runtime", () => {
    const { errors, kinds } = audit("unified-runtime");
    const under = (rule: string) => errors.filter((error) => error.rule === `ledger/${rule}`);
    expect(kinds(under("renumbered"))).toEqual(
      ["1e138bc4bf", "4d0183a8e3", "5ade7fc44d", "6175ceeb90", "63aaf077ec"].map((id) => `renumbered ${id}`),
    );
    expect(under("reused").map(({ abi_id }) => abi_id)).toEqual(["69", "113", "182", "250", "289"]);
    expect(under("diverged")).toContainEqual(expect.objectContaining({ catalog_id: "PHYSICAL_MEM_PROPERTIES" }));
    expect(errors).toHaveLength(["renumbered", "reused", "diverged"].flatMap(under).length);
    expect(kinds().join()).not.toContain("8826ea8059");
  });

  test("DXC's HLSL intrinsics, with no DXIL header beside them", () => {
    // The two IDs that closing the gaps freed were then given to new rows.
    expect(audit("dxc-hlsl").kinds()).toEqual([
      "renumbered 67a8e24c8d",
      "renumbered 6e0f2de2c0",
      "reused 0f17d5a2dc",
      "reused 654d66f5f7",
    ]);
  });

  test("SPIR-V", () => {
    expect(audit("spirv-core").kinds()).toEqual([
      "duplicate 7bfb1b5329",
      // Each takes out rows that were published, and not marked provisional.
      "entry-removed 07ddb1c0f1",
      "entry-removed 66e5000344",
      "entry-removed 82dfca3714",
      "renumbered 4de110ce1c",
      "renumbered cca08c63ce",
    ]);
  });

  test.each([
    ["slang", "slang"],
    ["unified-runtime", "unified-runtime"],
    ["dxc-hlsl", "dxc"],
    ["spirv-core", "spirv"],
  ])("%s: what is worked out from the file reads the rows that the preset does", (name, preset) => {
    const repo = clone(name);
    const { path, spec } = presetPolicy(preset).ledgers.find((ledger) => repo.exists(ledger.path));
    const text = repo.read(path);
    const detected = readTables(path, text, detectTables(Buffer.from(text), path));
    expect(detected.rows.length).toBeGreaterThan(250);
    expect(detected.rows).toEqual(readTables(path, text, spec).rows);
  });
});
