import fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  compareLedgers,
  judgeLedger,
  type MergeLedgersOptions,
  mergeLedgers,
  parseLedger,
} from "../../../src/ledger.js";

type Table = NonNullable<MergeLedgersOptions["table"]>;
type Rows = [name: string, id: number][];

/** Merges a branch and main both ways round, which must give one result. */
function merge(table: Table, base: string, main: string, branch: string) {
  const one = mergeLedgers({ table, base, published: main, ours: branch, theirs: main });
  const other = mergeLedgers({ table, base, published: main, ours: main, theirs: branch });
  expect(other.text).toBe(one.text);
  return one.text ?? one.findings[0]?.message;
}

const lines = (rows: Rows, write: (name: string, id: number) => string, separator = "\n") =>
  rows.map(([name, id]) => write(name, id)).join(separator);
const highest = (rows: Rows) => Math.max(...rows.map(([, id]) => id));
const hex = (id: number) => `0x${id.toString(16).toUpperCase().padStart(4, "0")}`;

const SYNTAXES: Record<string, [Table, (rows: Rows) => string]> = {
  "a JSON map with a count": [
    { format: "json", rows: "ops.*", counters: ["Count"] },
    (rows) => `${JSON.stringify({ ops: { Count: highest(rows) + 1, ...Object.fromEntries(rows) } }, null, 2)}\n`,
  ],
  "JSON on one line": [
    { format: "json", rows: "[]", id: "id", name: "name" },
    (rows) => JSON.stringify(rows.map(([name, id]) => ({ id: hex(id), name }))),
  ],
  "positions in a JSON list": [
    { format: "json", rows: "[]" },
    (rows) =>
      JSON.stringify(
        rows.map(([name]) => name),
        null,
        1,
      ),
  ],
  "YAML with max_id": [
    { format: "yaml", rows: "etors[]", id: "value", name: "name", counters: ["max_id"] },
    (rows) =>
      `---\netors:\n${lines(rows, (name, id) => `# ${name}\n- name: ${name}\n  value: '${id}'`)}\nmax_id: '${highest(rows)}'\n`,
  ],
  "YAML with no last line end": [{ format: "yaml", rows: "*" }, (rows) => lines(rows, (name, id) => `${name}: ${id}`)],
  "TOML tables": [
    { format: "toml", rows: "op[]", id: "id", name: "name" },
    (rows) => `version = 1\n${lines(rows, (name, id) => `\n[[op]]\nid = ${hex(id)} # of ${name}\nname = "${name}"`)}\n`,
  ],
  "a pattern, with a BOM and CRLF": [
    { row: String.raw`(?<name>\w+) = (?<id>\d+)` },
    (rows) => `\ufeffreturn {\r\n${lines(rows, (name, id) => `\t${name} = ${id}`, ",\r\n")}\r\n}\r\n`,
  ],
  "an enum with implicit values": [
    { format: "enum", counters: ["Count"] },
    (rows) =>
      `enum Op {\n${lines(rows, (name) => `  /** ${name}\n   */\n  ${name}, // ${name}`)}\n\n  Count = ${rows.length}\n};\n`,
  ],
  "an enum on one line": [
    { format: "enum" },
    (rows) => `enum Op { ${lines(rows, (name, id) => `${name} = ${id}u`, ", ")} };\n`,
  ],
  "a struct": [{ format: "struct" }, (rows) => `struct Calls {\n${lines(rows, (name) => `  void* ${name};`)}\n};\n`],
};

const numbered = (names: string[]): Rows => names.map((name, id) => [name, id]);

test.each(Object.entries(SYNTAXES))(
  "%s comes out as if the branch had been written after main",
  (_, [table, write]) => {
    const names = fc.shuffledSubarray(["c", "d", "e", "f", "g"], { minLength: 1 });
    fc.assert(
      fc.property(names, names, (onMain, onBranch) => {
        const text = (...added: string[]) => write(numbered(["a", "b", ...new Set(added)]));
        expect(merge(table, text(), text(...onMain), text(...onBranch))?.trimEnd()).toBe(
          text(...onMain, ...onBranch).trimEnd(),
        );
      }),
      { seed: 1, numRuns: 25 },
    );
  },
);

