import { describe, expect, test } from "vitest";
import { Dice } from "../../../model/dice.js";
import { readTables } from "../../../support/table-files.js";
import { times } from "./changes.js";

const MARKS = [
  ..."{}[]()<>;:,.=-#\"'\\\n!0",
  "/*",
  "//",
  "[{",
  "0x",
  "#endif",
  "#ifdef A\n",
  "9".repeat(200),
  "\u2028",
];

describe.each([
  [
    "a.proto",
    'package p; message M { enum E { A = 0; } optional E e = 1 [default = A]; map<int32, M> m = 2; reserved 3 to 4, 6; option (o) = { a: "b" }; }',
    "message M {".repeat(40),
  ],
  [
    "a.fbs",
    'enum E : ubyte (bit_flags) { A, B = 3 } union U { T } table T { e: E = "A B" (id: 0); u: [U] (id: 2); f: float = 1e3 (id: 3); }',
    `rpc_service S ${"{".repeat(40)}`,
  ],
  [
    "a.td",
    "class C<int n> { bits<4> id = n; } multiclass M<int n> { def a : C<!add(n, 1)>; } defm X : M<1>; foreach i = 3-4 in def Y#i : C<i>; def Z : C<7> { let id{0} = 1; list<C> l = [C<2>]; }",
    `def X : C<${"[".repeat(40)}`,
  ],
])("%s", (path, text, deep) => {
  test("a file that is cut short is refused", () => {
    for (const cut of [text.slice(0, -1), `${text} /* a`, `${text} "a`])
      expect(readTables(path, cut).faults).toEqual([expect.stringContaining("the file may be truncated")]);
  });

  test("nesting is limited", () => {
    expect(readTables(path, deep).faults).toEqual(["1: this nests deeper than the limit of 32 levels"]);
  });

  test("a merge's conflict is named", () => {
    const conflicted = `<<<<<<< ours\n${text}\n=======\n>>>>>>> theirs\n`;
    expect(readTables(path, conflicted).faults).toEqual([expect.stringContaining("conflict")]);
  });

  test("a damaged file is refused, or read with each ID inside its row", () => {
    const dice = new Dice(1);
    const offsets = times(text.length, (at) => at);
    const damage = (whole: string, at = dice.pick(offsets)) =>
      whole.slice(0, at) + dice.pick([dice.pick(MARKS), ""]) + whole.slice(at + dice.pick([0, 1, 4]));
    for (const damaged of times(1000, (n) => (n % 2 ? damage(text) : damage(damage(text))))) {
      const { ledger, faults, places } = readTables(path, damaged);
      if (!ledger) expect(faults, damaged).toHaveLength(1);
      for (const [row, id] of ledger ? places() : [])
        if (!["implied", "follows", "position"].includes(id)) expect(row, damaged).toContain(id);
    }
  });
});
