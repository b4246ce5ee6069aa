// A version that is read after others must give exactly what it gives alone.
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { memorySnapshot } from "../../../src/core/snapshot.js";
import { readTableFiles } from "../../../src/engine/formats/tables/files.js";
import { parseTables } from "../../../src/engine/formats/tables/parse.js";
import { type ParsedLedger, readablePart } from "../../../src/engine/ledger/format.js";
import type { Ledger } from "../../../src/engine/ledger/model.js";
import { NO_INCLUDES } from "../../../src/engine/readers/includes.js";
import { readerOf } from "../../../src/engine/readers/index.js";
import type { TableLedger } from "../../../src/engine/readers/layout.js";
import { Memory } from "../../../src/engine/readers/memory.js";
import { layoutOf, specOf } from "../../support/table-files.js";

/** A file is a list of parts in a frame. Each part is made from two small numbers, so that parts often meet. */
interface Language {
  keys?: object;
  frame(parts: string[], variant: number): string;
  parts: ((a: number, b: number) => string)[];
}

/** An `#if` around so much is read line by line, and a shorter one as a whole. */
const LONG = `// ${"long ".repeat(3300)}`;

const LANGUAGES: Record<string, Language> = {
  "a.h": {
    frame: (parts, n) =>
      n % 2
        ? `#ifndef A_H\n#define A_H\n#include "b.h"\nextern "C" {\n${parts.join("\n")}\n}\n${LONG}\n#endif\n`
        : `${parts.join("\n")}\n`,
    parts: [
      (a, b) => `typedef enum E${a} { E${a}_A = ${b}, E${a}_B, E${a}_OLD = E${a}_B, E${a}_COUNT } E${a};`,
      (a, b) => `enum E${a} : ${b % 2 ? "char" : "long"} { E${a}_A = E${b}_B + 1, E${a}_B = OP_${b} };`,
      (a, b) => `enum { N${a},\n#ifdef F${b}\n N${a}_X,\n#endif\n N${a}_Y = ${b} };`,
      (a, b) => `struct S${a} { E${b} e; struct S${b} s; T${b} t[OP_${a}]; int last; };`,
      (a, b) => `typedef ${b % 2 ? "int" : `struct S${b}`} T${a};`,
      (a, b) => `#define OP_${a} ${b}`,
      (a, b) => `#define OP_${a} OP_${b}\n`,
      (a, b) => `#define OP_${a}_MAX (E${b}_B + 0x${a})`,
      (a) => `#undef OP_${a}`,
      (a, b) => `#ifndef F${a}\n#define F${a} ${b}\n#endif`,
      (a, b) => `#if F${a} > ${b}\ntypedef char T${a};\n#else\ntypedef long T${a};\n#define OP_${b} 9\n#endif`,
      (a, b) => `#ifdef F${a}\nstruct S${b} { int only; };\n#endif`,
      (a, b) => `static const T${b} K_${a} = ${a + b};`,
      (a, b) => `namespace n${a} {\nenum E${b} { E${b}_A = ${a} };\nconst int K_${a} = K_${b};\n}`,
      (a, b) => `#define MAKE(n) typedef struct { T${a} x; } S##n;\nMAKE(${b})`,
      (a) => `MAKE(${a})`,
      (a, b) => `#define LIST${a}(X) X(a, ${b}) X(b, 7)`,
      (a, b) => `#define X(n, v) L${a}_##n,\nenum L${a} { LIST${b}(X) };\n#undef X`,
      (a, b) => `ROW(r${a}, ${b})`,
      (a) => (a % 2 ? "#pragma pack(push, 1)" : "#pragma pack(pop)"),
      (a, b) => `#define last ${a % 2 ? `last${b}` : "last"}`,
      (a, b) => `int call${a}(T${b} t); // one`,
      (a, b) => `#if F${a}\n${LONG}\ntypedef int T${b};\n#endif`,
      (a, b) => `const int K_${a} = K_${b};`,
      (a) => ['#include "b.h"', '#include "c.h"', "#include <other.h>", '#if F1\n#include "c.h"\n#endif'][a],
      (a) => ["const", "API", "= 1;", "{ int x; }"][a],
      (a) => (a % 2 ? "" : "/* A comment */"),
    ],
  },
  "long-enum.h": {
    frame: (parts, n) =>
      `enum Base { BASE = ${n} };\nnamespace n {\ntypedef enum ${["", "Op", "class Op", "Op : short"][n]} {\nFIRST = 0,\n` +
      `${[0, 1, 2, 3].map((k) => `R${k} = ${k}, ${LONG.slice(0, 1500)}\n${parts.slice(k * 4, k < 3 ? k * 4 + 4 : 99).join("\n")}`).join("\n")}` +
      "\nLAST = 99 } Op;\nstruct S { Op op; int last; };\nenum User { U = ROW_WITH_A_LONG_NAME_1, V = Op::R2 };\n}\n",
    parts: [
      ...[0, 1, 2, 3, 4, 5].map((n) => (a, b) => `ROW_WITH_A_LONG_NAME_${a + n * 4} = ${10 + b + n * 4},`),
      (a, b) => `ALIAS_WITH_A_LONG_NAME_${a} = R${b},`,
      (a, b) => `ALIAS_WITH_A_LONG_NAME_${a} = ROW_WITH_A_LONG_NAME_${b},`,
      (a, b) => `SECOND_ALIAS_${a} = ALIAS_WITH_A_LONG_NAME_${b},`,
      (a, b) => `SUM_${a} = (Op::R${a} + BASE + ${b}), // a, b`,
      (a, b) => `WIDE_${a} = ${["-1", "0x80000000", "0x100000000", "UNKNOWN(1, 2)"][b]},`,
      (a, b) => `#ifdef F${a}\nROW_WITH_A_LONG_NAME_${b} = 7${a},\n#endif`,
      (a, b) => (a > 0 ? "" : ["IMPLIED,", "#define R3 RENAMED", "X = 1 } Half; enum Rest { Y = 1,", "Z = 1"][b]),
    ],
  },
  "a.json": {
    keys: { rows: ["ops[]", "sets[set].ops[]", "map.*"], id: "id", name: "name", aliases: "also", pinned: ["more"] },
    frame: (parts, n) =>
      `{ "sets": [{ "set": "s${n}", "max": ${n}, "ops": [\n${parts.slice(0, 4).join(",\n")}] }],\n` +
      `"ops": [${parts.slice(4, -2).join(",\n")}],\n"map": {${parts.slice(-2).map((part, at) => `"k${at + n}": ${part}`)}} }`,
    parts: [
      (a, b) => `{ "name": "op${a}", "id": ${b} }`,
      (a, b) => `{ "id": "0x${b}", "name": "op${a}", "also": ["op${b}"], "more": [{ "id": ${a} }] }`,
      (a, b) => `/* ${b} */ { "name": "num_ops", "id": ${a} }`,
      (a, b) => `${a}${b || ""}`,
    ],
  },
  "a.xml": {
    keys: { provisional: ["kind = k1"] },
    frame: (parts, n) =>
      `${n === 3 ? '<!DOCTYPE r [<!ENTITY e "7">]>' : ""}<registry><enums name="T${n % 2}" kind="k${n}">\n` +
      `${parts.slice(0, 4).join("\n")}</enums>\n<extensions>${parts.slice(4).join("\n")}</extensions></registry>`,
    parts: [
      (a, b) => `<enum name="E${a}" value="${b || "&e;"}"/>`,
      (a, b) => `<enum name="E${a}" alias="E${b}"/>`,
      (a, b) =>
        `<extension number="${b}" name="x${a}" supported="${a + b === 3 ? "disabled" : "yes"}"><require>` +
        `<enum extends="T0" offset="${a}" name="X${a}"/><enum name="Y${b}" alias="E${a}"/></require></extension>`,
      (a, b) => `<ops><op><name>op${a}</name><id>${b}</id></op></ops>`,
      (a) => `<name>n${a}</name>`,
    ],
  },
  "a.fbs": {
    frame: (parts) => parts.join("\n"),
    parts: [
      (a, b) => `enum T${a} : byte { A = ${b}, B }`,
      (a, b) => `union T${a} { T${b}, U${b} }`,
      (a, b) => `table U${a} { t: T${b} = B; u: T${a}; n: int (id: "${b}"); }`,
      (a) => `namespace n${a % 2};`,
      (a) => `// ${a}`,
    ],
  },
  "a.proto": {
    frame: (parts, n) => `${["", 'syntax = "proto3";', 'edition = "2023";'][n % 3]}\n${parts.join("\n")}`,
    parts: [
      (a, b) => `enum T${a} { A = ${b}; B = 5; reserved 9; }`,
      (a, b) => `message T${a} { repeated T${b} t = 1; int32 n = 2; message In { T${a} back = ${b + 1}; } }`,
      (a, b) => `extend T${a} { optional p0.T${b} more = 10${b}; }`,
      (a) => `package p${a % 2};`,
      (a) => `option features.field_presence = ${a % 2 ? "IMPLICIT" : "EXPLICIT"};`,
    ],
  },
};

