import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Dice } from "../../../model/dice.js";
import { lacks, scratch } from "../../../support/sandbox.js";
import { readTables } from "../../../support/table-files.js";
import { hasProgram } from "../../../support/tools.js";
import { rulesBroken, times } from "./changes.js";

const SHOP = `syntax = "proto2";
package shop;
message Order {
  enum State { option allow_alias = true; NEW = 0; FRESH = 0; PAID = 0x2; LOST = -1; }
  optional int32 count = 1 [default = 16];
  optional State state = 2;
  repeated int32 sizes = 3;
  oneof payment { string card = 4; group Cash = 5 { optional int32 cents = 1; } }
  map<string, Order> parts = 010;
  optional string note = 9 [default = "a\\n"];
  reserved 20 to 29, 40;
  reserved "old";
  extensions 100 to max;
}
extend Order { optional bool gift = 100; }
service Till { rpc Pay(Order) returns (Order) { option deprecated = true; } }
`;

test("every message and enum is a table, with its oneofs, groups, extensions and ranges", () => {
  expect(readTables("a.proto", SHOP).rows).toEqual([
    ...["count=1", "state=2", "sizes=3", "card=4", "cash=5", "parts=8", "note=9"].map((row) => `Order/${row}`),
    "Order/reserved 20 to 29=(20 to 29)",
    "Order/reserved 40=(40)",
    'Order/reserved "old"=("old")',
    "Order/extensions 100 to max=(extensions 100 to max)",
    "Order/gift=100",
    "Order.State/NEW=0 FRESH",
    "Order.State/PAID=2",
    "Order.State/LOST=-1",
    "Order.Cash/cents=1",
  ]);
});

test("a row's place has its options and its semicolon", () => {
  const { places } = readTables("a.proto", "enum E { A = -1 [deprecated = true]; reserved 2 to 3; reserved 5, 7; }");
  expect(places()).toEqual([
    ["A = -1 [deprecated = true];", "-1"],
    ["reserved 2 to 3;", "2 to 3"],
    ...times(2, () => ["reserved 5, 7;", "implied"]),
  ]);
});

test.each([
  ["reserved 20", "optional int32 more = 10; reserved 20", ""],
  ["repeated int32 sizes = 3;", "reserved 3;", ""],
  ["20 to 29, 40", "20 to 24, 25 to 45", ""],
  ["optional State", "optional .shop.Order.State", ""],
  ["default = 16", 'default = 0x10, json_name = "count", deprecated = true', ""],
  ['"a\\n"', "'\\x61' \"\\012\"", ""],
  ["state = 2", "state = 2 [default = FRESH]", ""],
  ["count = 1", "count = 11", "renumbered"],
  ["gift = 100", "gift = 101", "renumbered"],
  ["repeated int32 sizes = 3;", "", "entry-removed"],
  ["20 to 29", "20 to 28", "entry-removed"],
  ['reserved "old";', "", "entry-removed"],
  ["100 to max", "100 to 200", "entry-removed"],
  ["PAID = 0x2;", "SETTLED = 2;", "renamed"],
  ["option allow_alias = true; NEW = 0;", "NEW = 0;", "duplicate"],
  ["int32 count", "sint32 count", "field-changed"],
  ["default = 16", "default = 17", "field-changed"],
  ["default = 16", 'default = 16, json_name = "n"', "field-changed"],
  ["sizes = 3", "sizes = 3 [packed = true]", "field-changed"],
  ["repeated int32", "optional int32", "field-changed"],
  ["oneof payment { string card = 4;", "optional string card = 4; oneof payment {", "field-changed"],
  ["NEW = 0; FRESH = 0; PAID = 0x2;", "PAID = 2; NEW = 0; FRESH = 0;", "field-changed"],
  ["reserved 20", "required int32 more = 10; reserved 20", "field-changed"],
  ["package shop", "package store", "field-changed"],
])("from `%s` to `%s` breaks: %s", (from, to, rules) => {
  expect(rulesBroken("a.proto", SHOP, from, to)).toBe(rules);
});

test("an edition that means what proto2 or proto3 did changes nothing", () => {
  const two =
    "message M { required int32 a = 1; repeated int32 b = 2; optional group G = 3 { optional string s = 1; } }";
  const asTwo = `edition = "2024"; option features = { repeated_field_encoding: EXPANDED utf8_validation: NONE };
    export message M { int32 a = 1 [features.field_presence = LEGACY_REQUIRED]; repeated int32 b = 2;
      G g = 3 [features.message_encoding = DELIMITED]; local message G { string s = 1; } }`;
  const three = 'syntax = "proto3"; message M { int32 a = 1; M b = 2; } enum E { Z = 0; }';
  expect(rulesBroken("a.proto", two, two, asTwo)).toBe("");
  const edition = 'edition = "2023";';
  expect(
    rulesBroken("a.proto", three, 'syntax = "proto3";', `${edition} option features.field_presence = IMPLICIT;`),
  ).toBe("");
  expect(rulesBroken("a.proto", three, 'syntax = "proto3";', edition)).toBe("field-changed");
});

