import { expect, test } from "vitest";
import { readTables } from "../../../support/table-files.js";

const enums = (text: string, keys = {}) => readTables("a.h", text, { format: "enum", ...keys });
const structs = (text: string, keys = {}) => readTables("a.h", text, { format: "struct", ...keys });

test("implicit values count on through comments and attributes", () => {
  const { rows, places, faults } = enums(`const char *s = "enum No { X }"; // enum No { Y }
    enum class [[nodiscard]] Op : unsigned char {
      A, /* B, */ C [[deprecated("a, b")]] = 0x10u, D __attribute__((unused)), E API_DEPRECATED(3), // F,
    };`);
  expect([rows, faults]).toEqual([["Op/A=0", "Op/C=16", "Op/D=17", "Op/E=18"], []]);
  expect(places().slice(0, 2)).toEqual([
    ["A", "follows"],
    ['C [[deprecated("a, b")]] = 0x10u', "0x10u"],
  ]);
});

test.each([
  ["1 + 2 * 3 << 1 | 1", "15"],
  ["010 + 0b11 + 1'000", "1011"],
  ["~0u", "4294967295"],
  ["(uint8_t)-1", "255"],
  ["static_cast<unsigned>(-2)", "4294967294"],
  ["0xFFFFFFFFFFFFFFFFull", "18446744073709551615"],
  ["'a' > 1 ? -7 / 2 : 0", "-3"],
  ["BASE + BIT(BIT(1)) + kStep + ns::Other::X + (BASE) - 1", "211"],
])("the value %s is %s", (value, id) => {
  const before =
    "#define BASE 100\n#define BIT(n) (1 << (n))\nconstexpr int kStep = 3;\nnamespace ns { enum class Other { X = 5 }; }";
  expect(enums(`${before}\nenum E { A = ${value} };`, { tables: ["E"] }).rows).toEqual([`E/A=${id}`]);
});

test("an enumerator that only names another is its alias, and a sentinel is neither", () => {
  const text = "enum E { First = 1, A = First, B, OldB = B, OlderB = (E::OldB), C, Last = C, D = C + 1 };";
  expect(enums(text, { ignore: ["First", "Last"] }).rows).toEqual(["E/A=1", "E/B=2 OldB OlderB", "E/C=3", "E/D=4"]);
});

test("the file's own macros are expanded, lists of rows too", () => {
  expect(enums("#define OPS(X) X(Add) X(Mul)\n#define ROW(n) Op##n,\nenum E { OPS(ROW) End };").rows).toEqual([
    "E/OpAdd=0",
    "E/OpMul=1",
    "E/End=2",
  ]);
  const doubling = Array.from({ length: 28 }, (_, n) => `#define M${n + 1} M${n} M${n}\n`).join("");
  expect(enums(`${doubling}enum E { M28 };`).faults[0]).toMatch(/macros expand past the limit/);
});

test("every branch of an #if is read, but for #if 0", () => {
  const text =
    "enum E {\n A,\n#if 0\n Gone, it's\n#endif\n#ifdef X\n B,\n#else\n B,\n#endif\n C,\n#ifdef Y\n D = 9,\n#endif\n F = 10 };";
  expect(enums(text)).toMatchObject({ rows: ["E/A=0", "E/B=1", "E/C=2", "E/D=9", "E/F=10"], faults: [] });
});

