import { expect, test } from "vitest";
import { readTables } from "../../support/table-files.js";

const LUA = { row: String.raw`\["(?<name>[^"]+)"\] = (?<id>\d+)` };
const lua = (...lines: string[]) =>
  readTables("a.lua", ["local x = 1", "return {", ...lines, "}", "print(x)"].join("\n"), LUA);

test("a row in a comment is no row, and code around the table is no fault", () => {
  const read = lua('["a"] = 1, ["b--"] = 2, -- ["c"] = 3', '--[[ ["d"] = 4,', '["e"] = 5 ]]', '["a"] = 6');
  expect(read).toMatchObject({ rows: ["ids/a=1", "ids/b--=2", "ids/a=6"], faults: [] });
});

test("what does not fit is a fault: first, last, or after a match", () => {
  expect(lua("['z'] = 0,", '["a"] = 1,', '["b"] = 2 x2,', "", '["c"] = two').faults).toEqual(
    ["3: in the table ids, `['z'] = 0`", "5: in the table ids, `x2`", '7: in the table ids, `["c"] = two`'].map(
      (start) => `${start} does not fit the policy's \`row\``,
    ),
  );
});

test("with no brackets, a table takes in the lines that touch it", () => {
  const text = "int f();\n\n#define A 1\n#define B 2\n#define C (B + 1)\n#endif\n\nint g();\n";
  const row = String.raw`#define (?<name>\w+) (?<id>\d+)`;
  expect(readTables("a.h", text, { row }).faults).toEqual([expect.stringMatching(/^5: .*#define C/)]);
  expect(readTables("a.h", text, { row, ignore: ["#define C *"] })).toMatchObject({
    rows: ["ids/A=1", "ids/B=2"],
    faults: [],
  });
});

test("a pattern may name tables and fields, span lines, and leave IDs to positions", () => {
  const row = String.raw`\[(?<table>\w+)\]|op (?<name>\w+)\n  (?<type>\w+)`;
  const { rows, ledger } = readTables("a.txt", "[x]\nop a\n  int\nop b\n  int\n[y]\nop c\n  float\n", {
    row,
    pinned: ["type"],
  });
  expect(rows).toEqual(["x/a=0", "x/b=1", "y/c=0"]);
  expect(ledger.rows[2].fields).toEqual({ type: "float" });
});

test("a pattern that would never end in JavaScript does end", () => {
  expect(
    readTables("a.txt", `${"a".repeat(5000)}\n\nb=1`, { row: String.raw`(?<name>(a+)+b|b)=(?<id>\d+)` }).rows,
  ).toEqual(["ids/b=1"]);
});

const CALL = String.raw`^\w+\((?<name>\w+), (?<id>\d+).*`;

test.each([
  ["3 + 0x100", "(3+0x100)"],
  ["1 << 3", "(1<<3)"],
  ["3 /* base */ | F(1, 2)", "(3|F(1,2))"],
  ["1.5", "(1.5)"],
  ["1e3", "(1e3)"],
  ["010", "(010)"],
  ["0x10", "16"],
  ["3u", "3"],
  ["3 /* a - b */", "3"],
])("a pattern takes the whole of %s, or none of it", (value, id) => {
  const { rows, places } = readTables("a.txt", `OP(Mul, ${value}, 1 + 1) // 2 * 2\n`, { row: CALL });
  expect(rows).toEqual([`ids/Mul=${id}`]);
  expect(places()[0][1]).toBe(id === "3" ? value.split(" ")[0] : value);
});

test.each([
  [String.raw`(?<name>\w+) = (?<id>\d+)`, "a = 1 << 3,", "(1<<3)"],
  [String.raw`(?<name>\w+) = .*(?<id>\d+).*`, "a = BASE + 3", "(BASE+3)"],
  [String.raw`(?<name>\w+) = .*(?<id>\d+)`, "a = -13", "-13"],
  [String.raw`#define (?<name>\w+) \(?(?<id>\d+)\)?`, "#define a (1 << 3)", "((1<<3))"],
  [String.raw`#define (?<name>\w+) \(?(?<id>\d+)\)?`, "#define a (1) + 2", "((1)+2)"],
  [String.raw`(?<name>\w+) = BASE \+ (?<id>\d+)`, "a = BASE + 3", "3"],
  [String.raw`\| (?<name>\w+) \| (?<id>\d+).*`, "| a | 3 | note |", "3"],
  [String.raw`\| (?<id>\d+) \| (?<name>\w+).*`, "| 3 | a |", "3"],
  [String.raw`(?<name>\w+) (?<id>\d+).*`, "a 010 - adds two numbers", "10"],
])("%s on `%s` gives %s", (row, text, id) => {
  expect(readTables("a.txt", text, { row })).toMatchObject({ rows: [`ids/a=${id}`], faults: [] });
});

test("a file of too many lines is refused", () => {
  expect(readTables("a.txt", "OP(a, 1)\n".repeat(200_001), { row: CALL }).faults).toEqual([
    expect.stringMatching(/limit of 200,000 lines/),
  ]);
});
