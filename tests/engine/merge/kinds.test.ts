import { describe, expect, test } from "vitest";
import { mergeLedgers } from "../../../src/ledger.js";

/** Merges a branch and main both ways round, and gives the text or the reason for the conflict. */
function merge(path: string, [base, main, branch]: string[], table = {}) {
  const [one, other] = [
    { ours: branch, theirs: main },
    { ours: main, theirs: branch },
  ].map((sides) => mergeLedgers({ path, table, base, published: main, ...sides }));
  expect(other.text).toBe(one.text);
  return one.text ?? one.findings[0]?.message;
}

/** In `frame`, `@` stands where both sides add their text. */
const added = (path: string, frame: string, main: string, branch: string, table = {}) =>
  merge(
    path,
    ["", main, branch].map((text) => frame.replace("@", text)),
    table,
  );

describe("a new ID keeps to its table's habit", () => {
  test.each([
    ["it goes down", "OK = 0, A = -1, B = -2, @", "-3", "-4"],
    ["it goes down from the top", "A = 1, B = 255, C = 254, @", "253", "252"],
    ["it goes up to zero", "A = -10, B = -9, @", "-8", "-7"],
    ["it goes down by steps", "A = 0, B = 100, C = 90, @", "80", "70"],
    ["it starts below a range", "@ V = 100,", "1", "2"],
    ["it keeps a step", "A = 10, B = 20, @", "30", "40"],
    ["it starts a range", "A = 1, B = 2, @", "100", "101"],
    ["it stays below a vendor's range", "A = 1, B = 2, C = 3, @ V = 0x8000,", "4", "5"],
    ["it stays in a vendor's range", "A = 1, V = 0x80fe, @", "0x80ff", "0x8100"],
    ["it takes the case of the other digits", "A = 0x0f, B = 0x18, @", "0x19u", "0x1au"],
    ["it is a bit, beside a mask", "R = 1, W = 2, RW = R | W, @", "4", "8"],
    ["it is a bit, beside a mask in digits", "R = 1, W = 2, E = 4, RWE = 7, @", "8", "16"],
    ["it is the first bit that no mask has", "A = 2, B = 8, C = 24, D = 40, @", "64", "128"],
    ["it may be a bit or a step", "A = 32, @", "64", "128"],
    ["it is a shift", "R = 1 << 0, @", "(1u << 1)", "(1u << 2)"],
    ["it is binary", "R = 0b0000'0001, W = 0b0000'0010, E = 0b0000'0100, @", "0b0000'1000", "0b0001'0000"],
    ["it is octal", "A = 015, B = 016, @", "017", "020"],
    ["it is an offset", "A = 5, B = A + 1, C = A + 2, @", "A + 3", "A + 4"],
    ["it is an offset below", "A = -5, B = A - 1, @", "A - 2", "A - 3"],
  ])("%s", (_, rows, taken, next) => {
    const frame = `enum E { ${rows} };\n`;
    expect(added("e.hpp", frame, `P = ${taken},`, `X = ${taken},`)).toBe(
      frame.replace("@", `P = ${taken}, X = ${next},`),
    );
  });

  test.each([
    ["e.hpp", "enum E : unsigned char { A = 253, B = 254, @ };", "P = 255,", 255],
    ["e.hpp", "enum E : int8_t { A = -126, B = -127, @ };", "P = -128,", -128],
    ["e.hpp", "enum E : uint8_t { A = 32, B = 64, @ };", "P = 1 << 7,", 255],
    ["e.hpp", "enum E { A = 1 << 29, @ };", "P = 1 << 30,", 2 ** 31 - 1],
    ["e.hpp", "enum Flags { A = 0x8000, B = 0x4000, @ };", "P = 0x2000,", 0x3fff],
    ["e.hpp", "enum Flags { A = 0x100, B = 0x80, C = 0x20, @ };", "P = 0x40,", 0x7f],
    ["e.hpp", "enum E { A = 97, B = 98, @ V = 100, W = 101 };", "P = 99,", 99],
    ["e.hpp", "enum E { A = -3, B = -2, @ };", "P = -1,", -1],
    ["e.rs", "#[repr(u8)]\nenum E { A = 254, @ }", "P,", 255],
    ["e.go", "package p\ntype E byte\nconst (\nA E = 253\nB E = 254\n@)\n", "P E = 255\n", 255],
    ["e.rs", "const K_A: u8 = 253;\nconst K_B: u8 = 254;\n@", "const K_P: u8 = 255;\n", 255],
    ["e.h", "const uint8_t K_A = 253;\nconst uint8_t K_B = 254;\n@", "const uint8_t K_P = 255;\n", 255],
    ["e.fbs", "enum E : byte { A = 126, @ }", "P = 127,", 127],
    ["e.proto", 'syntax = "proto3";\nmessage M { int32 a = 18998; @ }', "int32 P = 18999;", 18999],
  ])("%s: %s has no room", (path, frame, row, end) => {
    expect(added(path, frame, row, row.replace("P", "X"))).toMatch(new RegExp(`X\\) must give way.* ends at ${end}$`));
  });

  test("it may be the first of a range that a sentinel marks", () => {
    const frame = "enum E {\nA = 1,\nFirstVendor = 64,\n@};\n";
    expect(added("e.h", frame, "P = 2,\n", "X = 64,\n", { ignore: ["First*"] })).toContain("X = 64");
  });

  test("it is never written against its own literal type", () => {
    const frame = "export namespace K {\n  export const A: 1 = 1;\n  export const B: 2 = 2;\n@}\n";
    expect(added("e.ts", frame, "  export const P: 3 = 3;\n", "  export const X: 3 = 3;\n")).toMatch(
      /\(X\) takes its ID/,
    );
  });

  test("it takes along an alias that repeats its number", () => {
    const frame = 'syntax = "proto3";\nenum E {\n  option allow_alias = true;\n  A = 0;\n  Z = 0;\n@}\n';
    expect(added("e.proto", frame, "  P = 1;\n", "  X = 1;\n  Y = 1;\n")).toContain("P = 1;\n  X = 2;\n  Y = 2;");
  });

  test("it leaves a number that main has since reserved in a comment", () => {
    const frame = "enum E {\n  A = 1,\n  B = 2,\n@};\n";
    expect(added("e.h", frame, "  // 3 and 4 are reserved\n", "  X = 3,\n")).toContain("X = 5");
  });

  test("it stops short of a sentinel", () => {
    expect(added("e.h", "enum E { A = 6, @ Bad = 8 };", "P = 7,", "X = 7,", { ignore: ["Bad"] })).toMatch(/ends at 7/);
  });

  test.each([
    ["a mask", "enum E { A = 1, B = 2, C = 4, D = 8, @ };", "P = 12,", "X = 12,", /no one ID/],
    ["a mask of a bit that moves", "enum E { A = 1, B = 2, C = 4, @ };", "P = 8,", "X = 8, CX = 12,", /no one ID/],
    ["a name", "#define N 2\nenum E { A = 1, @ };", "P = 2,", "X = N,", /takes its ID from `N`/],
    ["an unknown value", "enum E { A = 1, @ };", "P = FAR,", "X = FAR,", /would share its ID/],
  ])("%s cannot move", (_, frame, main, branch, reason) => {
    expect(added("e.h", frame, main, branch)).toMatch(reason);
  });
});