const COMMON = `typedef short T3; int f(void);\nMAKE(2)\nenum {\n#if F1\nE3_A,\n#endif\nE3_B };\nnamespace n1 { const int K_2 = 4; }\n`;
/** The versions of what a file includes. */
const INCLUDED = [
  ...["#define OP_3 0", "#define OP_3 1", "#define OP_2 OP_1", "struct S1 { long l; };", "struct S1 { char c; };"],
  ...['#include "c.h"', "#define F2 9", "#define last first", "#pragma pack(2)", "enum { E1_B = 9 };", "const", ""],
].flatMap((more) =>
  [5, 6].map((n) => ({
    "b.h": { path: "b.h", text: `${COMMON}${more}\n` },
    "c.h": { path: "c.h", text: `#define OP_1 ${n}\ntypedef long T1;\n` },
  })),
);

function outcome(parsed: ParsedLedger, withLayout: boolean) {
  const { faults, counters, guessed, partial } = parsed;
  const ledger = readablePart(parsed);
  const lines = ledger?.rows.map((_, index) => ledger.lineOf(index));
  const rest = withLayout && ledger && [ledger.unguarded?.(), layoutOf(ledger)];
  return { faults, counters, guessed, held: partial?.held, rows: ledger?.rows, lines, rest };
}

