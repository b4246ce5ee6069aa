import fc from "fast-check";
import { parse, TomlError } from "smol-toml";
import { expect, test } from "vitest";
import { InvalidInput } from "../../../src/core/errors.js";
import { DataNode, describeNode } from "../../../src/engine/readers/data/node.js";
import { tomlTree } from "../../../src/engine/readers/data/toml.js";
import { respell } from "../../../src/engine/readers/numbers.js";
import { readTables } from "../../support/table-files.js";

const LIST = { rows: "ops[]", id: "id", name: "name" };

test.each([
  ["a.json", '{"ops": {"add": 1, "mul": "0x10", "far": 18446744073709551615}}'],
  ["a.yaml", "ops:\n  add: 1\n  mul: 0x10\n  far: 18446744073709551615\n"],
  ["a.toml", '[ops]\nadd = 1\nmul = 0x10\nfar = "18446744073709551615"\n'],
])("%s: a map from names to IDs, in hex and above 2^53", (path, text) => {
  expect(readTables(path, text, { rows: "ops.*" }).rows).toEqual([
    "ops/add=1",
    "ops/mul=16",
    "ops/far=18446744073709551615",
  ]);
});

test("an ID may be a position, or a key", () => {
  const list = readTables("a.yaml", "- add\n- ~\n- mul\n", { rows: "[]" });
  expect(list.rows).toEqual(["ids/add=0", "ids/mul=2"]);
  expect(list.places()).toEqual([
    ["- add", "position"],
    ["- mul", "position"],
  ]);
  const keyed = readTables("a.json", '{"7": "add", "2": "mul"}', { rows: "*", id: "*" });
  expect(keyed.rows).toEqual(["ids/add=7", "ids/mul=2"]);
  expect(keyed.places()[1]).toEqual(['"2": "mul"', "2"]);
});

test("tables of several shapes are named by their keys, a field or their document", () => {
  const json = JSON.stringify({
    ops: [{ opname: "Nop", opcode: 0, aliases: ["Skip"] }],
    kinds: [{ kind: "Scope", values: [{ name: "Device", value: 1 }] }, { kind: "Literal" }],
  });
  const keys = { rows: ["ops[]", "kinds[kind].values[]"], id: ["opcode", "value"], name: ["opname", "name"] };
  expect(readTables("a.json", json, { ...keys, aliases: "aliases" }).rows).toEqual([
    "ops/Nop=0 Skip",
    "Scope/Device=1",
  ]);
  expect(readTables("a.json", json, { ...keys, tables: ["Sc*"] }).rows).toEqual(["Scope/Device=1"]);
  const yaml = "type: header\n---\nname: a\nrows: {x: 1}\n---\nname: b\nrows: {x: 2}\n";
  expect(readTables("a.yml", yaml, { rows: "[name].rows.*" }).rows).toEqual(["a/x=1", "b/x=2"]);
});

test("pinned fields do not depend on the order of keys, and a field can mark a row", () => {
  const keys = { ...LIST, pinned: ["args[].kind", "form"], provisional: ["draft = true"], placeholder: ["ops/free*"] };
  const read = (form) =>
    readTables(
      "a.json",
      JSON.stringify({
        ops: [
          { id: 1, name: "add", args: [{ kind: "a" }, { kind: "b" }], form, draft: true },
          { id: 2, name: "free2" },
        ],
      }),
      keys,
    ).ledger.rows;
  expect(read({ y: 1, x: [2] })).toEqual(read({ x: [2], y: 1 }));
  expect(read(3).map(({ fields, status }) => [fields, status])).toEqual([
    [{ "args[].kind": "a, b", form: "3" }, "provisional"],
    [{}, "placeholder"],
  ]);
});

test.each([
  ["a.json", '{"ops": {\n"add": 1,\n"add": 2}}'],
  ["a.json", '{"note": "\\u003a", "ops": {\n"add": 1,\n"\\u0061dd": 2}}'],
  ["a.json", '{"ops": {\n"add": 1},\n"ops": {"add": 2}}'],
  ["a.yaml", "ops:\n  add: 1\n  add: 2\n"],
])("%s: a repeated key hides no row", (path, text) => {
  const { rows, ledger } = readTables(path, text, { rows: "ops.*" });
  expect(rows).toEqual(["ops/add=1", "ops/add=2"]);
  expect([ledger.lineOf(0), ledger.lineOf(1)]).toEqual([2, 3]);
});

