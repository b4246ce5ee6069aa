import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { mergeLedgers } from "../../../../src/ledger.js";
import { Dice } from "../../../model/dice.js";
import { lacks, scratch } from "../../../support/sandbox.js";
import { readTables } from "../../../support/table-files.js";
import { hasProgram } from "../../../support/tools.js";
import { rulesBroken, times } from "./changes.js";

const ZOO = `namespace zoo; attribute "note";
enum Diet : ubyte (bit_flags) { Meat, Fruit = 3, Seeds }
enum Size : short { Small = -1, Large = 010, }
struct Spot (force_align: 8) { x: float; y: [int:2]; }
table Cat {}
union Animal { Cat, Other: Cat, zoo.Cat = 7 (id: 3) }
table Pen {
  private: Size = Large;
  animal: Animal;
  diet: Diet = "Meat Fruit";
  area: float = 1.5 (note: "m2");
  all: [Animal] (deprecated);
  name: string;
}
table Gate { b: Animal (id: "0x2"); a: int (id: 0); }
rpc_service Keeper { Feed(Cat): Pen (streaming: "none"); }
root_type Pen; file_identifier "ZOO1";
`;

test("values, bits, union members and fields have flatc's numbers", () => {
  const { rows, ledger } = readTables("a.fbs", ZOO);
  expect(rows.join(" ")).toBe(
    "Diet/Meat=1 Diet/Fruit=8 Diet/Seeds=16 Size/Small=-1 Size/Large=10 Spot/x=0 Spot/y=1 " +
      "Animal/Cat=1 Animal/Other=2 Animal/zoo.Cat=7 Pen/private=0 Pen/animal_type=1 Pen/animal=2 Pen/diet=3 Pen/area=4 " +
      "Pen/all_type=5 Pen/all=6 Pen/name=7 Gate/b_type=1 Gate/b=2 Gate/a=0 " +
      "file settings/file_identifier=(file_identifier) file settings/root_type=(root_type)",
  );
  const retired = ledger.rows.filter(({ status }) => status === "tombstone");
  expect(retired.map(({ catalogId }) => catalogId)).toEqual(["all_type", "all"]);
});

test("the formats enum and struct both take the unions", () => {
  const tables = (format: string) => [
    ...new Set(readTables("a.fbs", ZOO, { format }).ledger.rows.map((row) => row.table)),
  ];
  expect(tables("enum")).toEqual(["Diet", "Size", "Animal"]);
  expect(tables("struct")).toEqual(["Spot", "Animal", "Pen", "Gate"]);
});

test("a union's tag has no text of its own, and a quoted ID lies inside its quotes", () => {
  expect(readTables("a.fbs", ZOO, { tables: ["Gate"] }).places()).toEqual([
    ['b: Animal (id: "0x2");', "implied"],
    ['b: Animal (id: "0x2");', "0x2"],
    ["a: int (id: 0);", "0"],
  ]);
});

test.each([
  ["name: string;", "name: string; more: Animal;", ""],
  ["name: string;", "name: string (deprecated);", ""],
  ['"ZOO1"', '"ZOO2"', "field-changed"],
  ["root_type Pen", "root_type Gate", "field-changed"],
  ["Size = Large", "Size = 0xA", ""],
  ['"Meat Fruit"', "9", ""],
  ["1.5", "15e-1", ""],
  ["a: int", "a: int = 0", ""],
  ["Diet : ubyte", "Diet : uint8", ""],
  ["animal: Animal", "animal: Cat", "field-changed renumbered"],
  [" (bit_flags)", "", "field-changed renumbered"],
  ["Size : short", "Size : int", "field-changed"],
  ["union Animal", "union Animal : int", "field-changed"],
  ["Other: Cat", "Other: Gate", "field-changed"],
  ["1.5", "null", "field-changed"],
  ["name: string", "name: string (offset64)", "field-changed"],
  ["name: string", "name: string (required)", "field-changed"],
  ["name: string;", "name: string; more: string (required);", "field-changed"],
  ["force_align: 8", "force_align: 16", "field-changed"],
  ["[int:2];", "[int:2]; z: int;", "field-changed"],
  ["name: string;", "", "entry-removed"],
])("from `%s` to `%s` breaks: %s", (from, to, rules) => {
  expect(rulesBroken("a.fbs", ZOO, from, to)).toBe(rules);
});