describe("what depends on a draft moves with it", () => {
  test.each([
    ["an alias", "e.h", "enum E {\nA = 1,\n@};", "P = 2,\n", "X = 2,\nY = X,\n", "X = 3,\nY = X,\n"],
    ["a synonym", "e.h", "enum E {\nA = 1,\n@};", "P = 2,\n", "X = 2,\nX_KHR = 2,\n", "X = 3,\nX_KHR = 3,\n"],
    [
      "a row after it",
      "e.h",
      "enum E {\nA = 1,\n@};",
      "P = 2,\n",
      "X = 2,\nY,\nZ = Y + 1,\n",
      "X = 3,\nY,\nZ = Y + 1,\n",
    ],
    ["a mask", "e.h", "enum E {\nA = 1,\nB = 2,\n@};", "P = 4,\n", "X = 4,\nAX = A | X,\n", "X = 8,\nAX = A | X,\n"],
    ["a macro's row", "e.h", "#define OP(n) OP_##n,\nenum E {\nOP(A)\n@};", "OP(P)\n", "OP(X)\n", "OP(X)\n"],
    [
      "a union's type",
      "e.fbs",
      "table A {}\nunion U { A }\ntable T {\na: int (id: 0);\n@}",
      "p: int (id: 1);\n",
      "x: U (id: 2);\n",
      "x: U (id: 3);\n",
    ],
    [
      "nothing, past a union's type",
      "e.fbs",
      "table A {}\nunion U { A }\ntable T {\na: int (id: 0);\n@}",
      "p: U (id: 2);\n",
      "x: int (id: 1);\n",
      "x: int (id: 3);\n",
    ],
    [
      "nothing, past a reserved range",
      "e.proto",
      "message M {\noptional int32 a = 1;\n@}",
      "reserved 2, 3 to 5;\n",
      "optional int32 x = 2;\n",
      "optional int32 x = 6;\n",
    ],
    [
      "nothing, past another build's ID",
      "e.h",
      "enum E {\nA = 1,\n@};",
      "#if W\nP = 2,\n#else\nP = 3,\n#endif\n",
      "X = 2,\n",
      "X = 4,\n",
    ],
    [
      "nothing, and not into main's #if",
      "e.h",
      "enum E {\nA = 1,\n@};",
      "#if W\nP = 2,\n#endif\n",
      "X = 2,\n",
      "X = 3,\n",
    ],
    [
      "its docstring",
      "e.py",
      "import enum\nclass E(enum.IntEnum):\n    A = 1\n@",
      '    P = 2\n    """p"""\n',
      '    X = 2\n    """x"""\n',
      '    X = 3\n    """x"""\n',
    ],
    [
      "its group, whose name changes",
      "e.h",
      "#define OP_IO_A 1\n#define OP_IO_B 2\n@",
      "#define OP_P 3\n",
      "#define OP_IO_X 3\n",
      "#define OP_IO_X 4\n",
    ],
    [
      "its nested table",
      "e.proto",
      "message M {\noptional int32 a = 1;\n@}",
      "optional int32 p = 2;\n",
      "enum K { K0 = 0; }\noptional K x = 2;\n",
      "enum K { K0 = 0; }\noptional K x = 3;\n",
    ],
    [
      "its slot",
      "e.hpp",
      "struct I {\nvirtual void a() = 0;\n@};",
      "virtual void p() = 0;\n",
      "virtual void x() = 0;\n",
      "virtual void x() = 0;\n",
    ],
  ])("%s", (_, path, frame, main, branch, moved) => {
    expect(added(path, frame, main, branch)).toBe(frame.replace("@", main + moved));
  });

  test.each([
    ["NumOps = 3", "NumOps = 4", "NumOps = 4", "NumOps = 5"],
    ["Last = B", "Last = P", "Last = X", "Last = X"],
    ["Count = B + 1", "Count = P + 1", "Count = X + 1", "Count = X + 1"],
  ])("a counter that was %s", (...counters) => {
    const [base, main, branch, merged] = ["", "P = 3,\n", "X = 3,\n", "P = 3,\nX = 4,\n"].map(
      (rows, n) => `enum E {\nA = 1,\nB = 2,\n${rows}${counters[n]}\n};\n`,
    );
    expect(merge("e.h", [base, main, branch])).toBe(merged);
  });
});