describe.each(Object.entries(LANGUAGES))("%s", (path, { keys = {}, frame, parts }) => {
  const spec = specOf(path, keys);
  const part = fc.tuple(fc.constantFrom(...parts), fc.nat(3), fc.nat(3)).map(([make, a, b]) => make(a, b));
  const seldom = <Value>(value: fc.Arbitrary<Value>) =>
    fc.oneof({ arbitrary: fc.constant(undefined), weight: 8 }, { arbitrary: value, weight: 1 });
  const edit = fc.record({
    at: fc.nat(40),
    cut: fc.nat(2),
    added: fc.array(part, { maxLength: 2 }),
    movedTo: seldom(fc.nat(40)),
    variant: seldom(fc.nat(3)),
    included: seldom(fc.constantFrom(...INCLUDED)),
    lostCharacter: seldom(fc.nat()),
    withLayout: seldom(fc.constant(true)),
  });

  test("each version of a random history gives what it gives alone", () => {
    const start = fc.array(part, { minLength: 6, maxLength: 16, size: "max" });
    const property = fc.property(start, fc.array(edit, { minLength: 10 }), (first, edits) => {
      const now = [...first];
      let [known, shape]: [Ledger | undefined, number] = [undefined, first.length % 4];
      let others = INCLUDED[0];
      for (const { at, cut, added, movedTo, variant, included, lostCharacter, withLayout = false } of edits) {
        const gone = now.splice(at % (now.length + 1), cut, ...added);
        if (movedTo !== undefined) now.splice(movedTo, 0, ...gone);
        [shape, others] = [variant ?? shape, included ?? others];
        const text = frame(now, shape);
        const lost = lostCharacter === undefined ? text.length : lostCharacter % (text.length + 1);
        const bytes = Buffer.from(text.slice(0, lost) + text.slice(lost + 1));
        const chained = parseTables(bytes, path, spec, known, (name) => others[name]);
        const alone = parseTables(bytes, path, spec, undefined, (name) => others[name] && { ...others[name] });
        expect(outcome(chained, withLayout)).toEqual(outcome(alone, withLayout));
        known = chained.ledger ?? known;
      }
    });
    fc.assert(property, { seed: Number(process.env.SEED ?? 14), numRuns: Number(process.env.FUZZ_RUNS ?? 200) / 5 });
  });

  test("the items and rows that a version leaves alone are the very objects of the version before", () => {
    const own = [0, 1, 2, 3].map((n) => parts[0](n, n + 1));
    const texts = [own.slice(0, 3), [...own.slice(0, 2), own[3], own[2]]].map((some) => frame(some, 0));
    const memory = new Memory();
    const [items, later] = texts.map((text) => readerOf(spec, path).read(text, path, spec, NO_INCLUDES, memory));
    expect(later).toContain(items.find(({ beside }) => !beside));
    const before = parseTables(Buffer.from(texts[0]), path, spec).ledger;
    expect(parseTables(Buffer.from(texts[1]), path, spec, before).ledger.rows).toContain(before.rows[0]);
  });
});

