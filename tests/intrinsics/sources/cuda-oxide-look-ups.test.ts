import { expect, test } from "vitest";
import { list, readCatalog, show } from "../../../src/index.js";
import { coverage } from "../../support/commands.js";
import { CATALOG, cudaOxideFiles, cudaOxideRepository, ISA, on } from "../../support/cuda-oxide.js";
import { built, deadLinks, filesOf } from "../manual/support.js";

test("list gives the entries of catalog.json, and narrows them by family and by target", async () => {
  const repoRoot = cudaOxideRepository().root;
  const ids = async (options = {}) => (await list({ repoRoot, ...options })).entries?.map(({ id }) => id);
  const { entries, notes } = await list({ repoRoot });

  expect(notes).toEqual([]);
  expect(entries?.map(({ abi_id }) => abi_id)).toEqual(["i0001", "i0002", "i0003", "i0004", "i0005", "i0006"]);
  expect(entries?.[0]).toMatchObject({ instruction: "dp4a.s32.s32", llvm_symbol: "llvm.nvvm.idp4a.s.s" });
  expect(await ids({ family: "matrices" })).toEqual(["multiply", "tensor_multiply"]);
  expect(await ids({ gpuTarget: "sm_50" })).toEqual(["lane", "meet"]);
  expect((await list({ repoRoot, family: "dot" })).findings[0]?.help).toContain("dots");
});

test("a family target is that one spelling, as their compiler takes it", async () => {
  const repo = cudaOxideRepository(({ multiply }) => Object.assign(multiply.target, on("8.6", "100f")));
  const { entry } = await show({ repoRoot: repo.root, id: "multiply" });
  expect(entry?.targets).toEqual(["sm_100f"]);
});

test("a page has the Rust paths, each back end, the evidence and the PTX ISA, and says what is not recorded", async () => {
  const repo = cudaOxideRepository(({ dot_signed }) => (dot_signed.backend_lowerings[1].target = on("6.5", "75")));
  const { page, entry } = await show({ repoRoot: repo.root, id: "i0001", columns: 200 });
  for (const line of [
    "Rust  fn dot_signed(u32, u32, i32) -> i32",
    "Public  toy::dots::dot_signed",
    "Also    old::dot_signed",
    "Safe: it only adds.",
    "LLVM NVPTX   sm_61+, from PTX 5.0.",
    "libNVVM      sm_75+, from PTX 6.5.",
    "LLVM NVPTX, lowering    succeeded on sm_61 (PTX 5.0)",
    "LLVM NVPTX, assembling  failed on sm_20",
    "No run on a GPU is recorded.",
    `${ISA}#dots`,
    "Start the toys",
    "records no names or meanings of operands",
  ])
    expect(page).toContain(line);
  expect(entry?.recorded?.backends[1]).toMatchObject({ name: "lib_nvvm", stages: [{ detail: "It lowered." }, {}] });

  const selected = await show({ repoRoot: repo.root, id: "tensor_multiply" });
  expect(selected.page).toContain("With kind = i8: sm_100a sm_101a sm_110a, from PTX 8.6.");
  expect(selected.page).toContain("unsafe fn tensor_multiply(*mut u32, u64)\n");
});

test.each(["old::meet", "toy::warps::meet", "bar.warp.sync", "llvm.nvvm.bar.warp.sync", "toy.meet"])(
  "show finds an entry by %s",
  async (id) => expect((await show({ repoRoot: cudaOxideRepository().root, id })).entry?.abi_id).toBe("i0004"),
);

test("a retired row has a page and is not listed, and a row that was not generated says so", async () => {
  const repo = cudaOxideRepository().replace("intrinsics/abi-v1.toml", '"active"', '"tombstone"');
  repo.replace(CATALOG, '"toy.meet"', '"toy.other"');
  const { entries, notes } = await list({ repoRoot: repo.root });
  expect(entries?.[0]?.abi_id).toBe("i0002");
  expect(notes).toEqual([expect.stringContaining("is older than intrinsics/abi-v1.toml")]);
  expect((await show({ repoRoot: repo.root, id: "i0001" })).page).toContain("(i0001, retired)");
  expect((await show({ repoRoot: repo.root, id: "i0004" })).findings[0]?.help).toContain("generate");
});