describe("nothing is dropped without a conflict", () => {
  const frame = "enum E {\nA = 1,\n@};\n";
  const json = (main: string, branch: string) =>
    added("e.json", '[\n{"name": "a", "id": 1}@\n]', main, branch, { rows: "[]", id: "id", name: "name" });

  test.each([2, 3])("a draft with the name of a published row, under the ID %i", (id) => {
    const main = `${id === 3 ? ',\n{"name": "p", "id": 2}' : ""},\n{"name": "x", "id": ${id}, "arg": "f64"}`;
    expect(json(main, ',\n{"name": "x", "id": 2, "arg": "i32"}')).toMatch(
      /added on both sides, with different content/,
    );
    expect(json(main, ',\n{"name": "x", "id": 2,"arg": "f64"}')).toBe(`[\n{"name": "a", "id": 1}${main}\n]`);
  });

  test("the comments and the conditions of such a draft", () => {
    expect(added("e.h", frame, "X = 2,\n", "// Why.\nX = 2, // How.\n")).toBe(
      frame.replace("@", "// Why.\nX = 2, // How.\n"),
    );
    expect(added("e.h", frame, "X = 2, // One.\n", "X = 2, // Other.\n")).toMatch(/added on both sides/);
    expect(added("e.h", frame, "X = 2,\n", "#if W\nX = 2,\n#endif\n")).toMatch(/the text at `#if W`/);
  });

  test("a comment on a row that the other side removed", () => {
    const versions = ["B = 2,\n", "", "B = 2, // Keep.\n"].map((row) => frame.replace("@", row));
    expect(merge("e.h", versions)).toMatch(/\(B\) would go, and one side has written on its lines/);
  });

  test("a draft that the other side has as an alias, or reserves", () => {
    expect(added("e.h", frame, "P = 2,\nX = P,\n", "X = 2,\n")).toMatch(/\(X\)/);
    const message = "message M {\noptional int32 a = 1;\n@}";
    expect(added("e.proto", message, 'reserved "x";\n', "optional int32 x = 2;\n")).toMatch(/would share/);
    expect(added("e.proto", message, "optional int32 p = 3;\n", "reserved 2 to 4;\n")).toMatch(/would share its ID/);
  });

  test.each(["// Loads\n", "\n"])("the heading %j is not doubled", (heading) => {
    const headed = `enum E {\n${heading}@A = 1,\n};\n`;
    expect(added("e.h", headed, "P = 2,\n", "X = 2,\n")).toBe(headed.replace("@", "P = 2,\nX = 3,\n"));
  });

  test("a number may be put first in a `reserved` list", () => {
    const text = (list: string, more = "") =>
      `syntax = "proto3";\nmessage M {\nreserved ${list};\nint32 a = 1;\n${more}}\n`;
    const sides = [text("3"), text("2, 3", "int32 m = 5;\n"), text("3", "int32 n = 5;\n")];
    expect(merge("e.proto", sides)).toBe(text("2, 3", "int32 m = 5;\nint32 n = 6;\n"));
  });

  test("a field may go where its number is reserved", () => {
    const text = (rows: string) => `message M {\noptional int32 a = 1;\n${rows}}`;
    const [b, p] = ["optional int32 b = 2;\n", "optional int32 p = 3;\n"];
    expect(merge("e.proto", [text(b), text(b + p), text("reserved 2;\n")])).toBe(text(`${p}reserved 2;\n`));
  });
});

