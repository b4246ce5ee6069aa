import { expect, test } from "vitest";
import { deprecate } from "../../src/index.js";
import { found, ownedRepository, SHARD } from "../support/owned.js";
import { LEDGER } from "../support/paths.js";

const REASON = 'Swap the "operands" */ <b>\nnow';
const NOTICE = { reason: 'Swap the "operands" */ <b> now', use: "dp4a_u32_s32" };

test("one variant is deprecated and then retired, and every reader is told why", async () => {
  const repo = await ownedRepository();
  const ledger = repo.read(LEDGER);
  const report = await deprecate({ repoRoot: repo.root, id: "dp4a_s32_u32", use: "i0004", reason: REASON });
  expect([report.outcome, repo.read(LEDGER)]).toEqual(["pass", ledger]);
  expect(repo.json("check-intrinsics", "--recorded")).toMatchObject({ status: 0, findings: [] });
  expect(repo.json("show", "dp4a_s32_u32").entry.deprecated).toEqual(NOTICE);
  expect(repo.json("show", "dp4a_s32").entry.deprecated).toBeUndefined();
  expect(repo.cli("show", "dp4a_s32_u32").stdout).toMatch(/Deprecated\. Swap.*dp4a_u32_s32/s);
  expect(repo.read("catalog/generated/reference/dotprod.md")).toContain("Use `dp4a_u32_s32` instead.");
  expect(repo.json("diff", "main").changes).toMatchObject([{ kind: "deprecated", breaking: false, ...NOTICE }]);

  repo.commit();
  expect(repo.json("retire", "dp4a_s32_u32", "--reason", "Gone.").status).toBe(0);
  expect(repo.read(SHARD)).toMatch(/\]\n\n\[retired.dp4a_s32_u32\]\nreason = "Gone."\nuse = "dp4a_u32_s32"\n$/);
  expect(repo.cli("show", "dp4a_s32_u32").stdout).toContain("Retired. Gone.");
  expect(repo.json("diff", "main").changes).toMatchObject([{ kind: "retired", reason: "Gone.", use: NOTICE.use }]);
});

test("a table that was written inline keeps its other entries", async () => {
  const repo = await ownedRepository();
  repo.replace(SHARD, "title =", 'deprecated = { dp4a_u32 = { reason = "Old." } }\ntitle =');
  for (const reason of ["First.", "Second."]) expect(repo.cli("deprecate", "i0001", "--reason", reason).status).toBe(0);
  expect(repo.json("diff", "main").changes.map(({ reason }) => reason)).toEqual(["Second.", "Old."]);
});

test("a bad request changes nothing", async () => {
  const repo = await ownedRepository();
  for (const [line, message] of [
    ["deprecate dp4a_s32", "no reason"],
    ["deprecate dp4a_s33 --reason x", "no entry dp4a_s33"],
    ["deprecate dp4a_s32 --reason x --use nothing", "no entry nothing"],
    ["retire dp4a_s32 --use i0001", "its own successor"],
  ]) {
    expect(repo.json(...line.split(" "))).toMatchObject({
      status: 2,
      findings: [{ message: expect.stringContaining(message) }],
    });
  }
  expect(repo.git("status", "--short")).toBe("");
});

test.each([
  '[deprecated.nothing]\nreason = "x"',
  '[deprecated.dp4a_s32]\nreason = "x"\nuse = "nothing"',
  '[renamed]\ndp4a_s32 = "dp4a_u32"',
])("a shard's notices must name entries, and a new name must be free: %s", async (table) => {
  const repo = await ownedRepository();
  repo.write({ [SHARD]: `${repo.read(SHARD)}\n${table}\n` });
  expect(found(repo.json("check"))).toEqual([`catalog/invalid ${SHARD}`]);
});

test("a better name needs no change to the ledger, and once published it is kept", async () => {
  const repo = await ownedRepository();
  repo.write({ [SHARD]: `${repo.read(SHARD)}\n[renamed]\ndp4a_s32 = "dot4"\n` }).cli("generate");
  expect(repo.json("check-intrinsics", "--recorded")).toMatchObject({ status: 0, findings: [] });
  expect(repo.json("show", "dot4").entry).toMatchObject({ abi_id: "i0001", id: "dp4a_s32", better_name: "dot4" });
  repo.commit();
  repo.replace(SHARD, '"dot4"', '"dot_four"');
  expect(found(repo.json("check-abi-history"))).toEqual([`catalog/meaning-changed ${SHARD}`]);
});

test("release notes lead with what left, then give deprecations and folded additions by family", async () => {
  const repo = await ownedRepository({ families: ["movmatrix"] });
  const [{ id }] = repo.json("list").entries;
  repo.cli("init", "--no-hooks", "--family", "dotprod");
  repo.cli("retire", id, "--reason", "It was `wrong`", "--use", "dp4a_s32");
  repo.cli("deprecate", "dp4a_u32", "--reason", "Ask @all <here>");
  const notes = repo.cli("diff", "main", "--format", "markdown").stdout;
  expect(notes.match(/^(#+ .*|\*\*.*)/gm)).toEqual([
    "### Intrinsic ABI",
    "#### Action needed",
    "#### Deprecated",
    "**dotprod**",
    "#### Added",
    "**dotprod**",
  ]);
  expect(notes).toContain(`- \`${id}\` (\`i0001\`) was retired. It was \`wrong\`. Use \`dp4a_s32\` instead.`);
  expect(notes).toContain("is deprecated. Ask @&#8203;all \\<here\\>.");
  expect(notes).toMatch(/- `dp4a_s32` \(`i\d+`\) on `sm_61\+`\. Adds the dot product/);
  expect(notes).toMatch(/- `dp2a`, 8 variants \(`i\d+` to `i\d+`\) on `sm_61\+`/);
});

test("many variants that are deprecated for one reason are one item of the notes", async () => {
  const repo = await ownedRepository();
  const ids = repo.json("list").entries.flatMap(({ id }) => (id.startsWith("dp2a") ? id : []));
  repo.write({ [SHARD]: `${repo.read(SHARD)}\n[deprecated]\n${ids.map((id) => `${id}.reason = "Slow."\n`).join("")}` });
  expect(repo.cli("diff", "main", "--format", "markdown").stdout.match(/^- .*/gm)).toEqual([
    `- \`dp2a\`, in 8 variants (\`${ids.join("`, `")}\`), is deprecated. Slow.`,
  ]);
});
