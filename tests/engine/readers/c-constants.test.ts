import { expect, test } from "vitest";
import { mergeLedgers } from "../../../src/ledger.js";
import { readTables } from "../../support/table-files.js";
import { rulesBroken } from "./schemas/changes.js";

const defines = (...lines: string[]) =>
  readTables("a.h", lines.map((line) => (line ? `#define ${line}\n` : "\n")).join(""));

test("#defines of numbers form groups", () => {
  const { rows, places } = defines(
    "OP_A 010",
    "OP_B (OP_C + 1) // later",
    "OP_C 1",
    "OP_OLD OP_A",
    "",
    "ERR_X -1",
    "ERR_Y FAR",
  );
  expect(rows).toEqual(["OP_*/OP_A=8 OP_OLD", "OP_*/OP_B=2", "OP_*/OP_C=1", "ERR_*/ERR_X=-1", "ERR_*/ERR_Y=(FAR)"]);
  expect(places()[1]).toEqual(["#define OP_B (OP_C + 1)", "(OP_C + 1)"]);
});

test("a group goes on past blank lines, and ends where names and numbers start afresh", () => {
  expect(defines("OP_A 1", "", "OP_B 5").rows).toEqual(["OP_*/OP_A=1", "OP_*/OP_B=5"]);
  expect(defines("X_OP_A 1", "X_OP_B 3", "X_TY_A 1", "X_TY_B 3").rows.at(-1)).toBe("X_TY_*/X_TY_B=3");
});

test("other macros hold no ID", () => {
  const others = [
    'S "a"',
    "F 1.5f",
    "E",
    "G(x) 1",
    "T unsigned long",
    "API __attribute__((cold))",
    "open open_v2",
    "P ((char *)&buffer + 1)",
    "D do { f(1); } while (0)",
  ];
  const { rows, unguarded } = defines("A_X 1", "A_Y 2", ...others);
  expect([rows, unguarded()]).toEqual([["A_*/A_X=1", "A_*/A_Y=2"], []]);
});

test("versions, sizes and lone numbers are left out, unless they are numbered like rows", () => {
  const { rows, unguarded } = defines(
    ...["LIB_MAJOR 1", "LIB_MINOR 2", "", "ANSWER 42", "", "MAGIC 0xCAFE", "", "ATTR_MAX (__ATTR_MAX - 1)", ""],
    ...["GET_NAME 0x10", "GET_VERSION 0x20", "GET_MAX_SIZE 0x30"],
  );
  expect(rows.map((row) => row.split("/")[1])).toEqual([
    "MAGIC=51966",
    "GET_NAME=16",
    "GET_VERSION=32",
    "GET_MAX_SIZE=48",
  ]);
  expect(unguarded()).toEqual([
    "LIB_MAJOR: a version, a size or a setting",
    "LIB_MINOR: a version, a size or a setting",
    "ANSWER: a constant in no group",
    "ATTR_MAX: a counter",
  ]);
});

test("two sizes in hex do not make rows of each other, as a code beside them does", () => {
  const sizes = ["VM_PAGE_SIZE 0x10000", "VM_MAX_PAGES 0x4000"];
  expect(defines("VM_NO_OFFSET (~0u)", ...sizes).rows).toEqual([]);
  expect(defines("VM_RESET 0x20000", ...sizes).rows).toHaveLength(3);
});

test("macros that only tell of the build are switches, unless they stand among IDs", () => {
  const chosen = (name: string, other = 0) =>
    `#ifdef _${name}\n#define X_${name} 1\n#else\n#define X_${name} ${other}\n#endif\n`;
  const platforms = chosen("LINUX") + chosen("MAC");
  expect(readTables("a.h", `${platforms}#define X_UNIX (X_LINUX | X_MAC)\n#define X_OK 1\n`).rows).toEqual([]);
  expect(readTables("a.h", `${platforms}#define X_OTHER 2\n`).rows).toHaveLength(3);
  expect(readTables("a.h", `#define X_NONE 0\n${chosen("OPEN", 2)}`).rows).toHaveLength(2);
});