test("an included file tells whether a type is a union, and without it no ID is guessed", () => {
  const text = 'include "b.fbs"; table T { a: int; b: lib.Any; c: int; }';
  const included = { "b.fbs": 'include "c.fbs";', "c.fbs": "namespace lib; table A {} union Any { A }" };
  expect(readTables("a.fbs", text, {}, included).rows).toEqual(["T/a=0", "T/b_type=1", "T/b=2", "T/c=3"]);
  expect(readTables("a.fbs", text).rows).toEqual(["T/a=0", "T/b=(1 or later)", "T/c=(2 or later)"]);
});

test("namesakes in two namespaces are two tables", () => {
  const text = "namespace a; enum E : byte { X } namespace b; enum E : byte { Y }";
  expect(readTables("a.fbs", text).rows).toEqual(["E/X=0", "E#2/Y=0"]);
  expect(readTables("a.fbs", text, { tables: ["b.E"] }).rows).toEqual(["b.E/Y=0"]);
});

function randomTypes(dice: Dice, n: number) {
  const spell = (id: number) => dice.pick([`${id}`, `0x${id.toString(16)}`, `0${id}`]);
  const members = (name: (at: number) => string) =>
    times(4, (at) => name(at) + (dice.chance(0.4) ? ` = ${spell(at * 3 + 1)}` : "")).join(", /* X, */ ");
  let slot = -1;
  const fields = times(6, (at) => {
    const type = dice.pick(["int", "[ubyte]", "string", "Leaf", `U${n}`, `[U${n}]`, `[E${n}]`, `T${n}`]);
    slot += type.includes("U") ? 2 : 1;
    return { text: `f${at} : ${type}`, id: dice.pick([spell(slot), `"${slot}"`]) };
  });
  const written = dice.chance(0.5)
    ? fields.map(({ text }) => text)
    : fields.map(({ text, id }) => `${text} (id: ${id})`).reverse();
  return `enum E${n} : ushort ${dice.pick(["", "(bit_flags)"])} { ${members((at) => `V${at}`)} }
    union U${n} { ${members((at) => `M${at}: Leaf`)} } // table Gone { a: int; }
    table T${n} { ${written.join(";\n")}; }`;
}

test.skipIf(lacks(hasProgram("flatc")))("random schemas have the numbers that flatc gives", () => {
  const [dice, cwd] = [new Dice(1), scratch()];
  const text = `table Leaf {}\n${times(80, (n) => randomTypes(dice, n)).join("\n")}`;
  writeFileSync(join(cwd, "a.fbs"), text);
  execFileSync("flatc", ["--cpp", "--scoped-enums", "a.fbs"], { cwd, stdio: "pipe" });
  const header = readFileSync(join(cwd, "a_generated.h"), "utf8");
  const bodies = header.matchAll(
    /^(?:enum class|struct) ([EUT]\d+) [^;]*?\{(?:[^}]*FlatBuffersVTableOffset)?([^}]*)\}/gm,
  );
  const expected = [...bodies].flatMap(([, table, body]) =>
    [...body.matchAll(/\b(VT_)?([FVM]\d\w*) = (\d+)/g)].map(([, isField, name, value]) =>
      isField ? `${table}/${name.toLowerCase()}=${Number(value) / 2 - 2}` : `${table}/${name}=${value}`,
    ),
  );
  expect(expected.length).toBeGreaterThan(1000);
  expect(readTables("a.fbs", text).rows.sort()).toEqual(expected.sort());
});

test("a merge gives a colliding flag the next bit", () => {
  const flags = (more: string) => `enum E : ubyte (bit_flags) { A = 0, B = 1,${more} }`;
  const [base, theirs, ours] = ["", " P = 2,", " X = 2,"].map(flags);
  const { text } = mergeLedgers({ path: "a.fbs", table: {}, base, ours, theirs, published: theirs });
  expect(text).toBe(flags(" P = 2, X = 3,"));
});

test("another spelling of a field's type is no change", () => {
  const schema = "namespace n; table Cat {} table T { a: uint; b: [float]; c: Cat; }";
  expect(rulesBroken("a.fbs", schema, "uint; b: [float]; c: Cat", "uint32; b: [float32]; c: n.Cat")).toBe("");
  expect(rulesBroken("a.fbs", schema, "uint", "int32")).toBe("field-changed");
});

test("a field pins what a struct of another file holds, at any depth", () => {
  const fieldsWith = (inner: string) => {
    const included = { "b.fbs": `struct Inner { ${inner} } struct Outer { i: Inner; }` };
    return readTables("a.fbs", 'include "b.fbs"; struct S { o: Outer; z: int; }', {}, included).ledger.rows[0].fields;
  };
  expect(fieldsWith("a: int; b: int;")).not.toEqual(fieldsWith("a: int;"));
  expect(fieldsWith("renamed: int32;")).toEqual(fieldsWith("a: int;"));
});
