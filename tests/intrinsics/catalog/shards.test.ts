import fc from "fast-check";
import { parse, stringify } from "smol-toml";
import { describe, expect, test } from "vitest";
import { memorySnapshot } from "../../../src/core/snapshot.js";
import { scanToml } from "../../../src/core/toml-layout.js";
import { readImported } from "../../../src/intrinsics/catalog/llvm/imported.js";
import { Mistake } from "../../../src/intrinsics/catalog/mistake.js";
import { loadOverlay } from "../../../src/intrinsics/catalog/overlay.js";
import { formatOperand, parseOperands } from "../../../src/intrinsics/catalog/shard/operand-spec.js";
import { readShard } from "../../../src/intrinsics/catalog/shard/read.js";
import { readClaim } from "../../../src/intrinsics/catalog/shard/support.js";
import { Renderer } from "../../../src/intrinsics/catalog/shard/template.js";
import { BASE_TABLE, describeTargets, findPtxVersion, findTarget } from "../../../src/intrinsics/ptx/targets.js";
import { overlayFiles } from "../../support/catalog.js";

const files = overlayFiles(["dotprod"]);
const imported = readImported(Buffer.from(files["catalog/imported.json"]), "imported.json");
const read = (text: string) => readShard(Buffer.from(text), "overlay/sample.toml", imported);
const seeded = { seed: 20_261_225, numRuns: 500 };

const MUL24 = {
  id: '"mul24"',
  llvm: '"llvm.nvvm.mul24.i"',
  args: '"a: i32, b: i32"',
  result: '"d: i32"',
  ptx: '"mul24.lo.s32 $d, $a, $b"',
  targets: '"sm_90+"',
  summary: '"Multiplies."',
  safety: '"safe"',
  operands: '{ a = "A.", b = "B.", d = "D." }',
};

/** A form in which the changed keys come first, so that the first of them is on line 2. */
function form(changes: Record<string, string> = {}) {
  const lines = Object.entries({ ...changes, ...MUL24, ...changes }).map(([key, value]) => `${key} = ${value}\n`);
  return `[[form]]\n${lines.join("")}`;
}

const PREFETCH = {
  llvm: '"llvm.nvvm.cp.async.ca.shared.global.4"',
  args: '"a, b"',
  result: '""',
  ptx: '"cp [$a], [$b]"',
};

describe("a mistake in a form is one fault, at its line", () => {
  test.each<[Record<string, string>, string]>([
    [{ sumary: '"x"' }, "unknown key `form[0].sumary`"],
    [{ summary: '" "' }, "`summary` is blank"],
    [{ safety: '""' }, "`safety` is blank"],
    [{ id: '"9 lives"' }, "not valid as `id`"],
    [{ operands: '{ a = "A.", b = "", d = "D." }' }, "`b` has no description"],
    [{ llvm: '"llvm.nvvm.mul24.j"' }, "has no intrinsic"],
    [{ overload: '"i32"' }, "is not overloaded"],
    [{ overload: '"p0"', llvm: '"llvm.nvvm.fabs"' }, "is overloaded"],
    [{ args: '"a"' }, "fewer values than LLVM has"],
    [{ args: '"a, b, a"' }, "more values than LLVM has"],
    [{ args: '"a: f32, b"' }, "does not suit LLVM's i32"],
    [{ args: '"a: int, b"' }, '"int" is no type'],
    [{ args: '"a b"' }, "cannot read the operand"],
    [{ args: '"a, a"' }, "two operands are named"],
    [{ args: '"a in 4..4, b"' }, "is empty"],
    [{ args: '"a = -1, b"' }, "goes outside 0..4294967296"],
    [{ args: '"a[2000]"' }, "has 2000 elements"],
    [{ args: '"a, b"', llvm: '""' }, "needs a type"],
    [{ result: '"d in 0..64"', llvm: '"llvm.nvvm.read.ptx.sreg.laneid"', args: '""' }, "the range that LLVM allows"],
    [{ result: '"const d"' }, "cannot be constant"],
    [{ ptx: '"mul24.lo.s32 $d, $a, $c"' }, "$c names no operand"],
    [{ ptx: '"mul24.lo.s32 $d, $a, _"' }, "does not use the operand `b`"],
    [{ targets: '"sm_91+"' }, "is no GPU target"],
    [{ minimum_ptx: '"7.0"' }, "PTX 7.0 is older than sm_90"],
    [{ targets: '"sm_80+ sm_100a@8.0"' }, "PTX 8.0 is older than sm_100a"],
    [{ targets: '"sm_90+"', maximum_ptx: '"6.3"' }, "claims no target"],
    [{ effects: '"writes"' }, "touches no memory"],
    [{ effects: '"pur"' }, "is no effect"],
    [{ effects: '"noreturn"' }, "LLVM says that it returns"],
    [{ effects: '"pure"', ...PREFETCH }, "touches memory"],
    [{ effects: '"pure"', llvm: '""', ptx: '"movmatrix.sync.aligned.m8n8.trans.b16 $d, $a, $b"' }, "is convergent"],
    [{ effects: '""', llvm: '""' }, "must state its effects"],
    [{ effects: '"pure"', llvm: '""', result: '""', ptx: '"nop $a, $b"' }, "would be removed"],
    [{ safety: '"safe"', ...PREFETCH }, "cannot be safe"],
    [{ aliases: '"a-b"' }, "not valid as `aliases`"],
    [{ count: "2" }, "gives 1 entries, but its count is 2"],
    [{ summary: '"{typo}"' }, "{typo} names no axis"],
    [{ summary: '"{x.size}"', axes: '{ x = "a" }' }, "has no `size`"],
    [{ summary: '"{x}"', vars: '{ x = "{x}" }' }, "refers to itself"],
    [{ axes: '{ x = "@nothing" }' }, "no table [axes.nothing]"],
    [{ exclude: '[{ x = "b" }]', axes: '{ x = "a" }' }, "exclude number 1 matches no combination"],
    [{ override: '[{ when = { y = "a" } }]', axes: '{ x = "a" }' }, "override number 1 matches no combination"],
  ])("%j", (changes, message) => {
    expect(read(form(changes)).faults.map(({ facts: _, ...fault }) => fault)).toEqual([
      {
        path: "overlay/sample.toml",
        line: 2,
        message: expect.stringContaining(message),
        help: expect.stringMatching(/\w/),
      },
    ]);
  });

  test("the form with no change has none", () => {
    expect(read(form())).toMatchObject({
      faults: [],
      family: { entries: [{ id: "mul24", key: "ptx.mul24", effects: [] }] },
    });
  });

  test("a default that is wrong for one variant is blamed, with that variant", () => {
    const text = `[defaults]\nisa = "{x.title}"\n${form({ axes: '{ x = { a.title = "A", b = {} } }' })}`;
    expect(read(text).faults).toMatchObject([{ line: 2, message: expect.stringContaining("(where x = b)") }]);
  });
});