describe("a draft keeps clear of what is spoken for", () => {
  test.each([
    ["extensions 3 to 9;\n", "optional int32 p = 2;\n", "optional int32 x = 2;\n"],
    ["", "extensions 2 to max;\n", "optional int32 x = 2;\n"],
    ["", "optional int32 p = 2;\n", "extensions 2;\n"],
    ["", "extensions 2 to 5;\n", "extensions 4 to 9;\n"],
  ])("an extensions range: %j %j %j", (old, main, branch) => {
    expect(added("e.proto", `message M {\noptional int32 a = 1;\n@${old}}`, main, branch)).toMatch(
      /would share its ID/,
    );
  });

  test("an extension moves within its range only", () => {
    const extend = (last: number) =>
      added(
        "e.proto",
        `message M {\nextensions 1 to ${last};\n}\nextend M {\noptional int32 a = 1;\n@}`,
        "optional int32 p = 2;\n",
        "optional int32 x = 2;\n",
      );
    expect(extend(3)).toContain("x = 3;");
    expect(extend(2)).toMatch(/would leave extensions 1 to 2/);
  });

  test.each(["\t_ // Retired.\n", "\t_\n\t_\n", "\tP\n\t_\n"])("the slots %j", (slots) => {
    const frame = "package p\ntype E int\nconst (\n\tA E = iota\n\tB\n@)\n";
    expect(added("e.go", frame, slots, "\tX\n")).toBe(frame.replace("@", `${slots}\tX\n`));
  });

  test("a constant that a blank line parts from its group", () => {
    const frame = "#define M_A (1 << 0)\n#define M_B (1 << 1)\n#define M_C (1 << 12)\n@";
    expect(added("e.h", frame, "#define M_P (1 << 13)\n", "\n#define M_X (1 << 13)\n")).toMatch(/M_X \(1 << 14\)/);
    expect(added("e.h", frame, "#define M_P (1 << 13)\n", "\n#define M_X_SIZE 8192\n")).toMatch(/both would be 8192/);
  });

  test("a range that a comment gives to the draft's own rows is no obstacle, and is not left", () => {
    const frame = (last: number) => `enum E {\n// Public: 0 - ${last}\nA = 1,\nB = 2,\n@};\n`;
    expect(added("e.h", frame(99), "P = 3,\n", "X = 3,\n")).toContain("X = 4,");
    expect(added("e.h", frame(3), "P = 3,\n", "X = 3,\n")).toMatch(/no ID is free in its range, which ends at 3/);
  });

  test.each([
    ["P = 3, // Blocks of 2-256.\n", 4],
    ["P = 3, // 3-9 are Acme's.\n", 10],
  ])("a new range reserves nothing if older rows lie in it: %j", (main, id) => {
    expect(added("e.h", "enum E {\nA = 1,\nB = 2,\n@};\n", main, "X = 3,\n")).toContain(`X = ${id},`);
  });

  test("a group whose names start with another word is no neighbour", () => {
    const frame = "package p\nconst (\n\tfxpA = 1\n\tfxpB = 2\n@)\n\nconst (\n\tfxB = 0\n\tfxC = 4\n\tfxD = 5\n)\n";
    expect(added("e.go", frame, "\tfxpP = 3\n", "\tfxpX = 3\n")).toContain("fxpX = 4");
  });

  test("a neighbouring group", () => {
    const frame = "#define E_A 1\n#define E_B 2\n@\n#define E_BAD_C 4\n#define E_BAD_D 5\n";
    expect(added("e.h", frame, "#define E_P 3\n", "#define E_X 3\n")).toContain("E_X 6\n");
  });

  test.each([
    ["A = 511, @ V = 520, W = 521", 519],
    ["A = 511, V = 520, W = 521, @", 519],
    ["A = 17, V = 256, @", 255],
  ])("it does not turn round in %s", (rows, id) => {
    expect(added("e.h", `enum E { ${rows} };`, `P = ${id},`, `X = ${id},`)).toMatch(/no ID is free/);
  });

  test.each([
    ["// 4 is reserved", 5],
    ["/* OLD = 0x4, removed */", 5],
    ["// 4-9 are Acme's", 10],
    ["// Q4_0, since 4.1", 4],
  ])("the comment %s", (comment, id) => {
    expect(added("e.h", `enum E {\nA = 1,\nB = 2,\n@${comment}\n};\n`, "P = 3,\n", "X = 3,\n")).toContain(`X = ${id},`);
  });
});