test("an import tells an enum from a message", () => {
  const included = { "b.proto": 'import public "c.proto";', "c.proto": "package p.q; enum Kind { ONE = 1; }" };
  const text = 'package p; import "b.proto"; message M { optional q.Kind a = 1; optional x.Absent b = 2; }';
  expect(readTables("a.proto", text, {}, included).ledger.rows.map(({ fields }) => fields)).toEqual([
    { type: "enum q.Kind", label: "optional", default: "1", package: "p" },
    { type: "x.Absent", label: "optional", package: "p" },
  ]);
});

function randomMessage(dice: Dice, name: string, depth: number): string {
  let last = 0;
  const spell = (id: number) => dice.pick([`${id}`, `0x${id.toString(16)}`, `0${id.toString(8)}`]);
  const number = () => {
    last += dice.pick([1, 1, 2, 9]);
    return spell(last);
  };
  const type = () => dice.pick(["int32", "sfixed64", "string", "bytes", "double", "Kind", name]);
  const label = () => dice.pick(["optional", "repeated", "required"]);
  const word = (n: number) =>
    `${dice.pick(["message", "option", "max", "to", "map", "group_of"])}${dice.pick(["_", ""])}${n}`;
  const members = times(6, (n) =>
    dice.pick([
      () => `${label()} ${type()} ${word(n)} /* = 1; } */ = ${number()};`,
      () => `optional string ${word(n)} = ${number()} [default = "}; // \\" ", deprecated = true];`,
      () => `map<int32, ${type()}> ${word(n)} = ${number()};;`,
      () => `oneof choice${n} { ${type()} ${word(n)} = ${number()}; }`,
      () => `${label()} group Part${n} = ${number()} { optional bool on = ${number()}; }`,
      () => `reserved ${number()} to ${number()}; // optional int32 gone = 1;`,
      () => (depth > 0 ? randomMessage(dice, `${name}In${n}`, depth - 1) : ""),
    ])(),
  );
  const values = times(3, (n) => `${name}_V${n} = ${dice.pick(["", "-"])}${number()};`);
  return `message ${name} {\n${members.join("\n")}\nenum Kind { ${name}_NONE = 0; ${values.join(" ")} }\n}`;
}

/** Reads the descriptors' text form, in which each scope's name comes first. */
function describedRows(text: string) {
  const [rows, open]: [string[], Record<string, string>[]] = [[], []];
  for (const line of text.split("\n").map((own) => own.trim())) {
    const [, key, value] = /^(\w+): "?(.*?)"?$/.exec(line) ?? [];
    if (key) open.at(-1)[key] = value;
    else if (line.endsWith("{")) open.push({});
    else if (line === "}") {
      const { name, number, label = "", type = "" } = open.pop();
      const table = open.slice(1).map((scope) => scope.name);
      const row = `${table.join(".")}/${name}=${number} ${label.slice(6)} ${type.slice(5)}`;
      if (number && !table.at(-1).endsWith("Entry")) rows.push(row.toLowerCase());
    }
  }
  return rows;
}

test.skipIf(lacks(hasProgram("protoc")))("random messages have the numbers, labels and types that protoc gives", () => {
  const [dice, cwd] = [new Dice(1), scratch()];
  const text = `syntax = "proto2";\n${times(60, (n) => randomMessage(dice, `M${n}`, 2)).join("\n")}`;
  writeFileSync(join(cwd, "a.proto"), text);
  execFileSync("protoc", ["--descriptor_set_out=a.bin", "a.proto"], { cwd, stdio: "pipe" });
  const input = readFileSync(join(cwd, "a.bin"));
  const decode = ["--decode=google.protobuf.FileDescriptorSet", "google/protobuf/descriptor.proto"];
  const expected = describedRows(execFileSync("protoc", decode, { cwd, input, encoding: "utf8" }));

  const rows = readTables("a.proto", text).ledger.rows.filter(({ status }) => status === "active");
  const found = rows.map(({ table, catalogId, abiId, fields: { label = "", type = "" } }) => {
    const kind = /^(map<|M)/.test(type) ? "message" : type.split(" ")[0];
    return `${table}/${catalogId}=${abiId} ${label} ${kind}`.toLowerCase();
  });
  expect(found.length).toBeGreaterThan(1000);
  expect(found.sort()).toEqual(expected.sort());
});

test("a project's own option with a number is listed", () => {
  const text = 'syntax = "proto3"; message M { option (id) = 7; option (name) = "m"; int32 a = 1 [(tag) = 2]; }';
  const { rows, unguarded } = readTables("a.proto", text);
  expect([rows, unguarded()]).toEqual([
    ["M/a=1"],
    ["M (id): an option with a number", "M (tag): an option with a number"],
  ]);
});
