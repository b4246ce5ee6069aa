import fc from "fast-check";
import { marked } from "marked";
import { describe, expect, test } from "vitest";
import { type Manual, paragraph, plainText, table } from "../../../src/intrinsics/manual/model.js";
import { markdownTable, markdownText } from "../../../src/intrinsics/manual/outputs/markdown-text.js";
import { renderRst } from "../../../src/intrinsics/manual/outputs/rst.js";
import { proseText } from "../../../src/intrinsics/manual/prose.js";
import { slugger } from "../../../src/intrinsics/manual/slugs.js";
import { bin, lacks, Sandbox } from "../../support/sandbox.js";
import { hasProgram } from "../../support/tools.js";
import { browser, built, catalogFolder, deadLinks, filesOf, fixture, toyShard } from "./support.js";

const MARKUP = [
  `</script><b>"bold"</b> &amp; it's *not* __this__ [a](b) ![c](d) |e| ~~f~~ $g$ h_ \\ lone \` tick`,
  ".. raw:: html",
  "1. first",
  "# title",
  "- item ``` :ref: end::",
];

const hostileCatalog = () =>
  catalogFolder(["dotprod"], {
    toy: toyShard(
      { summary: MARKUP[0], description: MARKUP.join("\n\n"), "operands.a": MARKUP[0] },
      { title: MARKUP[0] },
    ),
  });

const ENTITIES: Record<string, string> = { lt: "<", gt: ">", amp: "&", quot: '"', "#39": "'", "#64": "@", "#x27": "'" };
const textOf = (html: string) =>
  html.replace(/<[^>]*>/g, "").replace(/&([#\w]+);/g, (all, name) => ENTITIES[name] ?? all);

const pieces = [..."ab1 \\`*_[]()<>|&~$#!:.-+=@\"'", "``", "::", "</script>", "&lt;", "é"];
const prose = fc
  .array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 14 })
  .map((parts) => proseText(parts.join("")))
  .filter((text) => text.length > 0);

describe("Markdown", () => {
  test("markup in a shard stays text, and no link is dead", async () => {
    const manual = await built({ repoRoot: (await hostileCatalog()).root, to: "md" });
    const pages = new Map([...filesOf(manual.root, ".md")].map(([path, text]) => [path, marked.parse(text)]));
    const html = pages.get(manual.path("toy/toy_mul24.md")) ?? "";
    for (const line of MARKUP) expect(textOf(html)).toContain(line);
    expect(html).not.toMatch(/<(b|em|img|del|ol|ul|\/script)\b/);
    expect(deadLinks(manual.root, pages)).toEqual([]);
  });

  test("any prose reads back as it was written, in a paragraph and in a cell", () => {
    const property = fc.property(prose, (text) => {
      expect(textOf(marked.parse(markdownText(text))).trim()).toBe(plainText(text));
      const html = marked.parse(markdownTable(["x"], [[markdownText(text, { inTable: true })]]));
      expect(textOf(html).trim().replace(/^x\s+/, "")).toBe(plainText(text));
    });
    fc.assert(property, { seed: 8, numRuns: 3000 });
  });
});

describe.skipIf(lacks(hasProgram("sphinx-build")))("Sphinx, with warnings as errors", () => {
  function sphinx(manual: Sandbox) {
    const { status, output } = manual.run("sphinx-build", ["-q", "-W", "-n", "-b", "xml", ".", "_build"]);
    expect({ status, output }).toEqual({ status: 0, output: "" });
  }

  test("builds our manual, in which markup stays text and every page has the banner", async () => {
    const manual = await built({ repoRoot: (await hostileCatalog()).root, to: "rst" });
    sphinx(manual);
    const xml = manual.read("_build/toy/toy_mul24.xml");
    for (const line of MARKUP) expect(textOf(xml)).toContain(line);
    expect(xml).not.toMatch(/<(emphasis|raw|bullet_list|enumerated_list)\b/);
    for (const text of filesOf(manual.root, ".rst").values()) expect(text).toMatch(/^\.\. .*DO NOT EDIT/);
  });

  test.each([
    ["genx", "genx/definitions.py"],
    ["amdgpu", "builtins.def"],
  ] as const)("builds a manual from %s", async (from, file) => {
    sphinx(await built({ from, file: fixture(file), to: "rst" }));
  });

  test("any prose reads back as it was written, in a paragraph and in a cell", () => {
    const texts = fc.sample(prose, { seed: 8, numRuns: 600 });
    const blocks = [
      ...texts.map((text) => paragraph(...text)),
      table(
        [],
        texts.map((text) => [text]),
      ),
    ];
    const manual: Manual = {
      ...{ title: "Test", edition: "1", introduction: [], chapters: [], ptxVersions: [] },
      targets: { label: "", values: [] },
      appendices: [{ slug: "prose", title: "Prose", blocks }],
    };
    const box = new Sandbox().write(Object.fromEntries(renderRst(manual)));
    sphinx(box);
    const read = box.read("_build/prose.xml").match(/<paragraph>.*<\/paragraph>/g) ?? [];
    expect(read.map(textOf)).toEqual([...texts, ...texts].map(plainText));
  });
});

describe("PDF", () => {
  test.skipIf(lacks(browser && hasProgram("pdftotext")))(
    "has a title page, contents, bookmarks and page numbers",
    async () => {
      const manual = await built({ repoRoot: (await hostileCatalog()).root, to: "pdf" });
      const pages = manual.run("pdftotext", ["-layout", "manual.pdf", "-"]).stdout.split("\f");
      expect(pages[0]).toMatch(/PTX intrinsics\s+Catalog .* 13 entries/);

      const number = Number(pages[1]?.match(/dp2a +(\d+)/)?.[1]);
      expect(pages[number - 1]).toMatch(/^ *dp2a$/m);
      expect(pages[number - 1]?.trim().endsWith(`${number}`)).toBe(true);
      for (const title of ["Integer dot products", "dp2a"])
        expect(manual.read("manual.pdf")).toContain(`/Title (${title})`);
      for (const line of MARKUP) expect(pages.join("").replace(/\s+/g, " ")).toContain(line);
    },
  );

  test("with no Chromium, the command says so and writes nothing", async () => {
    const repo = await catalogFolder();
    const args = [bin, "manual", "--to", "pdf", "--out", "book"];
    const { status, output } = repo.run(process.execPath, args, { PATH: repo.root, INTRINSIC_LEDGER_CHROMIUM: "" });
    expect(output).toContain("a PDF is printed by Chromium, and none was found");
    expect([status, repo.exists("book")]).toEqual([2, false]);
  });

  test("a browser that prints nothing is an error", async () => {
    const { status, output } = (await catalogFolder()).cli(
      "manual",
      "--to",
      "pdf",
      "--out",
      "book",
      "--chromium",
      "false",
    );
    expect([status, output]).toEqual([2, expect.stringContaining("printed no PDF: it exited with status 1")]);
  });
});

test("names that differ only in case or punctuation get files of their own, and none is ours", () => {
  expect(["a.b", "A::B", "index", "../..", "aux"].map(slugger())).toEqual(["a-b", "a-b-2", "index-2", "page", "aux-2"]);
});