test.each([
  ["#define OPS(V) \\\n  V(0, A) \\\n  V(1, B) \\\n@\n", "  V(2, P) \\\n", "  V(3, X) \\\n"],
  ["#define OPS(V) \\\n  V(0, A) \\\n  V(1, B)@\nint i;\n", " \\\n  V(2, P)", " \\\n  V(3, X)"],
  ["#define OPS(V) \\\r\n  V(0, A) \\\r\n  V(1, B)@\r\n", " \\\r\n  V(2, P)", " \\\r\n  V(3, X)"],
  ["enum E\n  { A = 0\n  , B = 1\n@  };\n", "  , P = 2\n", "  , X = 3\n"],
])("rows are joined as their neighbours are in %j", (frame, main, moved) => {
  expect(added("e.h", frame, main, main.replace("P", "X"))).toBe(frame.replace("@", main + moved));
});

describe("a statement that both sides added", () => {
  const OPTION = "  option allow_alias = true;\n";
  const file = (top: string, end: string, other = "") =>
    `syntax = "proto3";\nenum E {\n${top}  A = 0;\n${end}}\nenum F {\n${other}  Z = 0;\n}\n`;
  const [base, main, branch] = [file("", ""), "  P = 1;\n  Q = 1;\n", "  X = 1;\n  Y = 1;\n"];

  test("stands once if they put it at one place", () => {
    expect(merge("e.proto", [base, file(OPTION, main), file(OPTION, branch)])).toBe(
      file(OPTION, main + branch.replaceAll("1", "2")),
    );
  });

  test.each([file(OPTION, main), file("", OPTION + main)])("is a conflict if it would stand twice", (published) => {
    expect(merge("e.proto", [base, published, file("", branch + OPTION)])).toMatch(/allow_alias.* would stand twice/);
  });

  test("stands in each block that it was added to", () => {
    const option = "  option deprecated = true;\n";
    expect(merge("e.proto", [base, file(option, ""), file("", "", option)])).toBe(file(option, "", option));
  });
});

test("two new tables stay two, though their rows are alike", () => {
  const message = (name: string) => `\nmessage ${name} {\n  string name = 1;\n}\n`;
  const frame = `syntax = "proto3";\n${message("Get")}@`;
  expect(added("e.proto", frame, message("Put"), message("Drop"))).toBe(
    frame.replace("@", message("Put") + message("Drop")),
  );
});

