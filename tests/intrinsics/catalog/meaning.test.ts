import { expect, test } from "vitest";
import { NO_CACHE } from "../../../src/core/cache.js";
import { presetPolicy } from "../../../src/engine/policy/presets.js";
import { entryMeanings } from "../../../src/intrinsics/catalog/meaning.js";
import { readCudaOxideCatalog } from "../../../src/intrinsics/sources/cuda-oxide/meanings.js";
import { chooseSource } from "../../../src/project/sources.js";
import { at, SHARD } from "../../support/meaning.js";

const BREAKING = { breaking: true };
const ADJUSTED = { breaking: false, adjusted: true };

async function ours(keys: string) {
  const reader = chooseSource(presetPolicy("default")).meanings;
  const { meanings, faults } = await reader.read(at('effects = "pure"', keys), new Map([[SHARD, keys]]), NO_CACHE);
  expect(faults).toEqual([]);
  return meanings[0];
}

test.each([
  ["pure", "volatile", ADJUSTED],
  ["reads", "reads writes convergent", ADJUSTED],
  ["reads writes", "reads", BREAKING],
  ["reads", "writes", BREAKING],
  ["convergent", "pure", BREAKING],
])("effects that go from %s to %s are %j", async (before, after, verdict) => {
  const differences = entryMeanings.compare(await ours(`effects = "${before}"`), await ours(`effects = "${after}"`));
  expect(differences).toMatchObject([{ kind: "effects", ...verdict }]);
});

test("a call that no longer returns is not merely more cautious", async () => {
  const before = await ours('effects = "volatile"');
  expect(entryMeanings.compare(before, { ...before, effects: ["volatile", "noreturn"] })).toMatchObject([BREAKING]);
});

test.each(["externs", "aliases"])("an entry may gain %s, and may lose none", async (list) => {
  const having = (...names: string[]) => ours(`effects = "pure"\n${list} = ${JSON.stringify(names)}`);
  const [one, both, swapped, other] = await Promise.all([
    having("__a"),
    having("__a", "__b"),
    having("__b", "__a"),
    having("__b"),
  ]);
  expect(entryMeanings.compare(both, swapped)).toEqual([]);
  expect(entryMeanings.compare(one, both)).toMatchObject([{ kind: "symbols", breaking: false }]);
  for (const before of [one, both]) {
    expect(entryMeanings.compare(before, other)).toMatchObject([{ ...BREAKING, message: `lost __a from its ${list}` }]);
  }
});

function theirs(semantics: object) {
  const entry = {
    id: "neg",
    operation_key: "test.neg",
    family: "demo",
    semantics: { pure: true, memory: "none", convergent: false, execution_scope: "thread", ...semantics },
    target: { minimum_ptx: "7.0", hardware: { kind: "all" } },
    expected_ptx: { mnemonic: "neg", modifiers: [], operands: [] },
  };
  return readCudaOxideCatalog(Buffer.from(JSON.stringify({ intrinsics: [entry] })), "catalog.json")[0];
}

test.each([
  [{}, { pure: false }],
  [{}, { convergent: true }],
  [{}, { memory: "a new word" }],
  [{ memory: "read" }, { memory: "read_write" }],
  [{ memory: "inaccessible_read_write" }, { memory: "read_write" }],
  [{ execution_scope: "warp" }, { execution_scope: "cta" }],
])("cuda-oxide's semantics may go from %j to %j, and not back", (bold, cautious) => {
  expect(entryMeanings.compare(theirs(bold), theirs(cautious))).toMatchObject([ADJUSTED]);
  expect(entryMeanings.compare(theirs(cautious), theirs(bold))).toMatchObject([BREAKING]);
});
