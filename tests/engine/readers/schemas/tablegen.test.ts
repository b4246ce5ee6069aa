import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { Dice } from "../../../model/dice.js";
import { lacks } from "../../../support/sandbox.js";
import { readTables } from "../../../support/table-files.js";
import { pinnedTool } from "../../../support/tools.js";
import { rulesBroken, times } from "./changes.js";

const tblgen = await pinnedTool("llvm-tblgen");
const read = (text: string, keys = {}, included = {}) => readTables("a.td", text, keys, included);

test("records are rows of the class that declares their number, by their names or their arguments", () => {
  const { rows, places, unguarded } = read(`class Tag<string name, int tag> { int tagValue = tag; }
    class Sized<int width, string name, int tag> : Tag<name, tag>;
    class Version<int major, int minor>;
    def : Sized<8, "i8", 0x1>; def Ptr : Tag<"ptr", 2>; def Later : Tag<"later", ?>;
    def : Version<1, 0>; def : Opcode<AddOp, 7>; def Plain : Op<"x"> { let hasFolder = 1; }`);
  expect(rows).toEqual(["Tag/i8=1", "Tag/Ptr=2", "Opcode/AddOp=7"]);
  expect(places()[0]).toEqual(['def : Sized<8, "i8", 0x1>;', "0x1"]);
  expect(unguarded()).toEqual([
    "Later: a record with no number",
    "Version<1, 0>: a record whose numbers do not look like an ID",
  ]);
});

const CASES = `def Up : I32EnumAttrCase<"Up", 0>; def Down : I32EnumAttrCase<"Down", 1>;
  def Way : I32EnumAttr<"Way", "a way", [Up, Down]>;
  def Mode : I32BitEnumAttr<"Mode", "", [I32BitEnumAttrCaseNone<"None">, I32BitEnumAttrCaseBit<"Fast", 3>]>;
  def Own : OwnEnum<[OwnCase<"Rounds up.", "Ceil", 0, "13.1">,]> { let text = [{ def X : Y<1>; }]; }`;

test("MLIR's cases are rows of each enum that lists them", () => {
  expect(read(CASES).rows).toEqual(["Way/Up=0", "Way/Down=1", "Mode/None=0", "Mode/Fast=8", "Own/Ceil=0"]);
});

test.each([
  ["def Own", 'def Left : I32EnumAttrCase<"Left", 0>; def Side : I32EnumAttr<"Side", "", [Left, Down]>; def Own', ""],
  ["Rounds up.", "Rounds toward infinity.", ""],
  ['"Down", 1', '"Down", 2', "renumbered"],
  ['"Fast", 3', '"Fast", 4', "renumbered"],
  ["[Up, Down]", "[Up]", "entry-removed"],
])("from `%s` to `%s` breaks: %s", (from, to, rules) => {
  expect(rulesBroken("a.td", CASES, from, to)).toBe(rules);
});

test("the policy may name the parameter or the field", () => {
  const text = 'class Op<int code, int wire> { string Text; } def A : Op<1, 5> { let Text = "add"; }';
  expect(read(text).rows).toEqual(["Op/A=1"]);
  expect(read(text, { id: "wire", name: "Text" }).rows).toEqual(["Op/add=5"]);
  expect(read("def A : Absent<1, 5>;", { id: "2" }).rows).toEqual(["Absent/A=5"]);
});

test("where no name tells which number is the ID, the others are held too", () => {
  expect(rulesBroken("a.td", "def A : Absent<1, 5>;", "5", "6")).toBe("field-changed");
});

test("a record with no class is a table of its fields", () => {
  const { rows, places } = read('def Kind { int Any = 0; string text = ""; int Float = 2; }');
  expect(rows).toEqual(["Kind/Any=0", "Kind/Float=2"]);
  expect(places()[1]).toEqual(["int Float = 2;", "2"]);
});

test("what cannot be worked out is held or listed, unless an included file settles it", () => {
  const text = `include "b.td" class Op<int id>; class Inst { bits<8> Inst; }
    def A : Op<!add( Base,1 )>; def I : Inst { let Inst{7-4} = 0x3; }
    defm B : Pair<4>; foreach n = More in def C#n : Op<n>;`;
  expect(read(text).rows).toEqual(["Op/A=(!add(Base, 1))", "Inst/I=(? {7-4} = 3)"]);
  expect(read(text).unguarded().slice(2)).toEqual([
    "defm B: a statement whose records cannot be worked out",
    "foreach n: a statement whose records cannot be worked out",
  ]);
  const included = { "b.td": "defvar Base = 1; defvar More = [9]; multiclass Pair<int n> { def _x : Op<n>; }" };
  expect(read(text, {}, included).rows.filter((row) => row.startsWith("Op"))).toEqual([
    "Op/A=2",
    "Op/B_x=4",
    "Op/C9=9",
  ]);
});

