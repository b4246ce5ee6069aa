import { describe, expect, test } from "vitest";
import { groupBy } from "../../../src/core/group.js";
import type { Definition } from "../../../src/intrinsics/catalog/model.js";
import { formatOperand } from "../../../src/intrinsics/catalog/shard/operand-spec.js";
import { readShard } from "../../../src/intrinsics/catalog/shard/read.js";
import { expandTemplate, slotsOf } from "../../../src/intrinsics/ptx/template.js";
import { form } from "../../support/proofs.js";
import { definitions, imported } from "../../support/whole-catalog.js";

type Fields = Record<string, string>;

/** Why a form is refused. No compiler runs, so this is all found from the table of opcodes. */
function refusals(fields: Fields): string[] {
  const text = form({ id: "sample", targets: "sm_90", effects: "pure", ...fields });
  const { family, faults } = readShard(Buffer.from(text), "overlay/sample.toml", imported);
  return [...faults, ...(family.entries[0]?.slips ?? [])].map(({ message }) => message);
}

describe("a form of plain PTX", () => {
  const pair = { args: "a: [u32; 2]", result: "d: u32" };
  const word = { args: "a: u32", result: "d: u32" };
  const load = { args: "p: *const u32 global", result: "d: u32", effects: "reads" };
  const asm = (text: string) => ({
    ptx: text.split(";").at(-1).replace(/@\S+/, "").trim(),
    asm: `.reg .b64 t, u<2>; .reg .pred q; ${text}`,
  });

  test.each<[string, Fields]>([
    ["no instruction reads $a.1", { ...pair, ptx: "add.u32 $d, $a.0, $a.0" }],
    ["has $a.1 twice", { ...pair, result: "d: u64", ptx: "mov.b64 $d, {$a, $a.1}" }],
    ["has $d twice", { ...word, ptx: "mov.b64 {$d, $d}, $a" }],
    ["no instruction writes $d.1", { ...word, result: "d: [u32; 2]", ptx: "not.b32 $d.0, $a" }],
    ["writes to `a`", { ...word, ptx: "not.b32 $a, $d" }],
    ["reads $d, which nothing has written", { ...word, ptx: "add.u32 $d, $d, $a" }],
    [
      "reads $d, which nothing has written",
      { ...word, effects: "reads volatile convergent", ptx: "wgmma.mma_async {$d}, $a" },
    ],
    ["no instruction writes $v", { args: "p: *mut u32, inout v: u32", effects: "writes", ptx: "st.u32 [$p], $v" }],
    ["no instruction reads $a", { ...word, ptx: "mov.u32 $d, $a", asm: "mov.u32 $d, 0; // $a" }],
    ["reads u1, which nothing has written", { ...word, ...asm("cvt.u64.u32 u0, $a; cvt.u32.u64 $d, u1") }],
    ["only under a predicate", { ...word, ...asm("setp.eq.u32 q, $a, 0; @q mov.u32 $d, 1") }],
    ["writes through `p`", { args: "p: *const u32", effects: "writes", ptx: "st.u32 [$p], 0" }],
    [
      "takes the number `v` as an address",
      { args: "p: *mut u64 global, v: u64", effects: "writes", ptx: "st.global.u64 [$v], $p" },
    ],
    ["is passed as a global address", { ...load, ...asm("mov.u64 t, $p; add.u64 u0, t, 4; ld.shared.u32 $d, [u0]") }],
    ["t holds a generic address", { ...load, ...asm("cvta.global.u64 t, $p; ld.global.u32 $d, [t]") }],
    [
      "and a global one to ld.global.u32",
      { ...load, result: "d: [u32; 2]", ptx: "ld.shared.u32 $d.0, [$p]; ld.global.u32 $d.1, [$p]" },
    ],
    [
      "$a.1 is `inout`, but is overwritten",
      { args: "inout a: [u32; 2]", ptx: "add.cc.u32 $a.0, $a.0, 1; addc.u32 $a.1, $a.0, 0" },
    ],
    ["`d` is passed as a shared address", { ...load, result: "d: *const u32 shared", ptx: "add.u64 $d, $p, 4" }],
    ["nothing in this entry reads it", { ...word, effects: "volatile", ptx: "add.cc.u32 $d, $a, 1" }],
    ["nothing in this entry sets it", { ...word, effects: "volatile", ptx: "addc.u32 $d, $a, 1" }],
    ["has already taken", { ...word, ptx: "add.cc.u32 $d, $a, 1; addc.u32 $d, $d, 0; addc.u32 $d, $d, 0" }],
    ["it can return", { args: "a: bool", effects: "noreturn", ptx: "trap", asm: "@$a trap" }],
    ["nothing is known of call", { ...word, ptx: "call ($d), helper, ($a)" }],
  ])("is refused with: %s", (message, fields) => {
    expect(refusals(fields).join("\n")).toContain(message);
  });

  test.each<[string, Fields]>([
    ["squares an element", { ...pair, ptx: "mad.lo.u32 $d, $a.0, $a.0, $a.1" }],
    ["broadcasts a scalar", { ...word, result: "d: u64", ptx: "mov.b64 $d, {$a, $a}" }],
    ["uses its result as scratch", { ...word, ptx: "not.b32 $d, $a; add.u32 $d, $d, 1" }],
    ["writes under both predicates", { ...word, ...asm("setp.eq.u32 q, $a, 0; @q mov.u32 $d, 1; @!q mov.u32 $d, 2") }],
    ["may keep an inout", { args: "inout d: u32, a: bool", ...asm("@$a mov.u32 $d, 1") }],
    ["only reads its first operand", { args: "a: u32", effects: "volatile", ptx: "nanosleep.u32 $a" }],
    [
      "loops",
      {
        ...word,
        ...asm("bra first; next: cvt.u32.u64 $d, t; bra end; first: cvt.u64.u32 t, $a; bra next; end: not.b32 $d, $d"),
        ptx: "not.b32 $d, $d",
      },
    ],
    [
      "converts a pointer",
      { ...load, args: "p: *const u32", ...asm("cvta.to.global.u64 t, $p; ld.global.u32 $d, [t]") },
    ],
    ["reuses a register", { ...load, ...asm("mov.u64 t, $p; ld.global.u64 t, [t]; ld.shared.u32 $d, [t]") }],
    ["may trap", { args: "a: bool", effects: "volatile", ptx: "trap", asm: "@$a trap" }],
  ])("is accepted if it %s", (_, fields) => {
    expect(refusals(fields)).toEqual([]);
  });
});

