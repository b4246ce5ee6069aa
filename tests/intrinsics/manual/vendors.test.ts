import { existsSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { InvalidInput } from "../../../src/core/errors.js";
import { buildManual } from "../../../src/index.js";
import { renderMarkdown } from "../../../src/intrinsics/manual/outputs/markdown.js";
import { amdgpuManual } from "../../../src/intrinsics/manual/readers/amdgpu.js";
import { readBuiltinsDef } from "../../../src/intrinsics/manual/readers/amdgpu-def.js";
import { decodeTypes } from "../../../src/intrinsics/manual/readers/clang-types.js";
import { genxManual } from "../../../src/intrinsics/manual/readers/genx.js";
import { findTool } from "../../../src/intrinsics/toolchain/find.js";
import { lacks, Sandbox } from "../../support/sandbox.js";
import { built, deadLinks, filesOf, fixture, withoutClang } from "./support.js";

vi.mock("../../../src/intrinsics/toolchain/find.js", { spy: true });

const DEF = readFileSync(fixture("builtins.def"), "utf8");
const GENX = readFileSync(fixture("genx/definitions.py"), "utf8");
const DEBIAN_DEF = "/usr/lib/llvm-22/include/clang/Basic/BuiltinsAMDGPU.def";
const tablegen = await findTool("llvm-tblgen");

describe("BuiltinsAMDGPU.def", () => {
  test.each([
    ["v*4", ["void address_space<4> *"]],
    ["UWiUZiD*", ["uint64_t", "uint32_t volatile *"]],
    ["E2UsV16yScQb", ["_ExtVector<2, unsigned short>", "_Vector<16, __bf16>", "signed char", "__amdgpu_buffer_rsrc_t"]],
    ["ULLiV2i*1IUi.", ["unsigned long long", "_Vector<2, int> address_space<1> *", "constant unsigned int", "..."]],
  ])("decodes %s", (encoded, types) => {
    const prototype = decodeTypes(encoded);
    if (typeof prototype === "string") throw new Error(prototype);
    expect([
      prototype.result,
      ...prototype.params.map(({ type, constant }) => (constant ? `constant ${type}` : type)),
    ]).toEqual(types);
  });

  test("every builtin gets a page, though none has prose", async () => {
    const manual = await built({ from: "amdgpu", file: fixture("builtins.def"), to: "md" });
    expect(manual.report.undocumented).toEqual(["lane", "swap", "load", "stop"].map((name) => `__builtin_toy_${name}`));
    expect(manual.read("undocumented.md")).toContain("no prose for 4 of its 4 entries");
    const swap = manual.read("lanes/__builtin_toy_swap.md");
    expect(swap).toContain("_Vector<4, float> __builtin_toy_swap(_Vector<4, float>, int);");
    expect(swap).toContain("|argument 2|`int`|Must be a constant.|");
    expect(swap).toContain("It needs `toy-insts` and `wide` or `narrow`.");
    expect(swap).toContain("The second argument picks the lane.");
    expect(manual.read("memory/README.md")).toContain("These take a pointer in one address space.");
    expect(manual.read("licence.md")).toContain(
      "```\nCopyright the intrinsic-ledger project.\nSPDX-License-Identifier: Apache-2.0\n```",
    );
  });

  test.skipIf(lacks(existsSync(DEBIAN_DEF)))("Clang's own file gives a whole site", async () => {
    withoutClang();
    const names = readFileSync(DEBIAN_DEF, "utf8").match(/(?<=^(?:TARGET_)?BUILTIN\()\w+/gm) ?? [];
    const site = await built({ from: "amdgpu", file: DEBIAN_DEF });
    expect(names.length).toBeGreaterThan(700);
    expect(site.report.checked.entries).toBe(names.length);
    const index = site.read("assets/entries.js");
    expect(names.filter((name) => !index.includes(`"${name}"`))).toEqual([]);
    expect(deadLinks(site.root, filesOf(site.root, ".html"))).toEqual([]);
  });
});

describe.skipIf(lacks(tablegen))("BuiltinsAMDGPU.td", () => {
  const file = fixture("clang/Basic/Toy.td");

  test("builtins with one Documentation record share a page in its category", async () => {
    const manual = await built({ from: "amdgpu", file, to: "md" });
    const page = manual.read("products/__builtin_toy_tile_.md");
    expect(page).toContain("__builtin_toy_tile_w64(_ExtVector<2, __fp16> a, int address_space<3> *b, bool clamp);");
    expect(page).toContain("\n\nMultiplies two tiles.\n\n");
    expect(page).toContain("- `clamp`: saturate, and do not wrap.");
    expect(page).toMatch(/`Const`.*`tiles` and `wave32`/s);
    expect(manual.read("products/README.md")).toContain("Each wave multiplies `A` by `B`.");
    expect(manual.read("README.md")).toMatch(
      /the guide \(https:\/\/example.com\/guide\).*> \*\*Warning\*\*\n> ?\n> No hardware/s,
    );
    expect(manual.read("README.md")).not.toMatch(/whoever edits|Toy builtins/);
    expect(manual.report.undocumented).toEqual([
      "__builtin_toy_halt",
      "__builtin_toy_neg_f32",
      "__builtin_toy_neg_f64",
    ]);
    expect(manual.read("licence.md")).toContain("Apache-2.0");
  });

  test("its JSON dump gives the same pages, and a note that it has no licence notice", async () => {
    withoutClang();
    const box = new Sandbox();
    box.write({ "dump.json": box.run(tablegen?.path ?? "", ["--dump-json", "-I", fixture(""), file]).stdout });
    const [fromJson, fromSource] = [
      await built({ from: "amdgpu", file: box.path("dump.json"), to: "md" }),
      await built({ from: "amdgpu", file, to: "md" }),
    ];
    const page = "products/__builtin_toy_tile_.md";
    expect(fromJson.read(page)).toBe(fromSource.read(page));
    expect(fromJson.report.notes).toContainEqual(expect.stringContaining("no licence notice"));
  });

  test("a missing include is told in the tool's own words", () => {
    const report = new Sandbox()
      .write({ "-x.td": 'include "gone.td"\n' })
      .json("manual", "--out", "o", "--from", "amdgpu", "./-x.td");
    expect([report.status, report.findings[0].excerpt.join()]).toEqual([2, expect.stringContaining("gone.td")]);
  });
});

describe("GenX", () => {
  test("one block describes several intrinsics, and no others", async () => {
    const manual = await built({ from: "genx", file: fixture("genx/definitions.py"), to: "md" });
    expect(manual.report).toMatchObject({
      checked: { entries: 5 },
      undocumented: ["llvm.genx.bare", "llvm.genx.stray.one"],
    });
    const page = manual.read("toy-arithmetic/llvm-genx-twice.md");
    for (const part of [
      "doubles a number",
      "`llvm.genx.utwice`|unsigned|before New|",
      "anyint @llvm.genx.stwice(anyint arg0, typeof(arg0) arg1)",
      "{ anyint, bool } @llvm.genx.utwice(typeof(result 0) arg0)",
      "|arg1|`typeof(arg0)`|the mode|",
      "- arg0: the number, which may be a vector",
      "|Mode|Meaning|\n|-|-|\n|0|wrap|",
      "```\ntwice(2) = 4\n```",
      "|`Convergent`|",
      "Platforms: Middle and later, not Odd (Middle, New).",
    ]) {
      expect(page).toContain(part);
    }
    expect(manual.read("toy-arithmetic/README.md")).toMatch(
      /These work on every lane.*## negate\n\nSubtract from zero/s,
    );
    expect(manual.read("toy-internals/llvm-genx-mark-here.md")).toMatch(
      /marks a place.*\|arg0\|`any`\|a label, `0` for none\|.*The back end inserts it/s,
    );
    expect(manual.read("licence.md")).toContain(
      "```\nCopyright the intrinsic-ledger project.\nSPDX-License-Identifier: Apache-2.0\n```",
    );
  });
});

describe("any vendor's file", () => {
  test.each([
    ["amdgpu", DEF],
    ["genx", GENX],
  ] as const)("%s: a BOM and CRLF change nothing", async (from, text) => {
    withoutClang();
    const box = new Sandbox().write({ "a/file": text, "b/file": `\ufeff${text.replaceAll("\n", "\r\n")}` });
    const manifest = async (path: string) =>
      (await built({ from, file: box.path(path) })).read(".intrinsic-ledger-html.json");
    expect(await manifest("b/file")).toBe(await manifest("a/file"));
  });

  const intrinsics = (body: string) => `Imported_Intrinsics = {\n${body}\n}\n`;
  test.each([
    ["amdgpu", "is empty", ""],
    ["amdgpu", "UTF-16", Buffer.from(`\ufeff${DEF}`, "utf16le")],
    ["amdgpu", "not a whole BUILTIN", DEF.slice(0, DEF.indexOf("V4fIi"))],
    ["amdgpu", "not a whole BUILTIN", GENX],
    ["amdgpu", "no type starts at `?i`", 'BUILTIN(a, "i?i", "n")'],
    ["amdgpu", "defines no intrinsic", "// nothing\n"],
    ["amdgpu", "`!instanceof` is missing", "{}"],
    ["amdgpu", "`a.Prototype` is missing", '{"!instanceof": {"Builtin": ["a"]}, "a": {"Spellings": ["a"]}}'],
    ["genx", "may be truncated", GENX.slice(0, GENX.indexOf("'utwice'"))],
    ["genx", "assigns no dictionary", "x = 1\n"],
    ["genx", 'a has no "arguments"', intrinsics('"a": {"result": "int"}')],
    ["genx", "not a plain string", intrinsics('"a": open("made", "w")')],
    ["genx", "nested more than", intrinsics(`"a": ${"[".repeat(50)}${"]".repeat(50)}`)],
    ["genx", "larger than the limit", "#".repeat(5 * 2 ** 20)],
  ] as const)("%s: a bad one is refused with: %s", async (from, message, content) => {
    const box = new Sandbox().write({ file: content });
    const report = await buildManual({ from, file: box.path("file"), out: box.path("out") });
    expect(report).toMatchObject({
      outcome: "unverified",
      findings: [{ path: box.path("file"), message: expect.stringContaining(message) }],
    });
    expect(box.exists("out")).toBe(false);
  });

  test.each([
    [["--out", "o", "--from", "genx"], "needs a file"],
    [["--out", "o", "file.py"], "not whose file it is"],
    [["--out", "o", "--from", "genx", "gone.py"], "there is no file gone.py"],
    [["--from", "genx", "gone.py"], "needs a folder"],
  ])("%j is a usage error", (args, message) => {
    expect(new Sandbox().json("manual", ...args)).toMatchObject({
      status: 2,
      findings: [{ message: expect.stringContaining(message) }],
    });
  });

  test.each([
    ["amdgpu", DEF, (text: string) => amdgpuManual(readBuiltinsDef(text, "file"), "file", "no clang")],
    ["genx", GENX, (text: string) => genxManual({ text, path: "file", platforms: ["Old", "New"] }, "file")],
  ])("%s: a damaged one gives a manual or a clear refusal", (_, source, read) => {
    const insert = fc.constantFrom(
      "",
      "\n",
      "\n### ",
      "\n### * ",
      "\n###   ",
      "\n### .. x::",
      "``",
      ...'"#{}[](),:*+|^-\\0',
    );
    const edits = fc.array(fc.tuple(fc.nat(source.length), fc.nat(12), insert), { minLength: 1, maxLength: 4 });
    const property = fc.property(edits, (list) => {
      const text = list.reduce((old, [at, cut, piece]) => old.slice(0, at) + piece + old.slice(at + cut), source);
      try {
        expect(renderMarkdown(read(text)).has("README.md")).toBe(true);
      } catch (error) {
        if (!(error instanceof InvalidInput)) throw error;
      }
    });
    fc.assert(property, { seed: 8, numRuns: 500 });
  });
});