test("in TOML a repeated key is a fault of syntax", () => {
  expect(readTables("a.toml", "[ops]\nadd = 1\nadd = 2\n", { rows: "ops.*" }).faults).toEqual([
    expect.stringMatching(/^3: invalid TOML/),
  ]);
});

test("each item that is no row is a fault, and the others are still read", () => {
  const items = [
    '{"id": 1, "name": "add"}',
    '{"name": "sub"}',
    '{"id": 2.5, "name": "mul"}',
    '{"id": 3, "id": 4, "name": "div"}',
    "null",
  ];
  const { rows, faults, parsed } = readTables("a.json", `{"ops": [\n${items.join(",\n")}]}`, LIST);
  expect(rows).toEqual(["ops/add=1"]);
  expect(faults).toEqual([
    "3: in the table ops, `sub` has no `id`",
    "4: in the table ops, `mul` has the ID `2.5`, which is not a whole number",
    "5: in the table ops, `div` gives its ID more than once",
    "6: in the table ops, `null` has no `name`",
  ]);
  expect(parsed.partial.unread).toContain("sub");
  expect(parsed.faults[0].facts).toEqual(["unread", "ops", "sub"]);
  expect(readTables("a.json", '{"ops": {"id": 1}}', LIST).faults).toEqual(["1: in the table ops, `ops` is not a list"]);
  expect(readTables("a.json", '{"other": []}', LIST).faults).toEqual(["1: the file has no rows"]);
});

test("YAML's anchors and merge keys are followed, within a limit", () => {
  const text = "base: &base {id: 9, kind: x}\nops:\n- {<<: *base, name: add}\n- {<<: *base, id: 2, name: no}\n";
  expect(readTables("a.yaml", text, LIST).rows).toEqual(["ops/add=9", "ops/no=2"]);
  expect(readTables("a.yaml", "ops: &a [*a]", LIST).faults).toEqual(["1: the alias *a names no anchor before it"]);
  const levels = Array.from({ length: 9 }, (_, n) => `a${n + 1}: &a${n + 1} [${`*a${n},`.repeat(9)}]`);
  expect(readTables("a.yaml", ["a0: &a0 x", ...levels].join("\n"), LIST).faults[0]).toMatch(
    /limit of 1,000,000 values/,
  );
});

test.each(["a.json", "a.yaml", "a.toml"])("%s: deep nesting is refused", (path) => {
  const deep = "[".repeat(20_000) + "]".repeat(20_000);
  expect(readTables(path, path === "a.toml" ? `ops = ${deep}` : deep, LIST).faults).toEqual([
    expect.stringMatching(/nests deeper/),
  ]);
});

test("a new ID is spelled as the old one was", () => {
  const spelled = ["7", "0x00fe", "0XAu", "007", "0b01", "1 << 3"].map((written) => respell(written, 27n));
  expect(spelled).toEqual(["27", "0x001b", "0X1Bu", "027", "0b11011", "27"]);
});

test.each(["a.json", "a.yaml"])("%s: null is no name, ID or alias, and the text `null` is", (path) => {
  const items = [
    '{"id": 1, "name": null}',
    '{"id": null, "name": "sub"}',
    '{"id": 3, "name": "null", "also": null}',
    '{"id": 4, "name": "mul", "also": [null, "", "times"]}',
  ];
  const { rows, faults } = readTables(path, `{"ops": [\n${items.join(",\n")}]}`, { ...LIST, aliases: "also" });
  expect(rows).toEqual(["ops/null=3", "ops/mul=4 times"]);
  expect(faults).toEqual([expect.stringMatching(/^2: .* has no `name`$/), "3: in the table ops, `sub` has no `id`"]);
  expect(readTables(path, '["add", null, null, "null"]', { rows: "[]" }).rows).toEqual(["ids/add=0", "ids/null=3"]);
  expect(readTables(path, '{"1": "add", "2": null}', { rows: "*", id: "*" }).faults).toEqual([
    expect.stringMatching(/`2` has no name$/),
  ]);
});

test("in YAML an empty item leaves its position unused, and NULL is a name", () => {
  expect(readTables("a.yaml", "- NULL\n-\n- null\n- mul\n", { rows: "[]" }).rows).toEqual(["ids/NULL=0", "ids/mul=3"]);
});

