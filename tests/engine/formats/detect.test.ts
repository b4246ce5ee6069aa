import { expect, test } from "vitest";
import { detectTables } from "../../../src/engine/formats/tables/detect.js";
import { readTables, SAMPLES } from "../../support/table-files.js";

function detect(path: string, text: string, ...wanted: string[]) {
  const { path: _path, ...keys } = detectTables(Buffer.from(text), path, wanted);
  return { keys, ...readTables(path, text, keys) };
}

function refusal(path: string, text: string, ...wanted: string[]) {
  try {
    return detectTables(Buffer.from(text), path, wanted);
  } catch (error) {
    return error.fault;
  }
}

test.each(SAMPLES.filter(([, , keys]) => "rows" in keys))(
  "%s: the rows and the counter beside them are found",
  (path, text) => {
    const { rows, faults, unguarded } = detect(path, text);
    expect([rows.map((row) => row.split("/")[1]), faults]).toEqual([["add=1", "mul=16"], []]);
    expect(unguarded()).toEqual(["max_id: a counter"]);
  },
);

test.each([
  ["a.json", '{"add": 1, "mul": 2}', ["ids/add=1", "ids/mul=2"]],
  ["a.json", '{"version": {"major": 1, "minor": 2}, "ops": {"add": 1}}', ["ops/add=1"]],
  [
    "a.json",
    '{"ops": {"add": 1, "mul": 2}, "types": {"int": 1, "ptr": 2}}',
    ["ops/add=1", "ops/mul=2", "types/int=1", "types/ptr=2"],
  ],
  ["a.json", '{"ops": {"1": "add", "2": "mul"}}', ["ops/add=1", "ops/mul=2"]],
  ["a.json", '[{"id": 1, "displayName": "The Net", "network": "net"}]', ["ids/net=1"]],
  ["a.json", '{"ops": ["add", "mul"]}', ["ops/add=0", "ops/mul=1"]],
  [
    "a.json",
    '[{"name": "add", "size": 4, "opcode": 7}, {"name": "mul", "size": 8, "opcode": 9}]',
    ["ids/add=7", "ids/mul=9"],
  ],
  ["a.toml", "[ops.add]\nid = 1\nargs = 2\n[ops.mul]\nid = 2\nargs = 3\n", ["ops/add=1", "ops/mul=2"]],
  ["a.toml", "[ops]\nadd = 1\nmul = 2\n[meta]\nowner = 'x'\n", ["ops/add=1", "ops/mul=2"]],
  [
    "a.yml",
    "name: a\nrows: [{name: x, value: '1'}]\n---\nname: b\nrows: [{name: y, value: '1'}]\n",
    ["a/x=1", "b/y=1"],
  ],
  ["a.h", "#pragma once\n\n#define OP_ADD 1\n#define OP_MUL 0x2\n", ["OP_*/OP_ADD=1", "OP_*/OP_MUL=2"]],
  ["a.h", "struct T { size_t size; fn a; };", ["T/size=0", "T/a=1"]],
  ["a.md", "# Ops\n\n| ID | Name |\n|---|---|\n| 1 | `add` |\n| 2 | `mul` |\n", ["ids/add=1", "ids/mul=2"]],
])("%s: %j", (path, text, rows) => {
  expect(detect(path, text)).toMatchObject({ rows, faults: [] });
});

test("a language needs no keys, and a file's content never chooses its reader", () => {
  expect(detect("api.h.in", "enum Op { A, B };")).toMatchObject({ keys: {}, rows: ["Op/A=0", "Op/B=1"] });
  expect(refusal("ops.txt", "enum Op { A, B };")).toMatchObject({ message: "found no table of IDs in the file" });
});

test("a fault in the file is not taken for a habit", () => {
  expect(detect("a.json", '{"a": 1, "b": 2, "c": 2, "d": "?"}')).toMatchObject({
    keys: { format: "json", rows: "*" },
    faults: [expect.any(String)],
  });
});

test.each([
  ["- {name: GPU, value: 1}\n- {name: CPU}\n- {name: FPGA}\n- {name: EXT, value: 0x10001}", "EXT", "0x10001"],
  ["- {name: NOP, value: '00'}\n- {name: A, value: '0A'}\n- {name: B, value: '1F'}", "B", "1F"],
  ["- {name: '1_1', value: 'MAKE(1, 1)'}\n- {name: '1_2', value: 'MAKE(1, 2)'}", "1_2", "MAKE(1, 2)"],
])("values that cannot be the IDs of all rows are pinned: %j", (text, catalogId, value) => {
  expect(detect("a.yml", text).ledger.rows.at(-1)).toMatchObject({ catalogId, fields: { value } });
});

test("a list of names is a table if it is asked for", () => {
  expect(detect("a.json", '{"ops": ["a"], "tags": ["b"]}', "ops").rows).toEqual(["ops/a=0"]);
});

test("where it cannot tell, it names the candidates and shows a policy", () => {
  const { excerpt } = refusal("a.json", '{"ops": [{"name": "a", "x": 1, "y": 5}, {"name": "b", "x": 2, "y": 6}]}');
  expect(excerpt.slice(0, 2)).toEqual([
    "candidate: ops[], with `x` as IDs (2 rows)",
    "candidate: ops[], with `y` as IDs (2 rows)",
  ]);
  expect(excerpt).toEqual(expect.arrayContaining(["[[ledger]]", 'rows = "ops[]"']));
  expect(refusal("a.txt", "Some words.\n")).toMatchObject({ message: "found no table of IDs in the file" });
});