// Each `|` stands for other declarations, and `[[old~new]]` is the change. It must reach a row whose text stays.
test.each([
  "enum A { X = [[1~2]] }; | enum B { Y = X };",
  "enum A : [[char~long]] { X }; | struct S { A a; }; | struct T { S s; int last; };",
  "#define N [[1~2]]\n | #define M N\n | enum B { Y = M };",
  "[[~#define Y Z]]\n | enum B { Y };",
  "#define N 1\n | [[~#undef N]]\n | enum B { Y = N };",
  "[[#define N 1~]]\n | enum B { Y = N }; | [[~#define N 1]]\n",
  "[[enum A { X = 1 };~]] | enum B { Y = X }; | [[~enum A { X = 1 };]]",
  "#define N [[1~2]]\n | #define M N\n | #if M == 1\nenum B { Y };\n#else\nenum B { Z };\n#endif\n",
  "#define N_1 [[1~0]]\n | #define JOIN(n) N_##n\n | #if JOIN(1)\nenum B { Y };\n#endif\n",
  `#define N [[1~0]]\n | #if N\n${LONG}\n | enum B { Y }; | #endif\n`,
  "[[~#ifdef F]]\ntypedef char T;\n[[~#endif]]\n | [[~typedef long T;]] | struct S { T t; };",
  "[[~enum B { W };]] | enum B { Y };",
  "#define OPS(X) X(a, 1) X(b, 2)\n | #define NAME(n, v) n,\n | [[~enum B { OPS(NAME) };]]",
  "OP(a, 1)\n | [[~OP(b, 2)]]\n",
  "[[~#pragma pack(1)]]\n | struct S { char a; int b; };",
  "#ifndef OP\n#define OP(n)\n#endif\n#ifndef JUMP\n#define JUMP(n)\n#endif\n | OP(add)\n[[~int f(void);]]JUMP(to_a_label_that_is_far)\n",
  "[[~const]] int K_A = 1;\nconst int K_B = 2;",
  "[[~/*]] enum B { Y }; | /* */",
])("a change in C reaches all that depends on it: %#", (both) => {
  const others = (n: number) => `\nenum Other${n} { FIRST_${n}, SECOND_${n} };\nint function${n}(int argument);\n`;
  const apart = `| ${both} |`.replace(/ ?\| ?/g, (_, at) => others(at));
  expectChangeReachesRows("a.h", apart);
});

/** In a long enum, each `|` stands for other rows. */
const longEnum = (rows: string) => {
  let count = 0;
  const others = () => [...Array(80).keys()].map(() => `\nOTHER_ROW_${++count} = ${count + 100},`).join("");
  const body = `| ${rows} |`.replace(/ ?\| ?/g, () => `${others()}\n`);
  return `typedef enum {${body} LAST = 9 } Op;\nstruct S { Op op; };\nstruct T { struct S s; int last; };\n`;
};

test.each([
  "A = [[1~2]], | B = A + 1,",
  "A = [[1~2]], | B = A, | C = B,",
  "A = 1, | B = A, | [[~C = A,]]",
  "[[A = 1,~]] | B = A, | [[~A = 1,]]",
  "A = 1, | [[~WIDE = 0x100000000,]]",
  "WIDE = 0x100000000, | A = [[1~2]],",
  "A = 1, | [[~B,]]",
  "A = 1, | [[~#ifdef F\nA = 2,\n#endif]]",
  "[[~#if 0]] | A = 1, | [[~#endif]]",
  "A = 1, | | [[~B = 2 } Half; enum Rest { C = 3,]] | |",
])("a change in a long enum reaches all that depends on it: %s", (rows) => {
  expectChangeReachesRows("a.h", longEnum(rows));
});

test("a row that is added to a long enum leaves the items of the others alone", () => {
  const [spec, memory] = [specOf("a.h", {}), new Memory()];
  const read = (rows: string) => readerOf(spec, "a.h").read(longEnum(rows), "a.h", spec, NO_INCLUDES, memory);
  const items = read("A = 1, |");
  expect(read("A = 1, | B = 2,")).toContain(items.find(({ name }) => name === "A"));
});

