import { expect, test } from "vitest";
import { OTHER_IDS } from "../../../src/engine/ledger/model.js";
import { readTables } from "../../support/table-files.js";

/** Each row as `NAME=ID`, with its IDs in other builds. In the text, `|` ends a line. */
function ids(text: string, included: Record<string, string> = {}) {
  const { ledger, faults } = readTables("a.h", text.replaceAll("|", "\n"), {}, included);
  expect(faults).toEqual([]);
  return ledger.rows
    .map(({ catalogId, abiId, fields }) => `${catalogId}=${abiId}${fields[OTHER_IDS] ? `/${fields[OTHER_IDS]}` : ""}`)
    .join(" ");
}

test.each([
  ["rows under #ifdef", "enum E { A,|#ifdef X|B,|#endif|#ifdef Y|C,|#endif|D };", "A=0 B=1 C=1/2 D=1/2, 3"],
  ["one condition twice", "enum E {|#if X|A,|#endif|#if !X|B,|#endif|C };", "A=0 B=0 C=1"],
  ["a second definition", "#ifdef OLD|enum E { A };|#else|enum E { N, A };|#endif", "N=0 A=1/0"],
  ["a constant", "#ifdef X|const int n = 5;|#else|const int n = 9;|#endif|enum E { A = n };", "A=9/5"],
  ["a default", "#ifdef W|#define N 1|#endif|#ifndef N|#define N 2|#endif|enum E { A = N };", "A=2/1"],
  ["a switch with a default", "#ifndef ON|#define ON 0|#endif|#if ON|enum E { A };|#endif", "A=0"],
  ["versions", "enum E {|#if V >= 3|A,|#endif|#if V >= 2|B,|#endif|C };", "A=0 B=1/0 C=0/1, 2"],
  ["a hard condition", "#if (V >> 8) == 77|enum E { A };|#endif", "A=0"],
  ["a feature test", "#if __has_feature(x) && defined Y|enum E { A };|#endif", "A=0"],
  ["an include guard", "#ifndef G|#define G|enum E { A };|#endif", "A=0"],
  ["dead code", "#define OFF 0|#if OFF|enum E { Z, A };|#elif 0|enum {|#else|enum E { A };|#endif", "A=0"],
  ["two heads", "#ifdef __cplusplus|enum E : int {|#else|enum E {|#endif|A };|enum F { B };", "A=0 B=0"],
  ["two heads under two #ifs", "#if X|enum E {|#endif|#if !X|enum E {|#endif|A };|enum F { B };", "A=0 B=0"],
  ["an anonymous enum", "enum {|#ifdef X|A,|#endif|B };", "A=0 B=0/1"],
  [
    "a union in one build",
    "struct S {|#if U|union {|#endif|int a;|#if U|int t; };|#endif|int b; };|enum F { B };",
    "a=0 t=(t) b=1 B=0",
  ],
])("each branch is a build: %s", (_, text, expected) => {
  expect(ids(text)).toBe(expected);
});

test("a table's builds do not depend on the rest of the file", () => {
  const table = "enum E { A,|#ifdef X|B,|#endif|#ifdef Y|C,|#endif|#ifdef Z|D,|#endif|F };";
  expect(ids(`#if defined X && defined Y|enum G { H };|#endif|${table}`)).toBe(`H=0 ${ids(table)}`);
});

test("a type that differs in another build is a field", () => {
  const { ledger } = readTables("a.h", "struct S {\n#ifdef W\nlong a;\n#else\nint a;\n#endif\n};");
  expect(ledger.rows[0].fields).toEqual({ type: "int", "type in other builds": "long" });
});

const INCLUDED = {
  "base.h": '#pragma once\n#include "more.h"\n#ifdef WIDE\n#define BASE 200\n#else\n#define BASE 100\n#endif\n',
  "more.h": '#include "base.h"\nnamespace n { class K { enum { Step = 4 }; }; }\nenum Theirs { T };\n#define ON 1\n',
  "ops.def": "OP(Add)\nOP(Mul)\n#undef OP\n",
};

test("included files give values, builds and rows, and no tables of their own", () => {
  expect(ids('#include "base.h"|enum E { A = BASE + n::K::Step };', INCLUDED)).toBe("A=104/204");
  expect(ids('#include "base.h"|enum E {|#if ON|A,|#endif|B };', INCLUDED)).toBe("A=0 B=1/0");
  const text = 'enum E {\n#define OP(n) k##n,\n#include "ops.def"\n kNeg };';
  const { rows, places } = readTables("a.h", text, {}, INCLUDED);
  expect(rows).toEqual(["E/kAdd=0", "E/kMul=1", "E/kNeg=2"]);
  expect(places().slice(1)).toEqual([
    ['#include "ops.def"', "implied"],
    ["kNeg", "follows"],
  ]);
});

test("a macro of an included file gives members, however its name is written", () => {
  expect(ids('#include "m.h"|struct S { common; int c; };', { "m.h": "#define common int a; int b\n" })).toBe(
    "a=0 b=1 c=2",
  );
});

test("a .def file is included each time, and undefines its macro each time", () => {
  const use = '#define OP(n) int n;|#include "ops.def"|';
  expect(ids(`${use}${use}enum E { OP(X) };`, INCLUDED)).toBe("OP(X)=(0 + OP(X))");
});

test("the parts of an included list that are not asked for are no builds", () => {
  const parts = { "all.def": "#ifdef TY\nTY(Int)\n#undef TY\n#endif\n#ifdef OP\nOP(Add)\n#undef OP\n#endif\n" };
  expect(ids('enum E {|#define OP(n) n,|#include "all.def"|Neg };', parts)).toBe("Add=0 Neg=1");
});

test("a version is read anew where only what it uses has changed", () => {
  const text = (base: number) => `#define B ${base}|constexpr int k = B;|enum E { A = k };`;
  expect([1, 2, 1].map((base) => ids(text(base)).split(" ").at(-1))).toEqual(["A=1", "A=2", "A=1"]);
});

test("an included file counts even where the file makes sense without it", () => {
  const text = '#include "b.h"|#ifndef BASE|#define BASE 10|#endif|enum E { A = BASE };';
  expect(ids(text, { "b.h": "#define BASE 20\n" })).toMatch(/^A=20/);
  const struct = '#include "b.h"\nstruct S { char a; int b; };';
  expect(readTables("a.h", struct, {}, { "b.h": "#pragma pack(1)\n" }).ledger.rows[1].fields.packing).toBeDefined();
});
