import { spawnSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { InvalidInput } from "../../../src/core/errors.js";
import { cReader } from "../../../src/engine/readers/c/reader.js";
import { NO_INCLUDES } from "../../../src/engine/readers/includes.js";
import { lacks } from "../../support/sandbox.js";
import { hasProgram } from "../../support/tools.js";

const clang = ["clang-22", "clang"].find(hasProgram);
const read = (text: string, path: string) => cReader.read(text, path, { format: "c" }, NO_INCLUDES);
const anyOf = (words: string) => fc.constantFrom(...words.split(","));

const PRELUDE = `typedef unsigned short Half;
#define BIT(n) (1u << (n))
#define JOIN(a, b) a ## b
#define FIRST(a, ...) a
#define SUM(...) ADD(__VA_ARGS__)
#define ADD(a, b) a + b
#ifdef WIDE
#define BASE 0x100L
#else
#define BASE 7
#endif
enum Old { Small = 3, Negative = -2 };
`;
const FUNCTION = "constexpr Half pack(unsigned char a, long b) { return static_cast<int>(a) << 4 | b; }\n";
const literal = anyOf(
  String.raw`0,1,017,0b101,0x7fffffff,0x80000000,2147483648,5u,9L,0xFFFFFFFFFFull,'a','\n','\377','\x41','ab',BASE,Small,Negative,BIT(31),sizeof(Half)`,
);
const type = anyOf("int,unsigned,Half,signed char,long,unsigned long long");

function expressionIn(isCpp: boolean) {
  return fc.letrec<{ any: string }>((tie) => ({
    any: fc.oneof(
      { maxDepth: 3 },
      literal,
      fc.tuple(anyOf("~,-,!,+"), tie("any")).map(([mark, a]) => `${mark}(${a})`),
      fc.tuple(tie("any"), anyOf("+,-,*,&,|,^,==,>=,&&,||"), tie("any")).map((parts) => parts.join(" ")),
      fc.tuple(tie("any"), anyOf("/ 3,% 5u,>> 2,<< 1")).map(([a, rest]) => `((${a}) ${rest})`),
      fc.tuple(type, tie("any")).map(([to, a]) => `(${to})(${a})`),
      fc.tuple(tie("any"), tie("any"), tie("any")).map(([a, b, c]) => `(${a} ? ${b} : ${c})`),
      fc
        .tuple(anyOf(isCpp ? "SUM,FIRST,pack" : "SUM,FIRST"), tie("any"), tie("any"))
        .map(([f, a, b]) => `${f}(${a}, ${b})`),
      fc.constant("JOIN(1, 2u)"),
    ),
  })).any;
}

/** An enum, a macro, a constant and a struct, with `@` where a number makes their names unique. */
function headerIn(isCpp: boolean) {
  const value = expressionIn(isCpp);
  const member = anyOf("int #;,char #[BASE];,void (*#)(int);,struct { long #; };,Half # __attribute__((aligned(8)));");
  return fc.tuple(value, value, value, type, fc.boolean(), fc.array(member, { minLength: 1, maxLength: 4 })).map(
    ([a, b, c, to, isFixed, members]) => `
enum E@ ${isFixed && isCpp ? ": long" : ""} { A@ = (int)(${a}) / 2, B@,
#ifdef WIDE
  W@,
#endif
  C@, D@ = (unsigned)(${b}), F@ = ~D@ / 2 };
#define M@ (${c})
${isCpp ? `constexpr ${to} K@ = ${c};` : ""}
struct S@ { ${members.map((text, n) => text.replace("#", `m${n}`)).join(" ")} };
`,
  );
}

test.skipIf(lacks(clang)).each(["c", "cpp"])(
  "random headers have the values and the order that clang gives them: %s",
  (extension) => {
    const isCpp = extension === "cpp";
    const parts = fc
      .sample(headerIn(isCpp), { seed: 24, numRuns: 200 })
      .map((text, n) => text.replaceAll("@", `_${n}`));
    const text = PRELUDE + (isCpp ? FUNCTION : "") + parts.join("");
    const items = read(text, `a.${extension}`);
    expect(items.filter(({ id }) => id === undefined)).toEqual([]);
    expect(items.filter(({ name }) => /^[ABCDFWM]_/.test(name))).toHaveLength(200 * 7);

    for (const isWide of [false, true]) {
      const checks = items.map(({ kind, table, name, id, otherIds = [] }) => {
        const offset = (n: number) => `__builtin_offsetof(struct ${table}, m${n})`;
        if (kind === "struct")
          return id === 0
            ? `${offset(0)} == 0`
            : `${offset(Number(id) - 1)} < __builtin_offsetof(struct ${table}, ${name})`;
        const expected = BigInt((isWide && otherIds[0]) || id);
        if (name.startsWith("W_") && !isWide) return "1";
        return `(__int128)(${name}) == ${expected < 0n ? `-(__int128)${-expected}` : expected}ULL`;
      });
      const input = text + checks.map((check) => `_Static_assert(${check}, "");\n`).join("");
      const flags = [
        "-x",
        isCpp ? "c++" : "c",
        "-fsyntax-only",
        "-w",
        "-fsigned-char",
        ...(isWide ? ["-DWIDE"] : []),
        "-",
      ];
      const { stderr } = spawnSync(clang, [...flags, "-ferror-limit=0"], { input, encoding: "utf8" });
      // C++ has no value for a sum that overflows, so clang refuses a few of the parts.
      const errors = [...stderr.matchAll(/:(\d+):\d+: error: (static assertion failed)?/g)].map(([, line, isWrong]) => {
        const source = input.split("\n")[Number(line) - 1];
        return { source, part: /_\d+/.exec(source)?.[0], isWrong };
      });
      const refused = new Set(errors.filter(({ isWrong }) => !isWrong).map(({ part }) => part));
      expect(errors.filter(({ part }) => !part || !refused.has(part))).toEqual([]);
      expect(refused.size).toBeLessThan(30);
    }
  },
);

test("any text is read or refused, and every place lies within it", () => {
  const piece = anyOf(
    'enum,struct,class,union,namespace,typedef,template,virtual,operator,const,constexpr,using,int,A,OP_B,F,1,0x2,{,{,},},(,),[,],<,>,;,;,=,:,::,*,##,",\',/*,*/,\n,\n#if A\n,\n#else\n,\n#endif\n,\n#define F(x) ,\n#define A ,\n#include "a"\n,\n#pragma pack(1)\n',
  );
  const soup = fc
    .array(fc.oneof({ arbitrary: piece, weight: 9 }, fc.constant(",")), { maxLength: 14 })
    .map((pieces) => pieces.join(" "));
  const frame = anyOf(
    "@,enum E { @ };,struct S { @ };,struct S : @ { int a; };,#define M @,#if @\nenum E { A };\n#endif,OP(@)\nOP(@)",
  );
  const check = (outer: string, inner: string) => {
    const text = outer.replaceAll("@", inner);
    try {
      for (const { place, name } of read(text, "a.def")) {
        expect(name).toBeTruthy();
        expect(place.span.start).toBeLessThan(place.span.end);
        expect(place.span.end).toBeLessThanOrEqual(text.length);
      }
    } catch (error) {
      if (!(error instanceof InvalidInput)) throw error;
    }
  };
  fc.assert(fc.property(frame, soup, check), { seed: 24, numRuns: Number(process.env.FUZZ_RUNS ?? 3000) });
});