test.each([
  ["#ifdef X\n B,\n#endif\n C, D", "6: in the table E, `C` comes after `#ifdef X`, so its ID cannot be known"],
  ['#include "ops.def"\n C, D', '3: in the table E, `#include "ops.def"` brings in rows from another file'],
  ["ROW(B), C, D", "3: in the table E, `ROW(B)` is not an enumerator"],
  ["B C, D", "3: in the table E, `B C` is not an enumerator"],
  ["B = ELSEWHERE + 1, C, D", "3: in the table E, `B` has the value `ELSEWHERE+1`, which this file does not settle"],
  ["B = 1 / 0, D", "3: in the table E, `B` has the value `1/0`, which this file does not settle"],
])("what cannot be known is one fault: %s", (middle, fault) => {
  const { faults, rows, parsed } = enums(`enum E {\n A,\n${middle},\n Z = 50 };`);
  expect(faults).toEqual([fault]);
  expect([rows[0], rows.at(-1)]).toEqual(["E/A=0", "E/Z=50"]);
  expect(parsed.partial.unread).toContain("D");
});

test("ignoring an include does not settle the IDs after it", () => {
  expect(enums('enum E { A,\n#include "x"\n B };', { ignore: ["#include*"] }).faults[0]).toMatch(/`B` comes after/);
});

test("a table has its shortest name, and the outermost keeps it", () => {
  const text = `namespace a { namespace beta { enum class Op { X }; } enum class Op { Y }; }
    typedef enum tag_s { T } name_t; enum { Bare }; enum Op f(enum Op x) { return x; } enum Later : int;`;
  expect(enums(text).rows).toEqual(["beta::Op/X=0", "Op/Y=0", "name_t/T=0", "{Bare}/Bare=0"]);
  expect(enums(text, { tables: ["a::Op", "tag_s"] }).rows).toEqual(["tag_s/T=0", "a::Op/Y=0"].reverse());
});

test("a struct's data members have their positions", () => {
  const { ledger, faults } = structs(
    `struct API_EXPORT Table : Base {
      size_t size;
     public:
      Table() : size{0} {}
      int get() const { return 1; }
      static int shared; using Self = Table; enum Kind { K }; struct Inner;
      int a, *b;
      void (CALL *launch)(int, char);
      decltype(run) *run_fn;
      std::map<int, int> map = {};
      unsigned flag : 1;
      char name[4];
      union { int whole; float part; };
    };`,
    { pinned: ["type"] },
  );
  expect(faults).toEqual([]);
  expect(ledger.rows.map((row) => `${row.abiId} ${row.catalogId}: ${row.fields.type}`)).toEqual([
    "0 size: size_t",
    "1 a: int",
    "2 b: int*",
    "3 launch: void(CALL*)(int,char)",
    "4 run_fn: decltype(run)*",
    "5 map: std::map<int,int>",
    "6 flag: unsigned:1",
    "7 name: char[4]",
    "8 {whole}: union",
  ]);
  expect(structs("union U { int a; MORE(b); int c; };").faults).toEqual([
    "1: in the table U, `MORE(b);` is not a member that can be read",
  ]);
});

test("FlatBuffers' enums count from 0, its unions from 1, and its fields by position or id", () => {
  const text = `namespace a.b; enum Color : ubyte (bit_flags) { Red, Green = 4 (deprecated), Blue }
    union Any { Monster, Other: a.Weapon, b.Pickup = 7 }
    table Monster { hp: short = 100; tags: [string] (deprecated); } table Named { x: int (id: 1); y: int (id: 0); }`;
  const unions = ["Any/Monster=1", "Any/Other=2", "Any/b.Pickup=7"];
  expect(readTables("a.fbs", text, { format: "enum" }).rows).toEqual([
    "Color/Red=0",
    "Color/Green=4",
    "Color/Blue=5",
    ...unions,
  ]);
  expect(readTables("a.fbs", text, { format: "struct" }).rows).toEqual([
    ...unions,
    "Monster/hp=0",
    "Monster/tags=1",
    "Named/x=1",
    "Named/y=0",
  ]);
});

test("a file that is cut short is refused", () => {
  expect(enums("enum E {\n A,\n B").faults).toEqual([
    "1: the brackets of this enum do not match; the file may be truncated",
  ]);
  expect(enums("enum E { A };\n/* B").faults).toEqual(["2: this comment is never closed; the file may be truncated"]);
});