test("in YAML only a plain << merges, and an alias means the latest anchor before it", () => {
  const operators = readTables("a.yaml", '"+": 1\n"<<": 3\n', { rows: "*" });
  expect(operators.rows).toEqual(["ids/+=1", "ids/<<=3"]);
  const text = "a: &n 1\nb: &row {id: *n, name: add, x: &m 5}\nc: [&n 2, &m 6]\nops: [*row, {id: *m, name: mul}]\n";
  expect(readTables("a.yaml", text, LIST).rows).toEqual(["ops/add=1", "ops/mul=6"]);
  const chain = Array.from({ length: 40 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}]`);
  expect(readTables("a.yaml", ["a0: &a0 x", ...chain].join("\n"), LIST).faults[0]).toMatch(/nests deeper/);
});

test("TOML's inline tables, dotted keys and strings are read, each in its place", () => {
  const first = '{ id = 0x1_0, "name" = "a\\u0064d", at.day = 2020-01-02 03:04:05, x = [[], {}] }';
  const second = "{name='''\nmul''','id'='7'}";
  const text = `ops = [\n  ${first}, # ], {\n  ${second},\n]\n`;
  const { rows, places, ledger } = readTables("a.toml", text, { ...LIST, pinned: ["at.day"] });
  expect(rows).toEqual(["ops/add=16", "ops/mul=7"]);
  expect(places()).toEqual([
    [first, "0x1_0"],
    [second, "7"],
  ]);
  expect(ledger.rows[0].fields).toEqual({ "at.day": "2020-01-02 03:04:05" });
  expect(readTables("a.toml", 'ops."1" = "add"\nops.2 = "mul"\n', { rows: "ops.*", id: "*" }).places()).toEqual([
    ['ops."1" = "add"', "1"],
    ['ops.2 = "mul"', "2"],
  ]);
});

test.each(["a.json", "a.yaml", "a.toml"])("%s: too many values are refused before they are parsed", (path) => {
  const list = `[${"1,".repeat(1_000_001)}`;
  expect(readTables(path, path === "a.toml" ? `ops = ${list}` : list, LIST).faults).toEqual([
    expect.stringMatching(/limit of 1,000,000 values/),
  ]);
});

test("random TOML, whole or damaged, has the values that smol-toml gives, or is refused", () => {
  const scalars = ["1", "0xfF", "0b1_0", "true", '"a,]#"', "'}='", '"\\"\\\\"', '"""\n"x" """', "'''a''''", '""'];
  const keys = fc.uniqueArray(fc.constantFrom("a", '"b.c"', "d . e", "d.'f='", "7"), { maxLength: 3 });
  const pairs = (value, joint) =>
    fc
      .tuple(keys, fc.infiniteStream(value))
      .map(([own, values]) => own.map((key) => `${key} = ${values.next().value}`).join(joint));
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(...scalars),
      fc.array(tie("value"), { maxLength: 3 }).map((items) => `[ # [\n${items.join(" ,\n")}]`),
      pairs(tie("value"), ", ").map((members) => `{${members}}`),
    ),
  }));
  const section = fc.tuple(fc.constantFrom("[[x]]", "[x.y]", "[[x.z]]", "[w]"), pairs(value, " # a\n"));
  const property = fc.property(fc.array(section, { maxLength: 4 }), fc.nat(), fc.nat(2), (sections, offset, cut) => {
    const whole = sections.flat().join("\n");
    const text = whole.slice(0, offset % 99) + whole.slice((offset % 99) + cut);
    const outcome = (read) => {
      try {
        return describeNode(read());
      } catch (error) {
        return error instanceof TomlError || error instanceof InvalidInput ? "refused" : error;
      }
    };
    expect(outcome(() => tomlTree(text, "a.toml")[0])).toBe(outcome(() => nodeOf(parse(text))));
  });
  fc.assert(property, { seed: 24, numRuns: 1000 });
});

function nodeOf(value: unknown, key?: string): DataNode {
  const kind = typeof value !== "object" || value === null ? "scalar" : Array.isArray(value) ? "list" : "map";
  const nodes = kind === "scalar" ? [] : Object.entries(value as object).map(([own, inner]) => nodeOf(inner, own));
  return Object.assign(new DataNode(kind, { start: 0, end: 0 }, kind === "scalar" ? String(value) : "", nodes), {
    key,
  });
}

test("each field with numbers that the policy's paths miss is listed", () => {
  const ops = [1, 2].map((id) => ({ name: `n${id}`, id, code: id, arity: 2 }));
  const others = { errors: [{ code: 7 }], flags: [{ value: "1 << 4" }], names: { 3: "c" }, title: "Release 2" };
  const { unguarded } = readTables("a.json", JSON.stringify({ id: 254, ops, ...others }), {
    ...LIST,
    pinned: ["code"],
  });
  expect(unguarded().map((line) => line.split(":")[0])).toEqual(["id", "errors[].code", "flags[].value", "names.*"]);
});
