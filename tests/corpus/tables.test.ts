import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { detectTables } from "../../src/engine/formats/tables/detect.js";
import { presetPolicy } from "../../src/engine/policy/presets.js";
import { corpus, lacksCorpus } from "../support/corpus.js";
import { Sandbox } from "../support/sandbox.js";
import { readTables } from "../support/table-files.js";

function clone(name: string) {
  const repo = new Sandbox();
  repo.git("clone", "--quiet", join(corpus, `tables/${name}.bundle`), ".");
  return repo;
}

const QUESTIONS = ["renamed", "field-changed", "entry-removed", "unguarded", "revived"].map((rule) => `ledger/${rule}`);

/** The findings of an audit with no policy. `kinds` gives each one's rule and upstream's commit, the subject here. */
function audit(name: string) {
  const repo = clone(name);
  const subjects = new Map(
    repo
      .git("log", "--all", "--format=%H %s")
      .split("\n")
      .map((line) => line.split(" ")),
  );
  const { findings } = repo.json("audit");
  const breaks = findings.filter(({ rule }) => !QUESTIONS.includes(rule));
  const questions = findings.filter(({ rule }) => QUESTIONS.includes(rule));
  expect(findings.filter(({ severity }) => severity !== "error")).toEqual([]);
  expect(questions.filter(({ help }) => !help.includes("run: intrinsic-ledger accept"))).toEqual([]);
  const describe = ({ rule, commit }) => `${rule.replace("ledger/", "")} ${subjects.get(commit)?.slice(0, 10)}`;
  const kinds = (found) => [...new Set(found.map(describe))].sort();
  const under = (rule: string) => findings.filter((finding) => finding.rule === `ledger/${rule}`);
  return { breaks, questions, kinds, under, asked: [...new Set(questions.map(({ rule }) => rule))].sort() };
}

describe.skipIf(lacksCorpus)("other projects' tables, under the preset that is recognised", () => {
  test("Slang", () => {
    const { breaks, kinds, asked } = audit("slang");
    expect(kinds(breaks)).toEqual(["duplicate 45ccce9a37", "renumbered 28758e0e42"]);
    expect(breaks).toHaveLength(12 + 1);
    expect(asked).toEqual(["ledger/renamed"]);
  });

  test("Unified Runtime", () => {
    const { breaks, questions, kinds, under, asked } = audit("unified-runtime");
    expect(kinds(under("renumbered"))).toEqual(
      ["1e138bc4bf", "4d0183a8e3", "5ade7fc44d", "6175ceeb90", "63aaf077ec"].map((id) => `renumbered ${id}`),
    );
    expect(under("reused").map(({ abi_id }) => abi_id)).toEqual(["69", "113", "182", "250", "289"]);
    // A release has it as 28, and main as 37.
    expect(under("renumbered")).toContainEqual(
      expect.objectContaining({ catalog_id: "PHYSICAL_MEM_PROPERTIES", abi_id: "28" }),
    );
    expect(breaks).toHaveLength(["renumbered", "reused"].flatMap(under).length);
    expect(asked).toEqual(["ledger/renamed", "ledger/revived"]);
    expect(kinds([...breaks, ...questions]).join()).not.toContain("8826ea8059");
  });

  test("DXC's HLSL intrinsics, with no DXIL header beside them", () => {
    const { breaks, kinds, asked } = audit("dxc-hlsl");
    // The two IDs that closing the gaps freed were then given to new rows.
    expect(kinds(breaks)).toEqual([
      "renumbered 67a8e24c8d",
      "renumbered 6e0f2de2c0",
      "reused 0f17d5a2dc",
      "reused 654d66f5f7",
    ]);
    expect(asked).toEqual(["ledger/renamed"]);
  });

  test("SPIR-V", () => {
    const { breaks, kinds, under } = audit("spirv-core");
    expect(kinds(breaks)).toEqual(["duplicate 7bfb1b5329", "renumbered 4de110ce1c", "renumbered cca08c63ce"]);
    expect(kinds(["entry-removed", "unguarded", "revived"].flatMap(under))).toEqual([
      // Each takes out rows that were published, and not marked provisional.
      "entry-removed 07ddb1c0f1",
      "entry-removed 66e5000344",
      "entry-removed 82dfca3714",
      "entry-removed f027d53ded",
      // The first that marks rows as provisional.
      "unguarded 36d5e2ddaa",
    ]);
  });

  test.each(["slang", "unified-runtime", "dxc-hlsl"])("%s: one run of accept settles the whole audit", (name) => {
    const repo = clone(name);
    expect(repo.cli("accept", "--reason", "It is history.").status).toBe(0);
    repo.commit();
    expect(repo.json("audit")).toMatchObject({ status: 0, findings: [] });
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
