import { expect, test } from "vitest";
import { memorySnapshot } from "../../../src/core/snapshot.js";
import { retireRow } from "../../../src/engine/formats/abi-toml/edit.js";
import { faults, Story } from "../../support/history.js";
import { ledgerText, row } from "../../support/ledger.js";
import { at, edited, files, SHARD, shard } from "../../support/meaning.js";
import { LEDGER, POLICY } from "../../support/paths.js";
import { Sandbox } from "../../support/sandbox.js";

const toAdd = ["sub.u32 $d", "add.u32 $d"];
const broken = ["[[form]]", "[[form"];

/** The verdict on the second of two commits, which `check-abi-history` and `audit` must agree on. */
async function judgeMeaning(before, after, under = "") {
  const contents = async (snapshot) =>
    Object.fromEntries(
      await Promise.all((await snapshot.list("")).map(async (path) => [path, await snapshot.read(path)])),
    );
  const repo = new Story(Sandbox.repository().root);
  const policyFile = under ? { [POLICY]: under } : {};
  repo.commit({ ...(await contents(before)), ...policyFile });
  repo.on("work", "main").git("rm", "-rq", ".");
  repo.commit({ ...(await contents(after)), ...policyFile });
  const [{ findings, notes }, audit] = [await repo.check(), await repo.audit()];
  const ofMeaning = (all) => all.filter(({ rule }) => !rule.startsWith("ledger/"));
  const placeOf = ({ rule, path, abi_id, commit }) => [rule, path, abi_id, commit];
  expect(ofMeaning(audit.findings).map(placeOf)).toEqual(ofMeaning(findings).map(placeOf));
  return { problems: ofMeaning(findings), notes: notes.slice(1) };
}
const problemsOf = async (before, after, under = "") => (await judgeMeaning(before, after, under)).problems;

test.each([
  ["gives another instruction", [], toAdd],
  ["gives another instruction", [], ["$a, $b", "$b, $a"]],
  ["gives another instruction", [], ["a: u32, b: u32", "b: u32, a: u32"]],
  ["gives another instruction", [], ["effects", 'asm = "add.u32 $d, $a, $b;"\neffects']],
  ["has other effects", ['"pure"', '["volatile"]'], []],
  ["lost sm_61..sm_62", [], ["sm_61+", "sm_70+", 'minimum_ptx = "5.0"', ""]],
  ["needs PTX 6.0, not 5.0, on sm_61..sm_62", [], ['"5.0"', '"6.0"']],
  ["has another contract for b", [], ["b: u32", "const b: u32 in 0..8"]],
  ["has another contract for b", ["b: u32", "const b: u32 in 0..8"], ["b: u32", "const b: u32 in 1|2"]],
  ["has another contract for d", ["d: u32", "d: u32 in 0..8"], ["d: u32", "d: u32 in 0..9"]],
])("a published entry that now %s is one finding (%j to %j)", async (words, before, after) => {
  expect(await problemsOf(at(...before), at(...after))).toMatchObject([
    { rule: "catalog/meaning-changed", abi_id: "i0001", path: SHARD, line: 5, message: expect.stringContaining(words) },
  ]);
});

test.each([
  ["nothing", [], []],
  ["prose", [], ["Subtracts.", "Takes away."]],
  ["an operand's name", [], ["a: u32", "x: u32", "$a", "$x", "{ a =", "{ x ="]],
  ["spacing", [], ["$d, $a", "$d,$a"]],
  ["more targets", [], ["sm_61+", "sm_60+"]],
  ["a lower PTX floor", ['"5.0"', '"6.0"'], []],
  ["a wider immediate", ["b: u32", "const b: u32 in 1|2"], ["b: u32", "const b: u32 in 0..8"]],
  ["a narrower result", [], ["d: u32", "d: u32 in 0..8"]],
])("a change of %s is no finding", async (_, before, after) => {
  expect(await judgeMeaning(at(...before), at(...after))).toEqual({ problems: [], notes: [] });
});