test("an intrinsic with an unknown opcode rests on LLVM's effects, and may not narrow them", () => {
  const fence = { llvm: "llvm.nvvm.membar.gl", ptx: "frobnicate" };
  expect(refusals({ ...fence, effects: "reads writes" })).toEqual([]);
  expect(refusals({ ...fence, effects: "volatile" })).toEqual([expect.stringContaining("nothing is known")]);
});

describe("slips that are planted in shipped entries", () => {
  let state = Number(process.env.SLIP_SEED ?? 1);
  function pick<T>(items: readonly T[]): T {
    state = (state * 48271) % 2147483647;
    return items[state % items.length];
  }

  // Several of each operation, or the thousands of `wgmma` and `atom` would crowd out the rest.
  const plain = definitions.filter(({ llvm }) => !llvm);
  const operations = [...groupBy(plain, ({ family, operation }) => `${family} ${operation}`).values()];
  const sample = [...new Set(operations.flatMap((entries) => Array.from({ length: 8 }, () => pick(entries))))];

  /** The text that runs, with every element of an array written out. */
  const codeOf = (entry: Definition) => expandTemplate(entry.asm ?? entry.ptx.join("; "), entry, ({ name }) => name);
  const fieldsOf = (entry: Definition, code = codeOf(entry)): Fields => ({
    args: entry.args.map(formatOperand).join(", "),
    result: entry.results.map(formatOperand).join(", "),
    effects: entry.effects.join(" ") || "pure",
    ...(entry.asm ? { ptx: entry.ptx.join("; "), asm: code } : { ptx: code }),
  });
  const edited = (entry: Definition, edit: (slot: string) => string) =>
    fieldsOf(entry, codeOf(entry).replace(/\$\w+(?:\.\d+)?/g, edit));
  const namesOf = (operands: Definition["args"]) =>
    operands.filter(({ fixed }) => fixed === undefined).flatMap((operand) => slotsOf(operand).map(({ name }) => name));
  const inputsOf = ({ args }: Definition) => namesOf(args.filter(({ inout }) => !inout));
  const outputsOf = ({ args, results }: Definition) => namesOf([...results, ...args.filter(({ inout }) => inout)]);

  /** Effects that these entries state to be cautious, or to match LLVM's like intrinsics. Without them they are still right. */
  const SPARE = [
    /^movmatrix.* volatile$/,
    /^(?:multimem\.)?st\..* volatile$/,
    /^trap /,
    /^(?:tcgen05\.commit|cp\.async\.bulk).* convergent$/,
  ];

  const kinds: Record<string, (entry: Definition) => Fields[]> = {
    "an operand or an element is dropped"(entry) {
      const dropped = pick([...inputsOf(entry), ...outputsOf(entry)]);
      return dropped ? [edited(entry, (slot) => (slot === dropped ? "0" : slot))] : [];
    },
    "an operand or an element stands in another's place too"(entry) {
      return [inputsOf(entry), outputsOf(entry)]
        .filter(({ length }) => length > 1)
        .map((slots) => {
          const lost = pick(slots);
          const doubled = pick(slots.filter((slot) => slot !== lost));
          return edited(entry, (slot) => (slot === lost ? doubled : slot));
        });
    },
    "an input and an output change places"(entry) {
      const [input, output] = [pick(inputsOf(entry)), pick(outputsOf(entry))];
      return input && output ? [edited(entry, (slot) => ({ [input]: output, [output]: input })[slot] ?? slot)] : [];
    },
    "an output is declared as an input"(entry) {
      const { args, result, ...rest } = fieldsOf(entry);
      return outputsOf(entry).length > 0 ? [{ ...rest, args: `${args.replace("inout ", "")}, ${result}` }] : [];
    },
    "an input is declared as an output"(entry) {
      const moved = pick(entry.args.filter(({ immediate, fixed }) => !immediate && fixed === undefined));
      if (!moved) return [];
      const args = entry.args.filter((arg) => arg !== moved);
      return [fieldsOf({ ...entry, args, results: [...entry.results, { ...moved, inout: undefined }] })];
    },
    "a load becomes a store, or a store a load"(entry) {
      const code = codeOf(entry)
        .replace(/^ld(\S+) ([^[]+), (\[\S+\])/, "ST$1 $3, $2")
        .replace(/^st(\S+) (\[\S+\]), (\{.*\}|[^,]+)/, "ld$1 $3, $2")
        .replace(/^ST/, "st");
      return code === codeOf(entry) ? [] : [{ ...fieldsOf(entry, code), effects: "reads writes" }];
    },
    "a link of a carry chain is lost"(entry) {
      const code = codeOf(entry);
      const links = [...code.matchAll(/\.cc|(?<=\b(?:add|sub|mad))c/g)];
      return links.map(({ 0: link, index }) => fieldsOf(entry, code.slice(0, index) + code.slice(index + link.length)));
    },
    "an effect is left out"(entry) {
      const needed = entry.effects.filter(
        (effect) => !SPARE.some((spare) => spare.test(`${entry.instruction} ${effect}`)),
      );
      return needed.map((lost) => fieldsOf({ ...entry, effects: entry.effects.filter((effect) => effect !== lost) }));
    },
  };

  test("with no slip, each is accepted", () => {
    expect(sample.length).toBeGreaterThan(300);
    expect(sample.flatMap((entry) => refusals(fieldsOf(entry)))).toEqual([]);
  });

  test.each(Object.entries(kinds))("are all refused where %s", (_, plant) => {
    const planted = sample.flatMap(plant);
    expect(planted.length).toBeGreaterThan(10);
    expect(planted.filter((fields) => refusals(fields).length === 0)).toEqual([]);
  });
});
