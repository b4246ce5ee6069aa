import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { ownedRepository } from "../../support/owned.js";
import { lacks } from "../../support/sandbox.js";
import { pinnedTool } from "../../support/tools.js";

const IMPORTED = "catalog/imported.json";
const tblgen = await pinnedTool("llvm-tblgen");
const LLVM_19 = "/usr/lib/llvm-19";

test.skipIf(lacks(tblgen?.includeFolder))("the installed LLVM gives our imported.json, byte for byte", async () => {
  const repo = await ownedRepository();
  const committed = repo.read(IMPORTED);
  repo.write({ [IMPORTED]: null });

  expect(repo.json("extract")).toMatchObject({ status: 0, checked: { records: 2569 } });
  expect(repo.read(IMPORTED)).toBe(committed);
  const records = new Map(JSON.parse(committed).records.map((record) => [record.symbol, record]));
  expect(records.get("llvm.nvvm.idp2a.s.u")).toMatchObject({
    params: ["i32", "i32", { type: "i1", immediate: true }, "i32"],
  });
  expect(records.get("llvm.nvvm.read.ptx.sreg.tid.z")).toMatchObject({
    results: [{ type: "i32", range: [0, 64] }],
    attributes: expect.arrayContaining(["IntrNoMem", "IntrWillReturn"]),
    builtin: "__nvvm_read_ptx_sreg_tid_z",
  });
});

test.skipIf(lacks(existsSync(`${LLVM_19}/include/llvm/IR/Intrinsics.td`)))(
  "LLVM 19 lists the entries that differ, by ABI ID",
  async () => {
    const repo = await ownedRepository({ families: ["dotprod", "sreg", "address", "cluster"] });
    const report = repo.json(
      "extract",
      "--llvm-src",
      LLVM_19,
      "--llvm-tblgen",
      `${LLVM_19}/bin/llvm-tblgen`,
      "--dry-run",
    );
    const changes = (name: string) => report.changed.find(({ id }) => id === name)?.changes;

    expect(report).toMatchObject({ status: 0, notes: [expect.stringContaining("this is LLVM 19.1")] });
    expect(report.changed[0].abi_id).toMatch(/^i\d{4}$/);
    expect(changes("dp4a_s32")).toMatchObject([{ what: "name", after: expect.stringContaining("gone") }]);
    expect(changes("tid_x")).toEqual([{ what: "ranges", before: "result 0: 0..1024", after: "none" }]);
    expect(new Set(report.changed.flatMap((entry) => entry.changes.map(({ what }) => what)))).toEqual(
      new Set(["name", "types", "attributes", "ranges"]),
    );
    expect(repo.git("status", "--short")).toBe("");
  },
);

test("a long list of entries that differ is cut short, unless it is asked for", async () => {
  const repo = await ownedRepository();
  const other = { RetTypes: [], ParamTypes: [] };
  repo.write({ "dump.json": JSON.stringify({ "!tablegen_json_version": 1, int_nvvm_other: other }) });
  const command = ["extract", "--intrinsics-json", "dump.json", "--dry-run"];
  const { changed } = repo.json(...command);

  expect(changed).toHaveLength(12);
  expect(repo.cli(...command).stdout).toContain("more (--verbose)");
  const { stdout } = repo.cli(...command, "--verbose");
  for (const { abi_id, id } of changed) expect(stdout).toContain(`${abi_id} (${id})`);
});

const BACK_END = `
class Type<string name> { string Name = name; }
def int_nvvm_one { list<Type> RetTypes = []; list<Type> ParamTypes = []; }
def int_nvvm_two { list<Type> RetTypes = []; list<Type> ParamTypes = []; }
class Predicate<string condition> { string CondString = condition; }
class Instruction<string asm, list<dag> pattern, list<Predicate> predicates> {
  string AsmString = asm; list<dag> Pattern = pattern; list<Predicate> Predicates = predicates;
}
def hasSM80 : Predicate<"sm >= 80">;
def ONE : Instruction<"one.b32 \\t$d;", [(int_nvvm_one)], [hasSM80]>;
def TWO : Instruction<"two;", [], []>;
def { dag PatternToMatch = (int_nvvm_two); list<dag> ResultInstrs = [(TWO)]; list<Predicate> Predicates = [hasSM80]; }
`;

test.skipIf(lacks(tblgen))("--nvptx-json adds selections and predicates", async () => {
  const repo = await ownedRepository();
  expect(
    repo.write({ "both.td": BACK_END }).run(tblgen.path, ["--dump-json", "both.td", "-o", "both.json"]).status,
  ).toBe(0);

  expect(repo.json("extract", "--intrinsics-json", "both.json", "--nvptx-json", "both.json").status).toBe(0);
  expect(JSON.parse(repo.read(IMPORTED)).records).toMatchObject([
    { symbol: "llvm.nvvm.one", selections: [{ record: "ONE", asm: "one.b32 $d;", predicates: ["sm >= 80"] }] },
    { symbol: "llvm.nvvm.two", selections: [{ record: "TWO", asm: "two;", predicates: ["sm >= 80"] }] },
  ]);
});

test.each([
  ["{", "invalid JSON"],
  ["[]", "no TableGen dump"],
  ['{"!tablegen_json_version": 1}', "no NVVM intrinsic"],
])("a bad dump changes nothing: %s", async (text, message) => {
  const repo = await ownedRepository();
  const report = repo.write({ "dump.json": text }).json("extract", "--intrinsics-json", "dump.json");
  expect(report).toMatchObject({ status: 2, findings: [{ message: expect.stringContaining(message) }] });
  expect(repo.git("status", "--short", IMPORTED)).toBe("");
});