test("coverage counts LLVM's records, and the entries on each back end", async () => {
  const repo = cudaOxideRepository(({ multiply }) => {
    multiply.special_register = { llvm_exclusion: { llvm_symbol: "llvm.nvvm.mul24.i", reason: "too_narrow" } };
  });
  expect((await coverage({ repoRoot: repo.root })).coverage).toMatchObject({
    imported: 5,
    catalogued: 4,
    excluded: [{ symbol: "llvm.nvvm.mul24.i", reason: "too_narrow" }],
    left: [],
    routes: [
      { route: "llvm_nvptx", passed: 6, unrecorded: 0 },
      { route: "lib_nvvm", passed: 5, unrecorded: 1 },
    ],
  });
  expect((await coverage({ repoRoot: cudaOxideRepository().root, family: "matrices" })).coverage).toMatchObject({
    families: [{ family: "matrices", entries: 2, records: 0, plain_ptx: 2 }],
    left: ["llvm.nvvm.mul24.i"],
  });
});

test("readCatalog reads any revision", async () => {
  const repo = cudaOxideRepository();
  repo.commit(cudaOxideFiles((entries) => delete entries.tensor_multiply));
  const [before, after] = await Promise.all(["HEAD^", "HEAD"].map((ref) => readCatalog({ repoRoot: repo.root, ref })));
  expect([before.entries.length, after.entries.length]).toEqual([6, 5]);
  expect(after.entries.find(({ id }) => id === "meet")).toMatchObject({
    abiId: "i0004",
    effects: ["reads", "writes", "convergent"],
    args: [{ type: { kind: "scalar", scalar: "u32" } }],
    recorded: { rust: { path: "toy::warps::meet" }, scope: "warp" },
  });
});

test("the manual links to the PTX ISA in every output, and to no address that could carry markup", async () => {
  const { root } = cudaOxideRepository(({ meet }) => (meet.target.ptx_isa_url = 'javascript:alert("x")'));
  const site = await built({ repoRoot: root });
  expect(site.report.checked.entries).toBe(6);
  expect(deadLinks(site.root, filesOf(site.root, ".html"))).toEqual([]);
  expect(site.read("dots/dp4a.html")).toContain(`<a href="${ISA}#dots">`);
  expect(site.read("warps/bar-warp.html")).toContain("<p>javascript:alert(&quot;x&quot;)</p>");
  expect((await built({ repoRoot: root, to: "md" })).read("dots/dp4a.md")).toContain(`<${ISA}#dots>`);
  expect((await built({ repoRoot: root, to: "rst" })).read("dots/dp4a.rst")).toContain(`\`<${ISA}#dots>\`__`);
});

test("a newer schema gets a note if it has our fields, and a refusal if not", async () => {
  expect((await list({ repoRoot: cudaOxideRepository(undefined, 46).root })).notes).toEqual([]);
  const newer = await list({ repoRoot: cudaOxideRepository(undefined, 47).root });
  expect(newer).toMatchObject({ outcome: "pass", notes: [expect.stringContaining("has schema 47")] });

  const changed = await list({ repoRoot: cudaOxideRepository(({ meet }) => delete meet.expected_ptx, 47).root });
  expect(changed.outcome).not.toBe("pass");
  expect(changed.findings).toMatchObject([
    {
      path: CATALOG,
      message: expect.stringMatching(/has schema 47.*`intrinsics\[3\].expected_ptx` is missing/),
      help: "upgrade intrinsic-ledger",
    },
  ]);
});

test.each([null, "", "{", "[]"])("a catalog.json of %j is refused by name", async (content) => {
  const { outcome, findings } = await list({ repoRoot: cudaOxideRepository().write({ [CATALOG]: content }).root });
  expect([outcome, findings[0]?.path]).toEqual(["unverified", CATALOG]);
});
