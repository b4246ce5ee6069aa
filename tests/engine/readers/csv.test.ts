import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { lacks } from "../../support/sandbox.js";
import { readTables } from "../../support/table-files.js";
import { hasProgram } from "../../support/tools.js";

const read = (text: string, keys = {}) => readTables("a.csv", text, keys);

test.each([
  "name,operands,id\nadd,2,10\nneg,1,11\n",
  '\ufeff"Op Code (hex)";"Mnemonic"\r\n"0xA";"add"\r\n0xB;neg',
  "sep=;\nOur opcodes, by ID;;\n;;\nID;Name;Note\n10;add;a, b, c\n;;\n\n11;neg;\n",
  '# Columns: id, name\nid, name, note\n# say, "this\n10, add, "two\n12,lines"\nid, name, note\n11.0, neg\n',
  "# nr\tsyscall\n10\tadd\n11\tneg\n",
  "Version,3\nid,name\n10,add\n11,neg\n",
  "id,code\nadd,10\nneg,11\n",
  "add,10\nneg,11\n",
])("the columns are told by their titles, however the file was saved: %j", (text) => {
  expect(read(text)).toMatchObject({ rows: ["ids/add=10", "ids/neg=11"], faults: [] });
});

test("a row's place is its record, and its ID's lies inside any quotes", () => {
  expect(read('name,id\r\n"a\r\nb", "7" \r\nc,8').places()).toEqual([
    ['"a\r\nb", "7" ', "7"],
    ["c,8", "8"],
  ]);
});

test("in a registry, what is not given out is listed, and a range with a name is held", () => {
  const { rows, unguarded } = read(
    "Value,Description,Reference\n0,Reserved,\n1,Echo,[RFC1]\n2,,\n#3,Old,\n5-9,Unassigned,\n10 - 19,Relay,\n,Pending,\n",
  );
  expect(rows).toEqual(["ids/Echo=1", "ids/Relay=(10-19)"]);
  expect(unguarded()).toEqual([
    "Reserved 0: not given out",
    "Unassigned 5-9: not given out",
    "2,,: has no name",
    "Old: in a comment",
    "Relay: cannot be evaluated, so it is held by its text",
    "Pending: has no ID",
  ]);
});

test("a heading that leaves a doubt is refused with the key to write, and the keys overrule", () => {
  const text = "id,opcode,name,short,was\n1,7,add,A,plus sum\n";
  expect(read(text).parsed.faults).toMatchObject([
    {
      line: 1,
      message: "each of the columns `id`, `opcode` could hold the IDs",
      help: expect.stringContaining('id = "id"'),
    },
  ]);
  const { rows, unguarded } = read(text, { id: "opcode", name: ["tiny", "Short"], aliases: "was" });
  expect(rows).toEqual(["ids/A=7 plus sum"]);
  expect(unguarded()).toEqual(["id: a column of numbers that are not read as IDs"]);
});

test.each([
  ["name,operands\nadd,2\n", /^1: the heading has no column whose title says that it holds the IDs/],
  ["1,2,add\n", /^1: the file has no heading/],
  ['id,name\n1,add\n2,"mul', /^3: .*truncated/],
  ['id,name\n1,"add\n2,"mul"\n', /^2: invalid CSV/],
  ["name,id\nadd,1\nmul,1,000\n", /^3: .*`mul` has more cells than the heading/],
  [`id,name\n${"1,a\n".repeat(500_001)}`, /limit of 1,000,000 values/],
])("what cannot be read names its cause: %#", (text, message) => {
  expect(read(text).faults).toEqual([expect.stringMatching(message)]);
});

const words = fc.array(fc.constantFrom("a", "é", " b", ",", ";", "\t.", '"', "\n.", "#", "|", "5"), { maxLength: 4 });
const tables = fc.record({
  separator: fc.constantFrom(",", ";", "\t"),
  quotesAll: fc.boolean(),
  lineEnd: fc.constantFrom("\n", "\r\n"),
  order: fc.shuffledSubarray([0, 1, 2, 3], { minLength: 4 }),
  rows: fc.array(fc.tuple(fc.nat(), words, words, fc.nat(3)), { minLength: 1 }),
});
const files = tables.map(({ separator, quotesAll, lineEnd, order, rows }) => {
  const quoted = (cell: string) =>
    quotesAll || /["\n]/.test(cell) || cell.includes(separator) ? `"${cell.replaceAll('"', '""')}"` : cell;
  const cells = rows.map(([id, name, note, size]) => [`${id}`, `x${name.join("")}`, `y${note.join("")}`, `${size}`]);
  const lines = [["id", "name", "note", "size"], ...cells].map((row) => order.map((n) => quoted(row[n])));
  return { separator, text: lines.map((line) => line.join(separator) + lineEnd).join("") };
});

const DICT_READER = `
import csv, io, json, sys
records = lambda file: csv.DictReader(io.StringIO(file["text"], newline=""), delimiter=file["separator"])
print(json.dumps([[f"ids/{row['name']}={row['id']}" for row in records(file)] for file in json.load(sys.stdin)]))`;

test.skipIf(lacks(hasProgram("python3")))("random files are read as Python's csv reads them", () => {
  const samples = fc.sample(files, { seed: 24, numRuns: 400 });
  const expected = execFileSync("python3", ["-X", "utf8", "-c", DICT_READER], { input: JSON.stringify(samples) });
  expect(samples.map(({ text }) => read(text).rows)).toEqual(JSON.parse(expected.toString()));
});

test("a damaged file gives rows or a fault", () => {
  const damage = fc.constantFrom("", '"', '""', ",", "\n", "\n#", "\t", "id");
  const property = fc.property(files, fc.nat(), fc.nat(20), damage, ({ text }, offset, length, inserted) => {
    const at = offset % text.length;
    const { rows, faults } = read(text.slice(0, at) + inserted + text.slice(at + length));
    expect(rows.length + faults.length).toBeGreaterThan(0);
  });
  fc.assert(property, { seed: 24, numRuns: 1000 });
});

test("tabs may line up cells that commas separate", () => {
  expect(readTables("a.csv", "code,\tsize,\tname\n4,\t32,\tip4\n6, 16, tcp\n").rows).toEqual([
    "ids/ip4=4",
    "ids/tcp=6",
  ]);
});