test.each([
  [`family = "other"\n${form()}`, "but its file is sample.toml"],
  [`withdrawn = ["gone"]\n${form()}`, "no form gives the withdrawn entry gone"],
  [`schema = 2\n${form()}`, "newer than this version reads"],
  ['title = "Nothing yet"', "has no [[form]]"],
  ['[[excluded]]\nllvm = "llvm.nvvm.none.*"\nreason = "internal"\nnote = "x"', "no LLVM record is named"],
])("a mistake in the shard itself: %s", (text, message) => {
  expect(read(text).faults).toMatchObject([{ message: expect.stringContaining(message) }]);
});

test("axes past the limit are refused before they are expanded", () => {
  const axes = Array.from({ length: 40 }, (_, n) => `a${n} = [1, 2, 3, 4]`).join(", ");
  expect(read(form({ axes: `{ ${axes} }` })).faults).toMatchObject([
    { message: expect.stringContaining("limit of 20000") },
  ]);
});

test("a template that doubles at each step is refused", () => {
  const vars = Array.from({ length: 15 }, (_, n) => `v${n} = "{v${n + 1}}{v${n + 1}}{v${n + 1}}"`).join(", ");
  const text = form({ summary: '"{v0}"', vars: `{ ${vars}, v15 = "x" }` });
  expect(read(text).faults).toMatchObject([{ message: expect.stringContaining("grows past the limit") }]);
});

test.each([
  [{ other: form({ id: '"dp4a_s32"' }) }, "dp4a_s32 is already taken"],
  [{ other: form({ key: '"ptx.dp4a_s32"' }) }, "ptx.dp4a_s32 is already taken"],
  [{ other: form({ aliases: '"__nvvm_idp4a_s_s"' }) }, "__nvvm_idp4a_s_s is already taken"],
  [
    { other: '[[excluded]]\nllvm = "llvm.nvvm.idp4a.s.s"\nreason = "internal"\nnote = "x"' },
    "the family other excludes it",
  ],
])("two shards that clash: %j", async (shards, message) => {
  const { faults } = await loadOverlay(memorySnapshot(overlayFiles(["dotprod"], shards)), "catalog");
  expect(faults).toMatchObject([{ message: expect.stringContaining(message) }]);
});

test("rows, shared tables and optional operands give irregular shapes", () => {
  const { family } = read(`
    [axes.type]
    f16 = { register = "f16x2", n = 2 }
    f32 = { register = "f32", n = 4 }
    [[form]]
    axes = { hint = { "" = {}, hint = { arg = "const policy: u32 in 1|4", ptx = "$policy" } } }
    rows = [{ type = "@type", shape = "m8" }, { type = "f32", shape = "m16::2", hint = "" }]
    id = "op_{shape}_{type}{_hint}"
    args = "p: *const u8 shared, {hint.arg}"
    result = "d: [{type.register}; {type.n}]"
    ptx = "op {$d}, [$p]{, hint.ptx}"
    targets = "sm_90a sm_100f+@8.8"
    effects = "reads"
    summary = "Loads {{type}}."
    safety = "Valid."
    operands = { p = "P.", policy = "Policy.", d = "D." }`);

  expect(
    family?.entries.map(({ id, args, results, ptx }) => [id, ...[...args, ...results].map(formatOperand), ...ptx]),
  ).toEqual([
    ["op_m8_f16", "p: *const u8 shared", "d: [f16x2; 2]", "op {$d}, [$p]"],
    ["op_m8_f16_hint", "p: *const u8 shared", "const policy: u32 in 1|4", "d: [f16x2; 2]", "op {$d}, [$p], $policy"],
    ["op_m8_f32", "p: *const u8 shared", "d: [f32; 4]", "op {$d}, [$p]"],
    ["op_m8_f32_hint", "p: *const u8 shared", "const policy: u32 in 1|4", "d: [f32; 4]", "op {$d}, [$p], $policy"],
    ["op_m16_2_f32", "p: *const u8 shared", "d: [f32; 4]", "op {$d}, [$p]"],
  ]);
  expect(family?.entries[0].summary).toBe("Loads {type}.");
  expect(family?.entries[0].support.map(({ target, ptx }) => `${target}@${ptx}`).join(" ")).toBe(
    "sm_90a@8.0 sm_100a@8.8 sm_100f@8.8 sm_103a@8.8 sm_103f@8.8",
  );
});

