import { expect, test } from "vitest";
import { groupChanges } from "../../../src/intrinsics/catalog/llvm/record-changes.js";
import { recordsOf } from "../../../src/intrinsics/catalog/llvm/tablegen.js";
import { BASE_TABLE } from "../../../src/intrinsics/ptx/targets.js";
import { Llc } from "../../../src/intrinsics/toolchain/llc.js";
import { found, ownedRepository } from "../../support/owned.js";
import { lacks } from "../../support/sandbox.js";
import { pinnedTool, script } from "../../support/tools.js";

const llc = await pinnedTool("llc");
const LOCK = "catalog/upstream.lock";

const dumpWith = (type: object, property: object = { "!superclasses": ["ImmArg"], ArgNo: 1 }) =>
  ({
    int_nvvm_abs: { RetTypes: [{ def: "any" }], ParamTypes: [{ def: "type" }], IntrProperties: [{ def: "property" }] },
    any: { "!superclasses": ["LLVMAnyType"], VT: { def: "fAny" } },
    type: { "!superclasses": ["LLVMMatchType"], VT: { def: "OtherVT" }, ...type },
    property,
  }) as never;

test.each([{ Number: 0 }, { OverloadIndex: 0 }])("a repeated overload is read from %o", (field) => {
  expect(recordsOf(dumpWith(field))[0].params).toEqual([{ type: "match:0", immediate: true }]);
});

test.each([
  ["has neither OverloadIndex nor Number", dumpWith({ Slot: 0 })],
  ["unknown kind, LLVMHalfType", dumpWith({ "!superclasses": ["LLVMMatchType", "LLVMHalfType"], Number: 0 })],
  ["has no Sig", dumpWith({ "!superclasses": ["LLVMQualPointerType"], VT: { def: "iPTR" } })],
  ["has no ArgNo", dumpWith({ Number: 0 }, { "!superclasses": ["ImmArg"], Index: 1 })],
  ["has no Lower and Upper", dumpWith({ Number: 0 }, { "!superclasses": ["Range"], ArgNo: 1 })],
  ["is missing", dumpWith({ Number: 0 }, null as never)],
  ["has no lists RetTypes", { int_nvvm_abs: { Results: [] } } as never],
])("a record that %s is refused", (fault, dump) => {
  expect(() => recordsOf(dump)).toThrow(fault);
});

test("equal changes are one group, and hints come last however many they are", () => {
  const lost = (before: string) => [{ what: "attributes" as const, before, after: "IntrNoMem" }];
  const groups = groupChanges([
    { id: "a", changes: lost("IntrNoMem, IntrNoSync") },
    { id: "b", changes: lost("IntrConvergent, IntrNoMem, IntrNoSync") },
    { id: "c", changes: [{ what: "name", before: "llvm.nvvm.c", after: "gone" }] },
  ]);
  expect(groups.map(({ change, matters, ids }) => [change, matters, ids])).toEqual([
    ["the record is gone", true, ["c"]],
    ["lost IntrConvergent", true, ["b"]],
    ["lost IntrNoSync", false, ["a", "b"]],
  ]);
});

const form = (id: string, claim: string) => `[[form]]
id = "${id}"
args = "a: u32"
result = "d: u32"
ptx = "not.b32 $d, $a"
effects = "pure"
summary = "Inverts."
safety = "safe"
operands = { a = "A word.", d = "Its inverse." }
${claim}
`;

test("PTX 9.3 comes with the pin of LLVM 23", async () => {
  const repo = await ownedRepository();
  repo.write({ "catalog/overlay/fresh.toml": form("fresh", 'targets = "sm_120+"\nminimum_ptx = "9.3"') });
  expect(found(repo.json("assign"))).toEqual(["catalog/invalid catalog/overlay/fresh.toml"]);

  repo.replace(LOCK, "22.1", "23.1");
  expect(repo.json("assign")).toMatchObject({ status: 0, assigned: [{ id: "fresh" }] });
});

test("a target that the lock adds reaches the claims and the gates of the bindings", async () => {
  const repo = await ownedRepository();
  repo.replace(LOCK, '"22.1"', '"22.1"\ntargets.sm_130 = "9.4"\ntargets.sm_130a = "9.4"');
  const forms = form("fresh", 'targets = "sm_130a"') + form("stale", 'targets = "sm_80..sm_121"');
  repo.write({ "catalog/overlay/fresh.toml": forms });
  expect([repo.json("assign").status, repo.json("generate").status]).toEqual([0, 0]);

  const ids = repo.json("list", "--gpu-target", "sm_130a").entries.map(({ id }) => id);
  expect(ids).toEqual(expect.arrayContaining(["fresh", "dp4a_s32"]));
  expect(ids).not.toContain("stale");
  expect(repo.read("catalog/generated/rust/src/lib.rs")).toContain('"sm_130a" = 1302');
  expect(repo.read("catalog/generated/cuda/ptx/fresh.h")).toContain("sm_80..sm_121");
});

test("list and diff name the targets that the lock adds", async () => {
  const repo = await ownedRepository();
  repo.replace(LOCK, '"22.1"', '"22.1"\ntargets.sm_130 = "9.4"\ntargets.sm_130a = "9.4"');
  repo.write({ "catalog/overlay/fresh.toml": form("fresh", 'targets = "sm_130a"') });
  expect(repo.json("assign").status).toBe(0);
  expect(repo.cli("list").stdout).toMatch(/fresh +sm_130a /);

  repo.commit();
  repo.replace("catalog/overlay/fresh.toml", '"sm_130a"', '"sm_121a sm_130+"');
  repo.replace(LOCK, "targets.sm_130 =", 'targets.sm_131 = "9.4"\ntargets.sm_132 = "9.4"\ntargets.sm_130 =');
  expect(repo.cli("diff", "HEAD").stdout).toContain("(dp4a_s32) gained sm_131+");
});

test.skipIf(lacks(llc))("add finds an intrinsic that works only on a target which the lock adds", async () => {
  const repo = await ownedRepository();
  repo.replace(LOCK, '"22.1"', '"22.1"\ntargets.sm_130a = "9.0"');
  // The real llc, but that its sm_90a is called sm_130a.
  const renamed = `case "$1" in
    -mcpu=sm_90a) shift; set -- -mcpu=unknown "$@";;
    -mcpu=sm_130a) shift; set -- -mcpu=sm_90a "$@";;
  esac
  ptx=$('${llc?.path}' "$@") && printf '%s\\n' "$ptx" | sed s/sm_90a/sm_130a/`;
  const flags = ["--skip-terminal", "--llc", script(repo.path("llc"), renamed)];
  expect(repo.json("add", "llvm.nvvm.wgmma.fence.sync.aligned", ...flags).findings).toEqual([]);
  expect(repo.read("catalog/overlay/wgmma.toml")).toContain('targets = "sm_130a"');
});

test.skipIf(lacks(llc))("llc is asked for what a table lacks, and ours lacks nothing of the pinned one", async () => {
  const older = {
    targets: BASE_TABLE.targets.filter(({ name }) => name !== "sm_121a"),
    ptxVersions: BASE_TABLE.ptxVersions.slice(0, -1),
  };
  expect(await new Llc(llc).additionsTo(older)).toEqual({ ptx: ["9.0"], targets: { sm_121a: "8.8" } });
  expect(await new Llc(llc).additionsTo(BASE_TABLE)).toEqual({ ptx: [], targets: {} });
});