test("macros that cannot be evaluated in any build are no switches", () => {
  const calls = (base: string) => `#define CALL_READ (${base} + 3)\n#define CALL_WRITE (${base} + 4)\n`;
  expect(readTables("a.h", `#ifdef OLD\n${calls("OLD_BASE")}#else\n${calls("BASE")}#endif\n`).rows).toHaveLength(2);
});

test("a switch and a version are no rows, whatever stands beside them", () => {
  const { rows } = defines(
    "X_one 1",
    "X_ONE_SPEC_VERSION 2",
    "",
    "X_two 1",
    "X_TWO_SPEC_VERSION 3",
    "",
    "OP_A 0",
    "OP_B 1",
  );
  expect(rows).toEqual(["OP_*/OP_A=0", "OP_*/OP_B=1"]);
});

test("ioctl numbers are evaluated, or held where they need a struct's size", () => {
  const { rows } = defines(
    "IO(n, t) _IOWR('G', n, t)",
    "G_A _IO('G', 1)",
    "G_B IO(2, __u32)",
    "G_C IO(0x03, struct args)",
  );
  expect(rows).toEqual(["G_*/G_A=18177", "G_*/G_B=3221505794", "G_*/G_C=(_IOWR('G',3,struct args))"]);
});

test("typed constants have their types and scopes", () => {
  const { rows } = readTables(
    "a.hpp",
    `typedef unsigned char Byte; constexpr int base = 1;
    constexpr unsigned pack(Byte high, int low) { assert(low < 9); return high << 8 | low; }
    namespace n { static const Byte kA = 257, kB{2}; constexpr auto kC = pack(259, base); const char *kText = "a"; }
    struct S { static constexpr int base = 7; static const int kD = base; };
    template <int base> struct T { enum E { V = base }; };`,
  );
  expect(rows.map((row) => row.split("/")[1])).toEqual([
    "base=1",
    "kA=1",
    "kB=2",
    "kC=769",
    "S::base=7",
    "S::kD=7",
    "V=(base)",
  ]);
});

test.each([
  ["a name and a number", "OP(Add, 1)\nOP(Mul, 1 << 2)", {}, "OP/Add=1 OP/Mul=4"],
  ["later arguments", 'OP(i, i, 0x0, Nop, "nop")\nOP(i, i, 0x1, Neg, "neg")', {}, "OP/Nop=0 OP/Neg=1"],
  [
    "a prefix and a code",
    "OP(0, 0x01, A)\nOP(0, 0x02, B)\nOP(0, 0x03, C)\nOP(0xfc, 0x01, D)",
    {},
    "OP/A=1 OP/B=2 OP/C=3 OP/D=64513",
  ],
  ["a constant prefix", "OP(A, 0xFC, 0)\nOP(B, 0xFC, 10)", {}, "OP/A=64512 OP/B=64522"],
  ["a macro defined anew", "#define P L\nP(a)\n#undef P\n#define P L\nP(b, 4)\nP(c, 6)", {}, "P/a=0 P#2/b=4 P#2/c=6"],
  ["no number", "TOKEN(eof)\nKEYWORD(if)\nTOKEN(dot)", {}, "TOKEN/eof=0 TOKEN/if=1 TOKEN/dot=2"],
  ["a name twice", "FN(sin)\nFN(cos)\nFN(sin)", {}, "FN/sin=0 FN/cos=1 FN/sin#2=2"],
  ["numbers that are no IDs", "OP(Add, 2)\nOP(Mul, 2)\nOP(Neg, 1)", {}, "OP/Add=0 OP/Mul=1 OP/Neg=2"],
  ["the policy's arguments", "OP(a, 1, x, 7)\nOP(b, 2, y, 9)", { id: "4", name: "3" }, "OP/x=7 OP/y=9"],
  ["a macro's body", "#define OPS(X) \\\n X(Add, 3) \\\n X(Mul, 5)", {}, "OPS/Add=3 OPS/Mul=5"],
])("a list of calls is a table: %s", (_, text, keys, rows) => {
  expect(readTables("ops.def", text, keys).rows.join(" ")).toBe(rows);
});

test("a list's rows have their places, and other uses of macros are no list", () => {
  expect(readTables("ops.def", "OP(Add, 1)\nOP(Mul, 0x2);\n").places()[1]).toEqual(["OP(Mul, 0x2);", "0x2"]);
  expect(defines("LOCAL(x) int x;", "LOCALS LOCAL(a) LOCAL(b)").rows).toEqual([]);
  expect(readTables("a.h", "BEGIN(a)\nBEGIN(b)\nenum E { A };\n").rows).toEqual(["E/A=0"]);
});