test("each branch of an #ifdef is read", () => {
  const text = `#ifndef GUARD\n#define GUARD\n#ifdef WIDE\ndefvar Base = 8;\ndef Wide : Op<1>;\n#else\ndefvar Base = 4;\n#endif
    def A : Op<Base>;\n#endif\n`;
  expect(read(text).rows).toEqual(["Op/Wide=1", "Op/A=4"]);
  expect(rulesBroken("a.td", text, "8", "9")).toBe("renumbered");
});

test.each([
  "class A<int id> : A<id>; def X : A<1>;",
  "foreach a = 0...999 in foreach b = 0...999 in foreach c = 0...999 in {}",
  `defvar v0 = "text";${times(60, (n) => `defvar v${n + 1} = !strconcat(v${n}, v${n});`).join("")}`,
])("endless work is refused: %#", (text) => {
  expect(read(text).faults).toEqual([expect.stringContaining("more than the limit of 5,000,000 steps")]);
});

const CLASSES = `class Op<int n = 0> { int opcode = n; }
  class Shifted<int n, int by = 2> : Op<!shl(n, by)>;
  class Split<int n> : Op { int low = n; let opcode = !or(256, low); }
  multiclass Pair<int opcode> { def _a : Op<opcode>; def x#NAME : Shifted<!add(opcode, 1), by = 1>; }
  multiclass Both<int n> : Pair<n> { defm _in : Pair<!mul(n, 3)>; }
  defvar Base = 40; defvar Steps = [3, 6]; def Root : Op<7>;`;

function randomNumber(dice: Dice, depth = 2): string {
  const [inner, small] = [() => randomNumber(dice, depth - 1), dice.pick([1, 2, 5, 10])];
  if (depth === 0) return dice.pick([`${small}`, `-${small}`, `0x${small}F`, `0${small}`, "Base", "Root.opcode"]);
  return dice.pick([
    inner,
    () => `!${dice.pick(["add", "sub", "mul", "and", "or", "xor"])}(${inner()}, /* a /* b */ */ ${inner()})`,
    () => `!${dice.pick(["shl", "sra", "srl", "div"])}(${inner()}, ${small})`,
    () => `!if(!${dice.pick(["lt", "eq", "ge"])}(${inner()}, ${inner()}), ${inner()}, ${inner()})`,
    () => `Shifted<${inner()}>.opcode`,
    () => `!add(${inner()}, Steps[1])`,
  ])();
}

function randomStatement(dice: Dice, name: string): string {
  const number = () => randomNumber(dice);
  return dice.pick([
    () => `def ${name} : ${dice.pick(["Op", "Shifted", "Split"])}<${number()}>;`,
    () => `def ${name} : Op<${dice.pick(["0b101", "{1, 0, 0}", "Base{5...3}", "Base{3-5}"])}>;`,
    () => `def ${name} : Split<1> { defvar v = ${number()}; let low = v; }`,
    () => `let opcode = ${number()} in { def ${name} : Op; def ${name}b : Op { let opcode = ${number()}; } }`,
    () =>
      `foreach i = ${dice.pick(["0...2", "3-1", "{1, 4-5}", "[2, 8]", "!range(2)", "!range(2, 4)"])} in def ${name}_#i : Op<!add(i, ${number()})>;`,
    () => `${dice.pick(["", "let opcode = 3 in"])} defm ${name} : ${dice.pick(["Pair", "Both"])}<${number()}>;`,
    () => `if !gt(${number()}, 9) then def ${name} : Op<1>; else { def ${name}e : Op<2>; }`,
  ])();
}

test.skipIf(lacks(tblgen))("random records have the numbers that llvm-tblgen gives", () => {
  const dice = new Dice(1);
  const input = [CLASSES, ...times(400, (n) => randomStatement(dice, `R${n}`))].join("\n");
  const json = execFileSync(tblgen.path, ["--dump-json"], { input, encoding: "utf8" });
  // Not every 64-bit number fits a double.
  const dump = JSON.parse(json.replace(/("opcode":\s*)(-?\d+)/g, '$1"$2"'));
  const names = dump["!instanceof"].Op.filter((name) => !dump[name]["!anonymous"]);
  expect(names.length).toBeGreaterThan(600);
  expect(read(input).rows.sort()).toEqual(names.map((name) => `Op/${name}=${dump[name].opcode}`).sort());
});

test("a case that is a record of its own has its enumerator's name pinned", () => {
  const { ledger } = readTables(
    "a.td",
    'def Cmp_GE : I32EnumAttrCase<"GE", 2>; def Cmp : I32EnumAttr<"Cmp", "", [Cmp_GE]>;',
  );
  expect(ledger.rows).toMatchObject([{ catalogId: "Cmp_GE", abiId: "2", fields: { symbol: "GE" } }]);
});