test("a shard gives the same entries however it was saved", () => {
  const text = files["catalog/overlay/dotprod.toml"].replace('family = "dotprod"', "");
  const reversed = (value) =>
    Array.isArray(value)
      ? value.map(reversed)
      : typeof value !== "object"
        ? value
        : Object.fromEntries(
            Object.entries(value)
              .reverse()
              .map(([key, item]) => [key, reversed(item)]),
          );
  const loaded = (saved: string) => JSON.stringify(read(saved));

  expect(read(text).family?.entries).toHaveLength(12);
  for (const saved of [
    `\ufeff${text}`,
    text.replaceAll("\n", "\r\n"),
    text.trimEnd(),
    stringify(reversed(parse(text))),
  ]) {
    expect(loaded(saved)).toBe(loaded(text));
  }
});

test("targets and PTX versions are understood as people type them", () => {
  expect(["SM_90a", "sm90a", "compute_90a", "9.0a"].map((name) => findTarget(name)?.name)).toEqual(
    Array(4).fill("sm_90a"),
  );
  expect(["8.0", "ptx80", "+ptx80", "80"].map((text) => findPtxVersion(text))).toEqual(Array(4).fill("8.0"));
  expect([findTarget("sm_91"), findPtxVersion("8.9")]).toEqual([undefined, undefined]);
});

describe("seeded properties", () => {
  const from = (pieces: string[]) =>
    fc.array(fc.constantFrom(...pieces), { maxLength: 14 }).map((parts) => parts.join(""));
  const onlyMistakes = (run: () => unknown) => {
    try {
      run();
    } catch (error) {
      expect(error).toBeInstanceOf(Mistake);
    }
  };

  test("any set of targets is described by a claim that gives it back", () => {
    const names = BASE_TABLE.targets.map(({ name }) => name);
    fc.assert(
      fc.property(fc.subarray(names, { minLength: 1 }), (set) => {
        expect(readClaim(describeTargets(set), "", "").support.map(({ target }) => target)).toEqual(set);
      }),
      seeded,
    );
  });

  test("a template renders or is a mistake, and text with no name in braces stays as it is", () => {
    const bindings = new Map([["x", { value: "1", attributes: { y: "{x}" } }]]);
    fc.assert(
      fc.property(from(["{", "}", "x", "y", ".", "_", " ", "$", ",", "constructor", "__proto__"]), (template) => {
        onlyMistakes(() => new Renderer(bindings, {}).render(template));
        const nameless = template.replace(/[a-z]/g, "$");
        expect(new Renderer(bindings, {}).render(nameless)).toBe(nameless);
      }),
      seeded,
    );
  });

  test("operands parse or are a mistake", () => {
    const pieces = [
      "a",
      "const ",
      ":",
      " ",
      "[",
      "]",
      ";",
      "4",
      "u32",
      "*mut ",
      " in ",
      "..",
      "|",
      "=",
      ",",
      " step ",
      "-",
    ];
    fc.assert(
      fc.property(from(pieces), (text) => onlyMistakes(() => parseOperands(text))),
      seeded,
    );
  });

  test("the position of each TOML statement holds the value that the parser gives", () => {
    const key = from(["a", "b", ".", " ", '"', "#", "=", "[", "é"]);
    const text = from(["a", "\n", '"', "'", "#", "[[x]]", "{", "]", "\\", '"""']);
    const { table } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        text,
        fc.nat(),
        fc.array(text, { maxLength: 2 }),
        tie("table"),
        fc.array(tie("table"), { maxLength: 2 }),
      ),
      table: fc.dictionary(key, tie("value"), { maxKeys: 3, noNullPrototype: true }),
    }));
    fc.assert(
      fc.property(table, (data) => {
        const toml = stringify(data);
        for (const { kind, path, valueStart, end } of scanToml(toml)) {
          const value = path.reduce((at, step) => at[step], data);
          if (kind === "key") expect(parse(`v = ${toml.slice(valueStart, end)}`).v).toEqual(value);
          else expect(value).toBeTypeOf("object");
        }
      }),
      seeded,
    );
  });
});
