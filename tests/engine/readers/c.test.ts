import { expect, test } from "vitest";
import { readTables } from "../../support/table-files.js";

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
  expect(enums("#define OPS(X) X(Add) X(Mul)\n#define ROW(n) Op##n,\nenum E { OPS(ROW) Neg };").rows).toEqual([
    "OPS/Add=0",
    "OPS/Mul=1",
    "E/OpAdd=0",
    "E/OpMul=1",
    "E/Neg=2",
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
  ["B va_deprecated_enum = 2", ["B=2"]],
  ['#include "ops.def"\n C', ['#include "ops.def"=(1 + #include "ops.def")', 'C=(1 + #include "ops.def" + 1)']],
  ["ROW(B) C", ["ROW(B)=(1 + ROW(B))", "C=(1 + ROW(B) + 1)"]],
  ["B = ( ELSEWHERE + 0x1 ), C, D = B * 2", ["B=(ELSEWHERE+1)", "C=(ELSEWHERE+1 + 1)", "D=((ELSEWHERE+1)*2)"]],
  ["B = 1 / 0", ["B=(1/0)"]],
  ["B = (narrow)300", ["B=((narrow)300)"]],
])("what cannot be known is held by its text: %s", (middle, held) => {
  expect(enums(`enum E {\n A,\n${middle},\n Z = 50 };`)).toMatchObject({
    rows: ["A=0", ...held, "Z=50"].map((row) => `E/${row}`),
    faults: [],
  });
});

test("a missing comma is a fault", () => {
  expect(enums("enum E {\n A,\n B C, D };").faults).toEqual(["3: in the table E, `B C` is not an enumerator"]);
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
    "6 flag: unsigned int:1",
    "7 name: char[4]",
    "8 whole: int",
    "(part) part: float",
  ]);
  expect(structs("struct S { int a; MORE(b); int : 3; int : 3; int c; };").rows).toEqual([
    "S/a=0",
    "S/MORE(b)=1",
    "S/int:3=2",
    "S/int:3#2=3",
    "S/c=4",
  ]);
});

test.each([
  ["enum E {\n A,\n B", "1: this brace"],
  ["namespace n {\nenum E { A };\n", "1: this brace"],
  ["enum E { A };\n/* B", "2: this comment"],
  ["enum E { A };\n#ifndef G\n#define G\n", "2: this #if"],
])("a file that is cut short is refused: %j", (text, fault) => {
  expect(enums(text).faults).toEqual([`${fault} is never closed; the file may be truncated`]);
});

test.each([
  ["nested structs", `${"struct a {".repeat(5000)}int x;${"} b;".repeat(5000)}`],
  ["nested namespaces", `${"namespace a {".repeat(5000)}${"}".repeat(5000)}`],
  ["nested #ifs", `${"#ifdef A\n".repeat(5000)}${"#endif\n".repeat(5000)}`],
  ["nested arguments", `#define F(x) x\nenum E { A = ${"F(".repeat(999)}1${")".repeat(999)} };`],
])("%s meet a limit", (_, text) => {
  expect(enums(text).faults[0]).toMatch(/the limit of/);
});

test("a value that nests too deep is held, and a long chain of macros is not", () => {
  expect(enums(`enum E { A = ${"(-".repeat(9999)}1${")".repeat(9999)} };`).rows[0]).toMatch(/^E\/A=\(/);
  const chain = Array.from({ length: 200 }, (_, n) => `#define M${n + 1} (M${n} + 1)\n`).join("");
  expect(enums(`#define M0 0\n${chain}enum E { A = M200 };`).rows).toEqual(["E/A=200"]);
});