test("each section that defines a macro is a table, whose name does not depend on the others", () => {
  const section = (name: string, calls: string) => `#ifdef ${name}\n#define P Line\n${calls}\n#undef P\n#endif\n`;
  const [kinds, codes] = [section("KINDS", "P(a)\nP(b)"), section("CODES", "P(a, 0x10)\nP(c, 0x20)")];
  const rows = ["P (KINDS)/a=0", "P (KINDS)/b=1", "P (CODES)/a=16", "P (CODES)/c=32"];
  expect(readTables("a.inc", kinds + codes).rows).toEqual(rows);
  expect(readTables("a.inc", codes).rows).toEqual(rows.slice(2));
});

test.each([
  ["#ifndef op\n#define op(x) OP(x)\n#endif\nOP(a)\nop(b)\nOP(c)", [{}, { macro: "op" }, {}]],
  ["#define OPS(X, Y) X(a) Y(b)", [{}, { macro: "parameter 2" }]],
  ["OP(a, 0x1, 0x10, x)\nOP(b, 0x2, 16, 1.5)", [{ "argument 3": "16" }, { "argument 3": "16" }]],
  ["OP(a)\nOP(b)\nOP(c, -7)", [{}, {}, { "argument 2": "-7" }]],
])("a row's other macro and other numbers are pinned: %j", (text, fields) => {
  expect(readTables("a.def", text).ledger.rows.map((row) => row.fields)).toEqual(fields);
});

test("a merge gives a colliding row the next code under its prefix", () => {
  const list = (more: string) => `OP(A, 0xFC, 0)\nOP(B, 0xFC, 1)\n${more}`;
  const [base, theirs, ours] = ["", "OP(P, 0xFC, 2)\n", "OP(X, 0xFC, 2)\n"].map(list);
  const { text } = mergeLedgers({ path: "a.inc", table: {}, base, ours, theirs, published: theirs });
  expect(text).toBe(list("OP(P, 0xFC, 2)\nOP(X, 0xFC, 3)\n"));
});

test.each(["", "#ifndef NOTE\n#define NOTE(x)\n#endif\n"])("a note on an earlier row takes no place: %j", (head) => {
  const { rows, unguarded } = readTables("a.def", `${head}OP(a)\nOP(b)\nNOTE(b)\nKEY(c)\nOP(d)`);
  expect(rows).toEqual(["OP/a=0", "OP/b=1", "OP/c=2", "OP/d=3"]);
  expect(unguarded()).toEqual(["b: a note on another macro's row"]);
});

test("a macro that stands for other rows is expanded", () => {
  const read = (body: string) =>
    readTables("a.def", `#define TWO(x) ${body}\n#define VIA(x) TWO(x)\nOP(a)\nVIA(j)\nOP(z)`);
  const { rows, places } = read("OP(x) OP(x##Long)");
  expect(rows).toEqual(["OP/a=0", "OP/j=1", "OP/jLong=2", "OP/z=3"]);
  expect(places()[2]).toEqual(["VIA(j)", "implied"]);
  expect(read("OP(x##Long)").rows).toEqual(["OP/a=0", "OP/jLong=1", "OP/z=2"]);
  expect(read("OP(x) VIA(x##2)").rows).toContain("OP/j=1");
  expect(readTables("a.def", "#define OP(x, n) NAME(x)\nOP(a, 4)\nOP(b, 9)").rows).toEqual(["OP/a=4", "OP/b=9"]);
});