describe("rows of a pattern", () => {
  const table = { row: String.raw`(?<name>\w+)=(?<id>\d+)` };
  const file = (words: string) => `{\n${words.split(" ").join("\n")}\n}\n`;
  const merged = (base: string, main: string, branch: string, keys: Table = {}) =>
    merge({ ...table, ...keys }, file(base), file(main), file(branch));

  test.each<[string, string, string, string, string, Table?]>([
    ["a draft stays where it was written", "a=0 b=1", "a=0 b=1 c=2", "a=0 x=2 b=1", "a=0 x=3 b=1 c=2"],
    ["old duplicates stay", "a=0 a=1 b=2 b=2", "a=0 a=1 b=2 b=2 c=3", "a=0 a=1 b=2 b=2 x=3", "a=0 a=1 b=2 b=2 c=3 x=4"],
    ["a free ID is kept", "a=0 b=5", "a=0 b=5 c=6", "a=0 x=3 b=5 y=9", "a=0 x=3 b=5 c=6 y=9"],
    ["unless IDs must ascend", "a=0 b=5", "a=0 b=5 c=6", "a=0 x=3 b=5", "a=0 x=7 b=5 c=6", { allocate: "next" }],
    [
      "a sparse ID stays in its range",
      "a=10 z=90",
      "a=10 b=11 z=90",
      "a=10 x=11 y=12 z=90",
      "a=10 b=11 x=13 y=12 z=90",
      { allocate: "any" },
    ],
    ["a flag moves to the next bit", "a=1 b=2 c=4", "a=1 b=2 c=4 d=8", "a=1 b=2 c=4 x=8", "a=1 b=2 c=4 d=8 x=16"],
    ["a branch's rename is no draft", "a=0 b=1", "a=0 b=1 c=2", "a=0 z=1 x=2", "a=0 z=1 c=2 x=3"],
    ["main's rename and renumbering stand", "a=0 b=1", "z=0 b=2", "a=0 b=1 x=2", "z=0 b=2 x=3"],
    ["a removed ID stays taken", "a=0 b=1 c=2", "a=0", "a=0 b=1 c=2 x=3 y=1", "a=0 x=4 y=3"],
    [
      "a branch may remove where the policy allows",
      "a=0 b=1",
      "a=0 b=1 c=2",
      "a=0 x=2",
      "a=0 c=2 x=3",
      { removal: true },
    ],
    ["aliases move together", "a=0", "a=0 b=1", "a=0 x=1 y=1", "a=0 b=1 x=2 y=2", { shared_ids: true }],
    [
      "a placeholder may be taken",
      "a=0 R1=1 b=2",
      "a=0 R1=1 b=2 c=3",
      "a=0 x=1 b=2 y=3",
      "a=0 x=1 b=2 c=3 y=4",
      { placeholder: ["R*"] },
    ],
    ["but only once", "a=0 R1=1 b=2", "a=0 c=1 b=2", "a=0 x=1 b=2", "a=0 c=1 x=3 b=2", { placeholder: ["R*"] }],
    [
      "a counter that stood still is left",
      "a=0 V1=1 N=1",
      "a=0 b=1 V1=1 N=2",
      "a=0 x=1 V1=1 N=2",
      "a=0 b=1 x=2 V1=1 N=3",
      { counters: ["V*", "N"] },
    ],
    ["a draft follows main's indent", "a=0", "\ta=0 \tb=1", "a=0 x=1", "\ta=0 \tb=1 \tx=2"],
  ])("%s", (_, base, main, branch, expected, keys) => {
    expect(merged(base, main, branch, keys)).toBe(file(expected));
  });

  test.each([
    ["a=0", "ID 1 (b) is published, and one side removed it"],
    ["a=0 x=1 b=2", "ID 1 (b) is published, and one side renumbered it to 2"],
  ])("a branch that has %s is a conflict", (branch, reason) => {
    expect(merged("a=0 b=1", "a=0 b=1 c=2", branch)).toBe(reason);
  });

  test("the rest of the file merges by lines, and takes the line ends that one side changed to", () => {
    const text = (top: string, words: string, end: string) => `${top}\n\nreturn ${file(words)}\n${end}\n`;
    const [base, main] = [text("one", "a=0", "two"), text("ONE", "a=0 b=1", "two")];
    const crlf = (lf: string) => lf.replaceAll("\n", "\r\n");
    expect(merge(table, base, crlf(main), text("one", "a=0 x=1", "TWO"))).toBe(crlf(text("ONE", "a=0 b=1 x=2", "TWO")));
    expect(merge(table, base, main, text("1", "a=0 x=1", "two"))).toBe(
      "the two sides changed the text at `ONE` in different ways",
    );
  });

  test("with no published version, nobody can tell whose ID may move", () => {
    const { findings } = mergeLedgers({ table, base: file("a=0"), ours: file("a=0 b=1"), theirs: file("a=0 x=1") });
    expect(findings).toMatchObject([
      { rule: "merge/conflict", table: "ids", abi_id: "1", message: expect.stringMatching(/no published ledger/) },
    ]);
  });
});

