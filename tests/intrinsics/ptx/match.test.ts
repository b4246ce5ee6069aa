import fc from "fast-check";
import { expect, test } from "vitest";
import { readClaim } from "../../../src/intrinsics/catalog/shard/support.js";
import { firstPtx, writeClaim } from "../../../src/intrinsics/ptx/claim.js";
import { llvmCall, llvmString } from "../../../src/intrinsics/ptx/llvm-call.js";
import { couldEmit, emittedTemplates, matchProbe } from "../../../src/intrinsics/ptx/match.js";
import type { Operand, Operation } from "../../../src/intrinsics/ptx/operation.js";
import {
  formatTokens,
  type PtxFunction,
  parsePtx,
  parseStatements,
  tokenize,
} from "../../../src/intrinsics/ptx/parse.js";
import { probeConstants } from "../../../src/intrinsics/ptx/probe-ir.js";
import { BASE_TABLE } from "../../../src/intrinsics/ptx/targets.js";

const seeded = { seed: 5, numRuns: 300 };
const word = (name: string, more = {}): Operand => ({
  name,
  type: { kind: "scalar", scalar: "u32" },
  llvmTypes: ["i32"],
  description: "",
  ...more,
});
const pair = word("d", { type: { kind: "array", scalar: "u32", length: 2 }, llvmTypes: ["i32", "i32"] });
const operation = (ptx: string[], more = {}): Operation => ({
  id: "op",
  llvm: { symbol: "llvm.op", name: "llvm.op" },
  args: [word("a"), word("n", { immediate: true, range: [0, 16] }), word("b")],
  results: [pair],
  ptx,
  instruction: "op",
  effects: [],
  ...readClaim("all", "", ""),
  ...more,
});
const source = (body: string) => `.version 8.0
.target sm_90
.extern .func other(.param .b32 x);
.visible .func (.param .align 4 .b8 func_retval0[8]) f(.param .b32 f_param_0, .param .b32 f_param_1)
{
  .reg .b32 %r<9>; // a comment; with { braces
  ld.param.b32 %r1, [f_param_0];
  ld.param.b32 %r2, [f_param_1];
  ${body}
  st.param.v2.b32 [func_retval0], {%r3, %r4};
  ret;
}`;
const compiled = (body: string) => parsePtx(source(body)).functions.get("f") as PtxFunction;
const TEMPLATE = "op.shared::cta.b32 {$d}, [$a], $b, $n";

test.each([
  ["as written", "op.shared::cta.b32 {%r3, %r4}, [%r1], %r2, 15;"],
  ["over several lines, with a hexadecimal literal", "op.shared::cta.b32\n{%r3,\n%r4}, /* ; */ [ %r1 ], %r2, 0xFU;"],
  [
    "through scratch registers",
    "{ .reg .b32 %t; mov.b32 %t, %r2; op.shared::cta.b32 {%r5, %r4}, [%r1], %t, 15; } cvt.u32.u16 %r3, %r5;",
  ],
])("an instruction matches %s, and is written back as its template", (_, body) => {
  expect(matchProbe(operation([TEMPLATE]), compiled(body)).matches).toBe(true);
  expect(emittedTemplates(operation([]), compiled(body))).toEqual([TEMPLATE]);
});

test.each([
  ["another modifier", "op.shared::cta.b32.x {%r3, %r4}, [%r1], %r2, 15;"],
  ["swapped arguments", "op.shared::cta.b32 {%r3, %r4}, [%r2], %r1, 15;"],
  ["swapped results", "op.shared::cta.b32 {%r4, %r3}, [%r1], %r2, 15;"],
  ["a register for an address", "op.shared::cta.b32 {%r3, %r4}, %r1, %r2, 15;"],
  ["another immediate", "op.shared::cta.b32 {%r3, %r4}, [%r1], %r2, 14;"],
  ["a literal for a register", "op.shared::cta.b32 {%r3, %r4}, [%r1], 2, 15;"],
  ["one more operand", "op.shared::cta.b32 {%r3, %r4}, [%r1], %r2, 15, %r2;"],
  ["a guard", "@%p1 op.shared::cta.b32 {%r3, %r4}, [%r1], %r2, 15;"],
  ["a comment", "// op.shared::cta.b32 {%r3, %r4}, [%r1], %r2, 15;"],
  ["a second copy", "op.shared::cta.b32 {%r3, %r4}, [%r1], %r2, 15;".repeat(2)],
  ["an instruction besides", "op.shared::cta.b32 {%r3, %r4}, [%r1], %r2, 15; mov.u32 %r7, %clock;"],
])("%s is no match", (_, body) => {
  expect(matchProbe(operation([TEMPLATE]), compiled(body)).matches).toBe(false);
});