test("an entry is followed into another shard, whatever catalog.json says", async () => {
  const { [SHARD]: text, ...rest } = edited(...toAdd, '"demo"', '"other"');
  const stale = { "catalog/generated/catalog.json": "{}" };
  const moved = memorySnapshot({ ...rest, ...stale, "catalog/overlay/other.toml": text });
  expect(await problemsOf(memorySnapshot({ ...files, ...stale }), moved)).toMatchObject([
    { path: "catalog/overlay/other.toml" },
  ]);
});

test("a draft, a retired row and an unreleased ledger may change", async () => {
  const unreleased = `schema = 1\n[[ledger]]\npath = "${LEDGER}"\nreleased = false`;
  const retired = memorySnapshot({ ...edited(...toAdd), [LEDGER]: retireRow(files[LEDGER], "i0001") });
  expect(await problemsOf(memorySnapshot({ ...files, [LEDGER]: ledgerText([row(1)]) }), at(...toAdd))).toEqual([]);
  expect(await problemsOf(at(), retired)).toEqual([]);
  expect(await problemsOf(at(), at(...toAdd), unreleased)).toEqual([]);
});

test("a shard that cannot be read is no pass, and mending one is not blocked", async () => {
  expect(await problemsOf(at(), at(...broken))).toMatchObject([{ rule: "check/unverified", path: SHARD }]);
  expect(await judgeMeaning(at(...broken), at())).toEqual({
    problems: [],
    notes: [expect.stringContaining(SHARD)],
  });
});

test("along a history, a change is found once, even behind a broken or missing shard, and may be undone", async () => {
  const repo = Story.start(files);
  const steps = [edited(...broken), edited(...toAdd), edited(...toAdd, "Subtracts", "Adds"), files, { [SHARD]: null }];
  const commits = [...steps, { [SHARD]: shard.replace("sub.u32", "xor.b32") }].map((step) => repo.commit(step));
  expect(faults(await repo.audit())).toEqual([1, 5].map((n) => `catalog/meaning-changed i0001 ${commits[n]}`));
});

const guarded = (change: object = {}, catalog?: string) =>
  memorySnapshot({
    "intrinsics/abi-v1.toml": ledgerText([row(1)]),
    "intrinsics/catalog.json":
      catalog ??
      JSON.stringify({
        schema: 99,
        intrinsics: [
          {
            id: "op1",
            operation_key: "test.op1",
            family: "demo",
            semantics: { pure: true, memory: "none", convergent: false, execution_scope: "thread" },
            target: {
              minimum_ptx: "7.0",
              hardware: { kind: "any_of", alternatives: [{ kind: "minimum_sm", sm: 80 }] },
            },
            expected_ptx: { mnemonic: "neg", modifiers: ["s32"], operands: [{ kind: "register" }] },
            ...change,
          },
        ],
      }),
  });

test.each([
  ["another instruction", { expected_ptx: { mnemonic: "neg", modifiers: ["s32"], operands: [{ kind: "immediate" }] } }],
  ["more cautious", { semantics: { pure: true, memory: "none", convergent: true, execution_scope: "thread" } }],
  ["needs PTX 7.1", { target: { minimum_ptx: "7.1", hardware: { kind: "all" } } }],
  [
    "lost sm_80",
    {
      target: {
        minimum_ptx: "7.0",
        hardware: { kind: "any_of", alternatives: [{ kind: "exact_architecture", sm: 90 }] },
      },
    },
  ],
])("cuda-oxide's catalog.json is held to its meaning: %s", async (words, change) => {
  expect(await problemsOf(guarded(), guarded(change))).toMatchObject([
    { abi_id: "i0001", path: "intrinsics/catalog.json", message: expect.stringContaining(words) },
  ]);
});

test("a catalog of cuda-oxide's that cannot be read is no pass", async () => {
  expect(await problemsOf(guarded(), guarded({}, "{}"))).toMatchObject([{ rule: "check/unverified" }]);
});