test("a row that is added at the end of a file's last enum leaves the others alone too", () => {
  const [spec, memory] = [specOf("a.h", {}), new Memory()];
  const rows = (count: number) => [...Array(count).keys()].map((n) => `OP_${n} = ${n},\n`).join("");
  const read = (count: number) =>
    readerOf(spec, "a.h").read(`enum Op {\n${rows(count)}};\n`, "a.h", spec, NO_INCLUDES, memory);
  const items = read(400);
  expect(read(401)).toContain(items[200]);
});

test.each([
  ["#define N [[1~2]]\n", "enum B { Y = N };"],
  ["[[~#define Y Z]]\n", "enum B { Y };"],
  ['const char *url = "//"; enum { N = [[1~2]] };\n', "enum B { Y = N };"],
  ["enum { N = [[1~2]] };\n", "enum B { Y = N };"],
  ["struct S { [[char~long]] c; };\n", "struct T { S s; int last; };"],
  ["namespace [[a~b]] {\n", "enum B { Y }; enum B2 { Z = a::Y }; }"],
])("a change in an included file reaches all that depends on it: %s", (both, own) => {
  const spec = specOf("a.h", {});
  const bytes = Buffer.from(`#include "b.h"\nenum A { X = UNKNOWN };\nint one_function(int);\n${own}\n${LONG}\n`);
  const [before, after] = sidesOf(both).map((text) => () => ({ path: "b.h", text }));
  const first = parseTables(bytes, "a.h", spec, undefined, before);
  const [chained, alone] = [first.ledger, undefined].map((known) => parseTables(bytes, "a.h", spec, known, after));
  expect(alone.ledger.rows).not.toEqual(first.ledger.rows);
  expect(outcome(chained, true)).toEqual(outcome(alone, true));
});

test("a C file that loses its last declaration becomes a list of its macros' uses", () => {
  const prototypes = "int one_function(int argument);\nint another_function(int argument);\n";
  expectChangeReachesRows("a.h", `[[enum A { X = N };~]]\n${prototypes}OP(add)\nOP(mul)\n${prototypes}`);
});

test("a declaration that comes to stand on a directive's line is part of the directive", () => {
  expectChangeReachesRows("a.h", "enum A { X };\n#define N 1[[\n~]]enum B { FIRST_ROW, SECOND_ROW };\nenum C { Z };\n");
});

test("a schema's statement that has no end is refused, since later text would be part of it", () => {
  const { faults } = parseTables(Buffer.from("enum E { A = 0; }\npackage a\n"), "a.proto", specOf("a.proto", {}));
  expect(faults).toMatchObject([{ line: 2, message: "expected `;`, and found the end; the file may be truncated" }]);
});

test("a version and its included files can still be asked about, after later ones", async () => {
  const spec = specOf("a.h", {});
  const textWith = (value: string) =>
    `#include "b.h"\nnamespace n {\nenum A { X = 1 };\nint one_function(int argument);\nenum B { Y = ${value} };\n}\n`;
  const read = (value: string, known?: Ledger) =>
    readTableFiles(memorySnapshot({ "a.h": textWith(value), "b.h": "#define N 7\n" }), "a.h", spec, known);
  const { ledger } = await read("X + 1");
  expect((await read("3", ledger)).ledger.rows[1].abiId).toBe("3");
  expect(layoutOf(ledger).rows).toHaveLength(2);
  expect((await read("N", ledger)).ledger.rows[1].abiId).toBe("7");
  expect((ledger as TableLedger).reread(Buffer.from(textWith("N"))).ledger.rows[1].abiId).toBe("7");
});

function sidesOf(both: string): string[] {
  return ["$1", "$2"].map((side) => both.replace(/\[\[(.*?)~(.*?)\]\]/gs, side));
}

function expectChangeReachesRows(path: string, both: string): void {
  const [before, after] = sidesOf(both).map((text) => Buffer.from(text));
  const spec = specOf(path, {});
  const first = parseTables(before, path, spec);
  const [chained, alone] = [first.ledger, undefined].map((known) => parseTables(after, path, spec, known));
  expect(alone.ledger.rows).not.toEqual(first.ledger.rows);
  expect(outcome(chained, true)).toEqual(outcome(alone, true));
}
