import { dirname, join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { cComment, llvmComment, rustdocLines } from "../../../src/intrinsics/bindings/common/comment.js";
import { emitAll } from "../../../src/intrinsics/bindings/emitter.js";
import { bindings } from "../../../src/intrinsics/bindings/index.js";
import type { Catalog } from "../../../src/intrinsics/catalog/model.js";
import { ROUTE_STAGES } from "../../../src/intrinsics/catalog/routes.js";
import { STAGES } from "../../../src/intrinsics/proofs/routes/stages.js";
import { smallCatalog } from "../../support/catalog.js";
import { ownedRepository } from "../../support/owned.js";
import { build, lacksRoute, sample, toolPath } from "./build.js";

const AWKWARD =
  'a */ b /* c " d ??/ \r e \u202e f \u2028 <b> [x] http://y\n\n```\nboom()\n```\n\n    boom()\n\n- g\nh \\';

const entry = (id: string, fields: string) => `[[form]]
id = "${id}"
effects = "volatile"
targets = "sm_80+"
operands = { a = "A.", b = "B.", c = "C.", d = "D.", e = "E.", f = "F.", n = "N." }
${fields}
`;

const awkward = `title = ${JSON.stringify(AWKWARD)}\nintroduction = ${JSON.stringify(AWKWARD)}
${entry(
  "awkward",
  `summary = ${JSON.stringify(AWKWARD)}\nsafety = ${JSON.stringify(AWKWARD)}\nresult = "d: u32"
ptx = "mov.u32 $d, %clock"\nasm = ${JSON.stringify('mov.u32 $d, %clock; // " \\ ??/ */ {x|y} 100%\n;'.replace("\n;", "\n{ .reg .b32 t; }"))}`,
)}
${entry("shared_{n}", `axes.n = [${[...Array(20).keys()]}]\nptx = "pmevent 1"\nsummary = "One of many."\nsafety = ${JSON.stringify(AWKWARD)}`)}`;

// As the family `match`, it has a keyword for a name and nothing in the crate.
const keyword = entry("left_out", 'ptx = "brkpt"\nsummary = "S."\nsafety = "safe"\nomit.rust = "It goes wrong."');

// Signatures of every length around rustfmt's line width, with and without parameters, generics and results.
const lengths = ["", "a: u32", "a: u32, const n: u32 in 0..4", "const n: u32 in 0..4"].flatMap((args, i) =>
  ["", "d: u32", "d: [u32; 4], e: bool"].flatMap((result, j) =>
    Array.from({ length: 50 }, (_, k) => {
      const named = (list: string) => [...list.matchAll(/(\w):/g)].map(([, name]) => `$${name}`);
      const ptx = `${result ? `mov ${named(result).join("|")}` : "pmevent 0"}, ${[...named(args), 0].join(", ")}`;
      const fields = `args = "${args}"\nresult = "${result}"\nptx = "${ptx}"\nsummary = "S."\nsafety = "safe"`;
      return entry(`f${i}${j}${"x".repeat(k + 45)}`, fields);
    }),
  ),
);

test("no text can end a comment or start a line", () => {
  const pieces = fc.constantFrom("*", "/", "?", "\\", "\n", "\r", "\u2028", "\u202e", "\0", "`", " ", "x");
  fc.assert(
    fc.property(fc.string({ unit: pieces }), (text) => {
      expect(cComment(text).slice(2, -2)).not.toMatch(/\*\/|\/\*|\?\?|[^ -~]/);
      expect(llvmComment(text)).toMatch(/^;[ -~]*$/);
      expect(rustdocLines(text, "///")).toMatch(/^(\/\/\/( (?!``| )[ -~]+)?\n)*$/);
    }),
    { seed: 1, numRuns: 2000 },
  );
});

for (const stage of ROUTE_STAGES) {
  test.skipIf(lacksRoute(stage))(`awkward prose and assembly stay text under ${stage}`, async () => {
    const catalog = await smallCatalog([], { awkward });
    const { ptx } = await build(stage, catalog, STAGES[stage].probes(catalog.entries), "sm_80");
    expect(ptx).toContain('%clock; // " \\ ??/ */ {x|y} 100%');
  });
}

test.skipIf(lacksRoute("rust"))("both crates pass rustfmt, clippy and rustdoc as emitted", async () => {
  const shards = { sample, awkward, lengths: lengths.join("\n"), match: keyword };
  const repo = await ownedRepository({ shards });
  const folder = dirname(toolPath("rust", "rustc"));
  const env = {
    PATH: `${folder}:${process.env.PATH}`,
    CARGO_TARGET_DIR: repo.path("target"),
    RUSTDOCFLAGS: "-Dwarnings",
  };
  for (const crate of ["rust", "rust/table"]) {
    const manifest = `--manifest-path=catalog/generated/${crate}/Cargo.toml`;
    for (const args of [
      ["fmt", manifest, "--check"],
      ["clippy", manifest, "-q", "--", "-Dwarnings"],
      ["doc", manifest, "-q"],
    ]) {
      expect(repo.run(join(folder, "cargo"), args, env)).toMatchObject({ status: 0, output: "" });
    }
    // Without cargo, rustfmt takes the 2015 edition's style.
    expect(repo.run(join(folder, "rustfmt"), ["--check", `catalog/generated/${crate}/src/lib.rs`])).toMatchObject({
      status: 0,
      output: "",
    });
    expect(repo.run(join(folder, "cargo"), ["test", manifest, "--doc"], env).output).toContain("running 0 tests");
  }
  for (const name of ["awkward", "shared_7"]) {
    expect(repo.read(`target/doc/ptx_intrinsics/awkward/fn.${name}.html`)).toMatch(/Safety<\/h2>\s*<p>a \*\/ b \/\* c/);
  }
});

const files = (catalog: Catalog) =>
  new Map(
    bindings.flatMap((emitter) =>
      emitAll(emitter, catalog).map(({ path, body }) => [`${emitter.directory}/${path}`, body]),
    ),
  );

test("a new entry only adds lines, to one file of each kind", async () => {
  const after = await smallCatalog(["dotprod"], { sample });
  const families = after.families.map((family) => ({
    ...family,
    entries: family.entries.filter(({ id }) => id !== "registers"),
  }));
  const before = files({ ...after, families, entries: families.flatMap(({ entries }) => entries) });
  const changed = [...files(after)].filter(([path, body]) => before.get(path) !== body);

  expect(changed.map(([path]) => path)).toEqual([
    "llvm/sample.ll",
    "cuda/ptx/sample.h",
    "rust/src/sample.rs",
    "rust/table/src/sample.rs",
  ]);
  for (const [path, body] of changed)
    expect(body.split("\n")).toEqual(expect.arrayContaining(before.get(path)?.split("\n") ?? []));
});

test("a route leaves out what a shard omits, and the crate what the IR library does", async () => {
  const omitting = (route: string) =>
    entry(`no_${route}`, `ptx = "brkpt"\nsummary = "S."\nsafety = "safe"\nomit.${route} = "It goes wrong."`);
  const outputs = files(await smallCatalog([], { own: ["llvm", "cuda", "rust"].map(omitting).join("") }));
  const names = (path: string) => [...new Set(outputs.get(path)?.match(/no_(llvm|cuda|rust)/g))];

  expect(names("llvm/own.ll")).toEqual(["no_cuda", "no_rust"]);
  expect(names("cuda/ptx/own.h")).toEqual(["no_llvm", "no_rust"]);
  expect(names("rust/src/own.rs")).toEqual(["no_cuda"]);
  expect(names("rust/table/src/own.rs")).toHaveLength(3);
});

test("a family that would overwrite the crate's root is refused", async () => {
  const catalog = await smallCatalog([], { lib: keyword });
  expect(() => files(catalog)).toThrow("a family named lib can have no module in a Rust crate");
});

test("an extern for an entry with an immediate is refused", async () => {
  const fields =
    'args = "const n: u32 in 0..8"\nptx = "pmevent $n"\nsummary = "S."\nsafety = "safe"\nexterns = "event"';
  const catalog = await smallCatalog([], { own: entry("signal", fields) });
  expect(() => files(catalog)).toThrow("an external function cannot take the immediate `n`");
});