test("several instructions must come in order, and _ is any operand", () => {
  const fn = compiled("neg.s32 %r5, %r2; op {%r3, %r4}, [%r1], {%r5, %r5};");
  const templates = ["neg.s32 _, $b", "op {$d}, [$a], _"];
  expect(matchProbe(operation(templates), fn).matches).toBe(true);
  expect(matchProbe(operation(templates.toReversed()), fn).matches).toBe(false);
});

test("immediates are probed at the top of their ranges, and differ where they can", () => {
  const args = [word("f", { fixed: 7 }), ...["m", "n"].map((name) => word(name, { immediate: true, range: [0, 8] }))];
  args.push(
    word("size", { immediate: true, range: [4, 17], values: [4, 16] }),
    word("one", { immediate: true, range: [5, 6] }),
  );
  expect([...probeConstants({ args }).values()]).toEqual([7, 6, 5, 16, 5]);
});

test("a shard's text cannot close the string of its inline assembly, or name a register of its own", () => {
  const plain = operation([], { llvm: null, asm: 'op {$d}, $a, $n, $b; // "é\\\n$0' });
  expect(llvmCall(plain, (arg) => `%${arg.name}`)).toBe(
    '{i32, i32} asm "op {$0, $1}, $2, $3, $4; // \\22\\c3\\a9\\5c\\0a$$0;", "=r,=r,r,n,r"(i32 %a, i32 %n, i32 %b)',
  );
  fc.assert(
    fc.property(fc.string({ unit: "binary" }), (text) => /^"(?:[ !#-[\]-~]|\\[\da-f]{2})*"$/.test(llvmString(text))),
    seeded,
  );
});

const fragments =
  "{ } [ ] ( ) , ; : @ ! | _ $a $d.1 $n %r1 %r3 15 0f 0x -1 op mov.b32 ld.param.b32 st.param.v2.b32 .reg /* // \n".split(
    " ",
  );
const noise = fc
  .array(fc.oneof(fc.constantFrom(...fragments, "\n.func g() {", " "), fc.string({ maxLength: 3 })), { maxLength: 30 })
  .map((parts) => parts.join(" "));

test("no PTX and no template makes the parser or the matcher throw", () => {
  fc.assert(
    fc.property(noise, noise, (body, template) => {
      for (const fn of parsePtx(source(body)).functions.values()) {
        expect(matchProbe(operation([template]), fn).matches).toBeTypeOf("boolean");
        expect(emittedTemplates(operation([]), fn).join()).not.toContain(";");
      }
    }),
    seeded,
  );
});

test("a statement that is written out reads back the same", () => {
  fc.assert(
    fc.property(noise, (body) => {
      for (const { tokens } of parseStatements(body)) expect(tokenize(formatTokens(tokens))).toEqual(tokens);
    }),
    seeded,
  );
});

test("any set of targets and floors is written as a claim that reads back the same", () => {
  const floors = fc.array(fc.constantFrom(...BASE_TABLE.ptxVersions), { minLength: 1, maxLength: 3 });
  const targets = fc.oneof(
    fc.subarray([...BASE_TABLE.targets], { minLength: 1 }),
    fc.nat(BASE_TABLE.targets.length - 1).map((from) => BASE_TABLE.targets.slice(from)),
  );
  fc.assert(
    fc.property(targets, floors, (some, versions) => {
      const support = some.map(({ name }, index) => ({
        target: name,
        ptx: Math.max(Number(firstPtx(name)), Number(versions[(index >> 2) % versions.length])).toFixed(1),
      }));
      const claim = writeClaim({ support });
      expect(readClaim(claim.targets, claim.minimum_ptx ?? "", "").support).toEqual(support);
    }),
    seeded,
  );
});

test("a line that one entry can give is not taken for another's with the same template", () => {
  const entry = (args: Operand[]) => operation(["op $a, $b"], { args, results: [] });
  expect(couldEmit(entry([word("a", { fixed: 1 }), word("b")]), ["op 1, %r1"])).toBe(true);
  expect(couldEmit(entry([word("a"), word("b", { fixed: 1 })]), ["op 1, %r1"])).toBe(false);
});