describe("a row stays in its own block", () => {
  const frame = 'syntax = "proto3";\nmessage M {\n  int32 a = 1;\n@}\n';
  const oneof = (id: number) => `  oneof kind {\n    int32 p = ${id};\n  }\n`;

  test("beside a new oneof", () => {
    expect(added("e.proto", frame, oneof(2), "  int32 x = 2;\n")).toBe(
      frame.replace("@", `${oneof(2)}  int32 x = 3;\n`),
    );
    expect(added("e.proto", frame, "  int32 x = 2;\n", oneof(2))).toBe(
      frame.replace("@", `  int32 x = 2;\n${oneof(3)}`),
    );
  });

  test.each([
    [
      "e.proto",
      "message M {\nint32 a = 1;\n<int32 b = 2;\n@int32 c = 3;\n>}\n",
      "oneof k {\n",
      "}\n",
      "int32 x = 4;\n",
    ],
    ["e.h", "enum E {\nA = 1,\n<B = 2,\n@C = 3,\n>};\n", "#ifdef BETA\n", "#endif\n", "X = 4,\n"],
  ])("or is a conflict, where main has wrapped its neighbours in %s", (path, text, open, close, row) => {
    const version = (parts: Record<string, string>) => text.replace(/[<@>]/g, (mark) => parts[mark] ?? "");
    const versions = [version({}), version({ "<": open, ">": close }), version({ "@": row })];
    expect(merge(path, versions)).toMatch(/would come to stand within/);
  });

  test("unless the whole table has gone into another", () => {
    const [base, branch] = ["", "X = 3,\n"].map((row) => `enum E {\nA = 1,\n${row}B = 2,\n};\n`);
    const wrapped = (text: string) => `#ifndef E_H\n${text}#endif\n`;
    expect(merge("e.h", [base, wrapped(base), branch])).toBe(wrapped(branch));
  });

  test("so one table that both sides added at different places is a conflict", () => {
    const [base, extra] = [frame.replace("@", ""), "message N {\n  int32 b = 1;\n}\n"];
    expect(merge("e.proto", [base, base + extra, base.replace("message", `${extra}message`)])).toMatch(
      /different blocks/,
    );
  });
});

test.each([
  ["  int32 user_id = 2;\n", "  int32 userId = 2;\n"],
  ["  enum P {\n    UNKNOWN = 0;\n  }\n", "  enum X {\n    UNKNOWN = 0;\n  }\n"],
])("two names that Protocol Buffers takes for one are a conflict: %j %j", (main, branch) => {
  const frame = 'syntax = "proto3";\nmessage M {\n  int32 a = 1;\n@}\n';
  expect(added("e.proto", frame, main, branch)).toMatch(/would share its name/);
});

test("a new docstring stays below its own row", () => {
  const frame = "import enum\nclass E(enum.IntEnum):\n    A = 1\n    B = 2\n@";
  const [docstring, row] = ['    """About B."""\n', "    X = 3\n"];
  expect(added("e.py", frame, docstring, row)).toBe(frame.replace("@", docstring + row));
  expect(added("e.py", frame, row, docstring)).toBe(frame.replace("@", docstring + row));
});

test.each(["next", "any"])(
  "with allocate = %s, a run of drafts passes the other side's run and a reserved range",
  (allocate) => {
    const fields = (name: string, first: number) =>
      Array.from({ length: 300 }, (_, n) => `  int32 ${name}${n} = ${first + n};\n`).join("");
    const frame = 'syntax = "proto3";\nmessage M {\n  int32 a = 1;\n@}\n';
    const main = `${fields("p", 2)}  reserved 302 to 310;\n`;
    expect(added("m.proto", frame, main, fields("x", 2), { allocate })).toBe(
      frame.replace("@", main + fields("x", 311)),
    );
  },
);

describe("a comment that names the next ID", () => {
  const message = (name: string, next: number, fields: string) =>
    `// Next ID: ${next}\nmessage ${name} {\n${[...fields].map((field, n) => `  int32 ${field} = ${n + 1};\n`).join("")}}\n`;
  const file = (next: number, fields: string) =>
    `syntax = "proto3";\n${message("M", next, fields)}${message("Other", 2, "o")}`;

  test.each([
    ["x", 3, 4],
    ["xy", 4, 5],
  ])("follows the drafts %s, and keeps none from its number", (drafts, own, merged) => {
    const sides = [file(2, "a"), file(3, "ap"), file(own, `a${drafts}`)];
    expect(merge("m.proto", sides)).toBe(file(merged, `ap${drafts}`));
  });

  test("is merged as other text where a side has it wrong", () => {
    expect(merge("m.proto", [file(2, "a"), file(9, "ap"), file(2, "ax")])).toBe(file(9, "apx"));
  });
});