test("both sides' edits of one row are merged, unless they meet", () => {
  const table = { format: "yaml", rows: "[]", id: "id", name: "name" } as const;
  const text = (first: string, second: string) => `- name: a\n  id: 0\n  x: ${first}\n  y: 0\n  z: ${second}\n`;
  expect(merge(table, text("0", "0"), text("1", "0"), text("0", "2"))).toBe(text("1", "2"));
  expect(merge(table, text("0", "0"), text("1", "0"), text("2", "0"))).toMatch(/\(a\) was changed on both sides/);
});

test("a position that main's new row would lose is a conflict", () => {
  const reason = merge({ format: "json", rows: "[]" }, '["a", "b"]', '["a", "b", "c"]', '["a", "x", "b"]');
  expect(reason).toMatch(/\(b\) is published, and one side renumbered it/);
});

test("an implicit value that would land on another row's is a conflict", () => {
  const text = (more: string) => `enum E {\n  a,\n${more}  z = 2,\n};\n`;
  expect(merge({ format: "enum" }, text(""), text("  b,\n"), text("  x,\n"))).toMatch(
    /\(x\) takes its ID from its place/,
  );
});

test("rows keep the conditions around them", () => {
  const text = (...rows: string[]) =>
    `enum E {\n  a = 0,\n${rows.map((row) => `#if ${row[0]}\n  ${row},\n#endif\n`).join("")}};\n`;
  expect(merge({ format: "enum" }, text(), text("b = 1"), text("x = 1"))).toBe(text("b = 1", "x = 2"));
});

describe("a table's keys as an option", () => {
  const options = { path: "ids.json", table: { rows: "*.*" } };
  const [before, after] = ['{"A": {"x": 0}, "B": {"y": 0, "y": 1}}', '{"A": {"x": 1}, "B": {"y": 0, "y": 1}}'];

  test("tables are compared one by one", () => {
    expect(compareLedgers(parseLedger(before, options), parseLedger(after, options))).toMatchObject({
      added: [],
      removed: [],
      changed: [{ before: { table: "A", abiId: "0" }, after: { table: "A", abiId: "1" } }],
      renumbered: [{ after: { catalogId: "x" } }],
    });
  });

  test("the rules for tables judge it, and a published duplicate is not held against it", () => {
    expect(judgeLedger(after, { ...options, published: before }).findings).toMatchObject([
      { rule: "ledger/renumbered", path: "ids.json", table: "A", abi_id: "0", catalog_id: "x" },
    ]);
    expect(judgeLedger(after, options).findings).toMatchObject([{ rule: "ledger/duplicate" }]);
  });

  test("a wrong key is named", () => {
    expect(() => parseLedger(before, { table: { format: "json", rows: "A" } })).toThrow(/does not end at rows/);
  });
});
