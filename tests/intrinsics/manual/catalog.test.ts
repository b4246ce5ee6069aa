import { describe, expect, test } from "vitest";
import { retireRow } from "../../../src/engine/formats/abi-toml/edit.js";
import { emitAll } from "../../../src/intrinsics/bindings/emitter.js";
import { abridge, caseLabel } from "../../../src/intrinsics/manual/cases.js";
import { type Case, plainText, type Variant } from "../../../src/intrinsics/manual/model.js";
import { reference } from "../../../src/intrinsics/manual/reference.js";
import { smallCatalog } from "../../support/catalog.js";
import { LEDGER } from "../../support/paths.js";
import { Sandbox } from "../../support/sandbox.js";
import { built, catalogFolder, toyShard } from "./support.js";

const SHARD = "catalog/overlay/dotprod.toml";

describe("the catalog's manual", () => {
  test("an operation's page has its sections in order, and says once what its variants share", async () => {
    const manual = await built({ repoRoot: (await catalogFolder()).root, to: "md" });
    const page = manual.read("dotprod/dp4a.md");
    expect(page.match(/(?<=^## ).*/gm)?.join()).toBe(
      "Syntax,Operands,Description,Safety and effects,Targets,Example,Evidence,Ledger history",
    );
    expect(page).toContain("Rust  pub fn dp4a_u32(a: u32, b: u32, c: u32) -> u32");
    expect(page).toMatch(/CUDA {2}uint32_t d = ptx_dp4a_u32\(a, b, c\);\nPTX {3}dp4a\.u32\.u32 %r/);
    expect(page).toMatch(/With ptxas [\d.]+, on sm_61\+\./);
    expect(page).toContain("Unknown: no Git history could be read.");
    expect(page.match(/Every call is safe/g)).toHaveLength(1);
  });

  test("the notice is the catalog's own", async () => {
    const repo = await catalogFolder();
    expect((await built({ repoRoot: repo.root })).read("index.html")).toContain("model-written");
    repo.replace("catalog/overlay.toml", /notice = """[^"]*"""/, "");
    expect((await built({ repoRoot: repo.root })).read("index.html")).not.toMatch(/model-written|About the text/);
  });

  test("the charts are drawn from the data", async () => {
    const repo = await catalogFolder(["dotprod"], { toy: toyShard() });
    const manual = await built({ repoRoot: repo.root, to: "md" });
    const rows =
      manual
        .read("support.md")
        .match(/^\|.*/gm)
        ?.map((row) => row.split("|")) ?? [];
    const column = (target: string) => rows.slice(2).map((row) => row[rows[0].indexOf(target)]);
    expect(["sm_60", "sm_90", "sm_90a"].map(column)).toEqual([
      ["·", "·"],
      ["all", "·"],
      ["all", "all"],
    ]);
    const { catalogued, excluded, left } = repo.json("coverage").checked;
    expect(manual.read("coverage.md")).toContain(`|All|${catalogued}|${excluded}|${left}|█`);
  });

  test("retired entries stay, marked, with their history, whether or not a shard describes them", async () => {
    const repo = await catalogFolder(["dotprod"], { toy: toyShard() }, Sandbox.repository());
    const first = repo.commit({}, "Start the <catalog>").slice(0, 10);
    const ledger = retireRow(retireRow(repo.read(LEDGER), "i0001"), "i0013");
    const second = repo.commit({ [LEDGER]: ledger, "catalog/overlay/toy.toml": null }, "Retire two").slice(0, 10);

    const manual = await built({ repoRoot: repo.root, to: "md" });
    for (const page of [manual.read("dotprod/dp4a.md"), manual.read("retired/toy_mul24.md")]) {
      expect(page).toContain("**(retired)**");
      expect(page).toMatch(new RegExp(`Added.*${first}\` Start the \\\\<catalog.*\\n\\|Retired.*${second}`));
    }
    expect(repo.cli("show", "i0013").stdout).toMatch(/^toy_mul24 \(i0013, retired\)/);
    expect(repo.json("show", "i0001").entry).toMatchObject({
      status: "tombstone",
      history: [{ event: "Added" }, { event: "Retired" }],
    });
    // As on the site, a retired entry runs nowhere.
    const found = (query: string) => repo.json("show", query).candidates.map(({ abi_id }) => abi_id);
    expect(found("dot product")).toContain("i0001");
    expect(found("dot product sm_80")).toEqual(found("dot product").filter((id) => id !== "i0001"));
  });

  test("evidence that is stale, missing or partial is never shown as a pass", async () => {
    const repo = await catalogFolder(["dotprod"], { toy: toyShard() });
    repo.replace(SHARD, "dp4a.{a}32.{b}32 $d, $a, $b", "dp4a.{a}32.{b}32 $d, $b, $a");
    const evidence = "catalog/evidence/dotprod.json";
    repo.write({ [evidence]: repo.read(evidence).replaceAll('"sm_61+"', '"sm_61..sm_90"') });

    expect(repo.cli("show", "dp4a_s32").stdout).toMatch(/PTX +none is recorded.*Lowers +Stale.*Assembles +Stale/s);
    expect(repo.cli("show", "toy_mul24").stdout).toMatch(/Lowers +Not recorded/);
    expect(repo.cli("show", "dp2a_lo_s32").stdout).toMatch(/Lowers .*Not tested on .*sm_100/);
  });

  test("a broken shard is a finding, and nothing is written", async () => {
    const repo = (await catalogFolder()).replace(SHARD, "title =", "titel =");
    expect(repo.json("manual", "--out", "site")).toMatchObject({
      status: 1,
      findings: [{ rule: "catalog/invalid", path: SHARD }],
    });
    expect(repo.exists("site")).toBe(false);
  });

  test("hundreds of cases are labelled by runs of IDs, and only routine ones are cut short", () => {
    const caseOf = (numbers: number[]): Case => ({
      kind: "case",
      variants: numbers.map((n) => ({ abiId: `i${n}` }) as Variant),
      blocks: [],
    });
    expect(plainText(caseLabel(caseOf([10000, 9998, 9999, 1001, 1002])))).toBe("i1001–i1002, i9998–i10000");
    const many = Array.from({ length: 200 }, (_, n) => caseOf([1000 + n]));
    expect(abridge(many)).toHaveLength(200);
    expect(abridge(many.map((block) => ({ ...block, routine: true })))).toHaveLength(4);
  });
});

describe("show", () => {
  test("prints the same page for each name of an entry, within the width", async () => {
    const repo = await catalogFolder();
    const { status, stdout } = repo.cli("show", "dp4a_s32");
    expect([status, stdout]).toEqual([0, expect.stringContaining("PTX   dp4a.s32.s32 d, a, b, c;")]);
    for (const name of ["I0001", "llvm.nvvm.idp4a.s.s", "dp4a.s32.s32"])
      expect(repo.cli("show", name).stdout).toBe(stdout);
    for (const line of stdout.split("\n")) expect(line.length).toBeLessThanOrEqual(100);
  });

  test("its JSON has every field of list's", async () => {
    const repo = await catalogFolder();
    const { entry } = repo.json("show", "i0001");
    expect(entry).toMatchObject({ ...repo.json("list").entries[0], safety: null, history: null, effects: [] });
    expect(Object.keys(entry.syntax)).toEqual(["ptx", "rust", "cuda", "llvm", "nvvm"]);
  });

  test.each([
    ["dp4a_s23", "did you mean dp4a_s32"],
    ["llvm.nvvm.idp4a.s.x", "did you mean llvm.nvvm.idp4a.s."],
    ["dp4a", "choose one of dp4a_s32, dp4a_s32_u32, dp4a_u32, dp4a_u32_s32"],
    ["nothing_like_it", "intrinsic-ledger list"],
  ])("%s gets help", async (name, help) => {
    const report = (await catalogFolder()).json("show", name);
    expect(report).toMatchObject({ status: 2, findings: [{ help: expect.stringContaining(help) }] });
  });
});

test("the committed reference has a line for each entry, and no evidence", async () => {
  const catalog = await smallCatalog(["dotprod"], {
    toy: toyShard({ summary: "Is a|b <i>.", safety: "Mind the gap." }),
  });
  const files = Object.fromEntries(emitAll(reference, catalog).map(({ path, body }) => [path, body]));
  expect(Object.keys(files)).toEqual(["README.md", "dotprod.md", "toy.md"]);
  expect(files["README.md"]).toContain(catalog.notice.slice(0, 40));
  expect(files["dotprod.md"].match(/^\|i\d+\|/gm)).toHaveLength(12);
  expect(files["dotprod.md"]).not.toMatch(/llc|ptxas/);
  expect(files["toy.md"]).toContain("**Safety.** Mind the gap.");
  expect(files["toy.md"]).toContain("|`toy_mul24`|Is a\\|b \\<i\\>.|");
});