test("a constant whose typedef rests on a missing file is a row, or is listed", () => {
  const text =
    "typedef u32_t Id; typedef Id Pop;\nconst Pop kA = 7;\nconst Id kB = (Id)'a' << 8;\nconst Id kC = make(1);";
  const { rows, unguarded } = readTables("a.h", text);
  expect(rows).toEqual(["k*/kA=7", expect.stringMatching(/kB=\(/)]);
  expect(unguarded()).toContain("kC: a constant that a call gives");
});

test("a macro that hands its numbers on to another shares that one's table", () => {
  const text = "#ifndef TYPE\n#define TYPE(n, v) KIND(n, v)\n#endif\nTYPE(A, 0)\nTYPE(B, 1)\nKIND(C, 2)\nKIND(D, 3)\n";
  expect(readTables("a.def", text).ledger.rows.map(({ table }) => table)).toEqual(["KIND", "KIND", "KIND", "KIND"]);
});

const inTable = (table: string, rows: string[]) =>
  rows.flatMap((row) => (row.startsWith(`${table}/`) ? row.slice(table.length + 1) : [])).join(" ");

test("where an enum counts a list's rows, a number among the arguments is no ID", () => {
  const read = (row: string) =>
    readTables(
      "a.h",
      `#define OPS(X) X(Add, 2) X(Neg, 1) X(Sel, 3)\n#define ALL(X) OPS(X)\n#define ROW(a, n) ${row},\nenum E { ALL(ROW) };`,
    );
  expect(inTable("OPS", read("a").rows)).toBe("Add=0 Neg=1 Sel=2");
  expect(read("a").ledger.rows[0].fields).toEqual({ "argument 2": "2" });
  expect(inTable("OPS", read("a = n").rows)).toBe("Add=2 Neg=1 Sel=3");
});

test("a list's other macros have no IDs if its first has none", () => {
  expect(readTables("a.h", "#define OPS(X, Y) X(a) Y(b, 5) X(c)").rows.join(" ")).toBe("OPS/a=0 OPS/b=1 OPS/c=2");
});

test("a list within a list takes its places, and the list is no constant", () => {
  const { rows, unguarded } = readTables(
    "a.h",
    `#define JUMP(a, n) OP(a, n) OP(a##_FAR, n)\n#define OPS OP(NOP, 0) JUMP(JMP, -1) OP(POP, -1) OP(END, 0)
    #define OP(a, n) BC_##a,\nenum Code { OPS };\n#undef OP`,
  );
  expect(inTable("Code", rows)).toBe("BC_NOP=0 BC_JMP=1 BC_JMP_FAR=2 BC_POP=3");
  expect(inTable("OPS", rows)).toBe("NOP=0 JMP=1 JMP_FAR=2 POP=3");
  expect(unguarded()).toEqual(["END: a counter", "BC_END: a counter"]);
});

test("a list of lists is a table only for the positions that it gives", () => {
  const read = (a: string, b: string) =>
    readTables("a.h", `#define A(X) ${a}\n#define B(X) ${b}\n#define ALL(X) A(X) B(X)`).rows;
  expect(inTable("ALL", read("X(a) X(b)", "X(c) X(d)"))).toBe("a=0 b=1 c=2 d=3");
  expect(inTable("ALL", read("X(a, 1) X(b, 2)", "X(c, 3) X(d, 4)"))).toBe("");
});

test.each([
  ["a.def", "OP(a)\nJUMP(j)\nOP(z)"],
  ["a.h", "#define OPS OP(a) JUMP(j) OP(z)"],
])("a macro that each branch defines gives that build's rows in %s", (path, list) => {
  const read = (narrow: string) =>
    readTables(
      path,
      `#ifdef WIDE\n#define JUMP(x) OP(x) OP(x##16) OP(x##32)\n#else\n#define JUMP(x) ${narrow}\n#endif\n${list}`,
    ).ledger.rows.map(({ catalogId, abiId, fields }) => [catalogId, abiId, ...Object.values(fields)].join(" "));
  expect(read("OP(x) OP(x##8)").sort()).toEqual(["a 0", "j 1", "j16 2", "j32 3", "j8 2", "z 3 4"]);
  expect(read("OP(x)")).toContain("z 2 4");
  expect(read("")).toContain("z 1 4");
});

test.each([
  ["a repeat of the last number", ["OP_X 3"], true],
  ["a range that goes on", ["TY_A 0", "TY_B 1", "", "OP_X 0x80", "OP_Y 0x81", "OP_Z 2"], true],
  ["numbers that start afresh", ["OP_X 1", "OP_Y 2"], false],
  ["names of their own", ["OP_FLAG_X 8", "OP_FLAG_Y 2"], false],
  ["a lone number", ["OP_RETRIES 500"], false],
])("constants that stand apart are one table if they are one family: %s", (_, later, isOne) => {
  const { rows } = defines("T_A 1", "T_B 2", "", "OP_A 1", "OP_B 2", "OP_C 3", "", ...later);
  expect(inTable("OP_*", rows).split(" ")).toHaveLength(
    isOne ? 3 + later.filter((line) => line.startsWith("OP")).length : 3,
  );
});

test("codes in hex that go on upwards are one table, though their names share nothing", () => {
  const { rows } = defines("STOP 0x00", "ADD 0x01", "MUL 0x02", "", "LT 0x10", "GT 0x11", "NEW 0x02");
  expect(inTable("*", rows)).toBe("STOP=0 ADD=1 MUL=2 LT=16 GT=17 NEW=2");
});

test("constants that are counted from one base are one table, whatever stands between them", () => {
  const { rows } = defines(
    ...["BC_LOAD_A (BC_BASE + 0)", "BC_LOAD_B (BC_BASE + 4)", "", "TY_A 0", "TY_B 1", ""],
    ...["BC_STORE_A (BC_BASE + 1)", "BC_STORE_B (BC_BASE + 4)", "", "", "BC_BASE 0x10"],
  );
  expect(inTable("BC_*", rows)).toBe("BC_LOAD_A=16 BC_LOAD_B=20 BC_STORE_A=17 BC_STORE_B=20");
});

test("two groups that share a base and several numbers stay apart", () => {
  const { ledger } = defines("SET_A (BASE + 1)", "SET_B (BASE + 2)", "", "GET_A (BASE + 1)", "GET_B (BASE + 2)");
  expect(ledger.rows.map(({ table }) => table)).toEqual(["SET_*", "SET_*", "GET_*", "GET_*"]);
});

const longList = Array.from({ length: 10 }, (_, n) => `SO_N${n} ${n + 1}`);

test.each([
  ["a lone one just above it", ["SO_MARK 12"], true],
  ["a lone one that repeats any of its numbers", ["SO_NEW_NAME 4"], true],
  ["a longer name that goes on", ["SO_RCVBUF_MIN 11", "SO_RCVBUF_MAX 12"], true],
  ["another name with the very next number", ["SCM_STATS 11"], true],
  ["a pair of which one is taken", ["SO_NEW 2", "SO_LAST_ONE 11"], true],
  ["another name further on", ["SCM_A 13", "SCM_B 14"], false],
  ["a version", ["SO_VERSION 11"], false],
  ["numbers that start afresh", ["SO_FLAG_A 1", "SO_FLAG_B 2"], false],
])("a long list takes in what fills it out: %s", (_, later, isOne) => {
  const { rows } = defines(...longList, "", ...later);
  expect(inTable("SO_*", rows).split(" ")).toHaveLength(isOne ? 10 + later.length : 10);
});

test("flags that go on upwards after a blank line are one table", () => {
  const { ledger } = defines("CAP_A 0x1", "CAP_B 0x2", "CAP_C 0x4", "", "CAP_X 0x100", "CAP_NEW 0x1");
  expect(ledger.rows.map(({ table }) => table)).toEqual(Array(5).fill("CAP_*"));
});

test.each([
  ["SO_KERNEL 2000", true],
  ["FUSE_GETATTR_FH (1 << 0)", true],
  ["CL_INVALID_SEMAPHORE -1142", true],
  ["CL_MAX_BARRIER_COUNT 0x2035", true],
  ["CL_USE_CACHED ((long)1 << 26)", true],
  ["CL_MAX_BUFFER 0x2000", false],
  ["CL_DEFAULT_MASK 0x4000", false],
  ["T_KERNEL 2000", false],
  ["SO_BUFSIZ 2000", false],
  ["SO_DEBUG 1", false],
  ["SO_LOW ((1 << 12) - 1)", false],
])("the lone constant %s is a row: %s", (line, isRow) => {
  const { rows } = defines(...longList, "", "T_A 0", "T_B 1", "", line);
  expect(rows).toHaveLength(isRow ? 13 : 12);
});

test("a mask of other flags is a counter, wherever they stand", () => {
  const { unguarded } = defines("F_A 1", "F_B 2", "", "G_A 1", "G_B 2", "G_VALID (F_A | F_B)");
  expect(unguarded()).toEqual(["G_VALID: a counter"]);
});

test("an ioctl number is a row, whatever it is called", () => {
  expect(defines("DEV_API_VERSION _IO(7, 0)").rows).toEqual(["DEV_API_*/DEV_API_VERSION=1792"]);
});

test("macros that stand for one another count their places together, however long the chain", () => {
  const fallBack = (name: string, to: string) => `#ifndef ${name}\n#define ${name}(x) ${to}\n#endif\n`;
  const head = fallBack("GLOBAL", "CONSTANT(x)") + fallBack("CONSTANT", "VALUE(x)") + fallBack("VALUE", "");
  const { rows } = readTables("a.def", `${head}GLOBAL(a)\n\nCONSTANT(b)\n\nVALUE(c)\n`);
  expect(rows).toEqual(["VALUE/a=0", "VALUE/b=1", "VALUE/c=2"]);
});

test("a group of one constant to a paragraph stays whole when a paragraph gains a second", () => {
  const { ledger } = defines("CU_TR_A 0x01", "", "CU_TR_NEW 0x20", "CU_TR_B 0x10", "", "CU_TR_C 0x20");
  expect(ledger.rows.map(({ table }) => table)).toEqual(Array(4).fill("CU_TR_*"));
});

test("a marker that names a row takes no place, as one that names none does", () => {
  const read = (target: string) => readTables("a.def", `OP(a)\nOP_MARKER(First, ${target})\nOP(b)`);
  expect(read("a").rows).toEqual(["OP/a=0", "OP/b=1"]);
  expect(read("other").rows).toEqual(["OP/a=0", "OP/First=1", "OP/b=2"]);
});

const asDefines = (text: string) => text.replaceAll(", ", "\n").replace(/^(?=.)/gm, "#define ");

const OPTIONS = asDefines(`PR_SET_A 1, PR_GET_A 2, PR_SET_B 3, PR_GET_B 4

PR_SET_C 5, PR_GET_C 6

PR_SET_TSC 7, PR_GET_TSC 8

PR_SET_MODE 9, PR_GET_MODE 10, PR_MODE_OFF 0, PR_MODE_ON 1, PR_MODE_AUTO 2

PR_SVE_SET 12, PR_SVE_ONEXEC (1 << 18), PR_SVE_GET 13, PR_SVE_MASK 0xffff

CAP_READ 0x1, CAP_WRITE 0x2, CAP_MAP 0x4, CAP_LOCK 0x8, CAP_SEAL 0x10

PR_SET_VMA 0x53564d41, PR_SET_VMA_NAME 0
`);

test.each([
  ["PR_SET_NEW 14, PR_GET_NEW 15", ""],
  ["PR_SET_NEW 14, PR_NEW_STRICT (1 << 1)", ""],
  ["PR_SME_SET 14, PR_SME_ONEXEC (1 << 18), PR_SME_GET 15, PR_SME_MASK 0xffff", ""],
  ["PR_SET_NEW 14, PR_NEW_OFF 1, PR_NEW_ON 2", ""],
  ["PR_NAME_LEN 12", ""],
  ["PR_NEW_LOW 2, PR_NEW_HIGH 3", ""],
  ["PR_SET_NEW 9", "duplicate"],
  ["PR_NEW 13", "duplicate"],
  ["PR_NEW_SET 12, PR_NEW_GET 13", "duplicate"],
])("a list goes on past the values and the flags that stand in it: %s", (more, rules) => {
  expect(rulesBroken("a.h", `${OPTIONS}\n// end`, "// end", asDefines(more))).toBe(rules);
});

test("a flag in a paragraph of its own is held against the flags before it", () => {
  const add = (line: string) => rulesBroken("a.h", OPTIONS, "CAP_SEAL 0x10", `CAP_SEAL 0x10\n\n#define ${line}`);
  expect([add("CAP_NEW 0x20"), add("CAP_NEW 0x10"), add("CAP_NEW 0x4")]).toEqual(["", "duplicate", "duplicate"]);
});

test("a number that is cast to a pointer is an ID, whatever it is called", () => {
  const lines = ["H_NEXT ((void *) -1l)", "H_DEFAULT ((const char **)0)", "H_IGNORE ((void (*)(int))1)"];
  expect(inTable("H_*", defines(...lines).rows)).toBe("H_NEXT=18446744073709551615 H_DEFAULT=0 H_IGNORE=1");
});

test("a version is a row if it stands in its place among its namesakes", () => {
  const read = (id: number) =>
    defines("EI_DATA 5", "DATA_A 0x10", "", `EI_VERSION ${id}`, "", "EI_ABI 7", "ABI_A 0x20").unguarded();
  expect([read(6), read(2)]).toEqual([[], ["EI_VERSION: a version, a size or a setting"]]);
});

test.each([
  ["a.h", asDefines("OP_A 1, OP_B 2, OP_C 3\n\nT_A 0, T_B 1\n\nOLD_ADD OP_A"), "ADD OP_A", "ADD OP_B"],
  ["a.rs", "const OP_A: u8 = 1;\nconst OP_B: u8 = 2;\n\nfn f() {}\n\nconst OLD: u8 = OP_A;\n", "= OP_A", "= OP_B"],
])("an alias that stands alone is guarded with its row in %s", (path, text, from, to) => {
  expect(rulesBroken(path, text, from, to)).toBe("renumbered");
});

test.each([
  ["SO_A 1, SO_B 2, SO_STAMP 37, SCM_X 54, SCM_STAMP SO_STAMP, SCM_Y 55", "#define SO_STAMP 37"],
  ["F_A 1, F_B 2, F_C 4, F_ALL (F_A | F_B | F_C)", "#define F_ALL (F_A | F_B | F_C)"],
])("blank lines change no verdict: %s", (list, line) => {
  const [close, apart] = [asDefines(list), asDefines(list).replace(line, `\n${line}\n`)];
  expect([rulesBroken("a.h", close, close, apart), rulesBroken("a.h", apart, apart, close)]).toEqual(["", ""]);
});

test.each([
  ["CFA(0x1d, more)", "duplicate"],
  ["CFA_IF(0x02, more, X86)", "duplicate"],
  ["CFA_IF(0x03, more, X86)", ""],
  ["CFA_GNU(0x03, more)", ""],
])("a macro that says more of another's rows shares its numbers: %s", (more, rules) => {
  const list =
    "CFA(0x01, a)\nCFA(0x02, b)\nCFA_IF(0x1d, c, MIPS)\nCFA_IF(0x2d, d, ARM)\nCFA_GNU(0x01, e)\nCFA_GNU(0x02, f)\n";
  expect(rulesBroken("a.def", `${list}// end`, "// end", more)).toBe(rules);
});

test.each([
  ["PPC_TAG(NEW, 0x72)", ""],
  ["PPC_TAG(NEW, 0x71)", "duplicate"],
  ["PPC_TAG(NEW, 0x02)", "duplicate"],
  ["TAG(NEW, 0x72)", "duplicate"],
])("macros for several machines share numbers only with each other: %s", (more, rules) => {
  const heads = ["ARM", "MIPS", "PPC"].map((one) => `#ifndef ${one}_TAG\n#define ${one}_TAG(n, v) TAG(n, v)\n#endif\n`);
  const list = "TAG(A, 0x01)\nTAG(B, 0x02)\nARM_TAG(C, 0x71)\nARM_TAG(D, 0x72)\nMIPS_TAG(E, 0x71)\nPPC_TAG(F, 0x71)\n";
  expect(rulesBroken("a.def", `${heads.join("")}${list}// end`, "// end", more)).toBe(rules);
});

test("a GUID is a row, however it is written", () => {
  const id = "8ba5fb08-0195-40e2-ac58-0d989c3a0102";
  const texts = [
    "const GUID IID_Blob = {0x8ba5fb08, 0x195, 0x40e2,\n {0xac, 0x58, 0xd, 0x98, 0x9c, 0x3a, 0x01, 0x02}};",
    `struct __declspec(uuid("${id.toUpperCase()}")) IBlob { virtual int Size() = 0; };`,
  ];
  for (const text of texts) expect(inTable("GUIDs", readTables("a.h", text).rows)).toBe(`${id}=(${id})`);
  expect(rulesBroken("a.h", texts[0], "0x40e2", "0x40e3")).toBe("entry-removed");
});
