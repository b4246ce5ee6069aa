import { parse, stringify } from "smol-toml";
import { expect, test } from "vitest";
import { check, list, show } from "../../src/index.js";
import { routeEvidenceText } from "../../src/intrinsics/proofs/routes/evidence.js";
import { smallCatalog } from "../support/catalog.js";
import { ownedRepository, SHARD } from "../support/owned.js";
import { LEDGER, POLICY } from "../support/paths.js";
import { lacks, Sandbox } from "../support/sandbox.js";
import { llc } from "../support/tools.js";

const EVIDENCE = "catalog/evidence/dotprod.json";
const ROUTES = "catalog/evidence/routes/dotprod.json";
const TOML = [LEDGER, SHARD, POLICY, "catalog/overlay.toml", "catalog/upstream.lock"];
const JSONS = ["catalog/imported.json", EVIDENCE, ROUTES];

async function withEveryFormat() {
  const [family] = (await smallCatalog()).families;
  const proofs = new Map([["dp4a_s32", { target: "sm_61" }]]);
  const routes = family && routeEvidenceText(family, undefined, [{ stage: "llvm", tools: { a: "1", b: "2" }, proofs }]);
  const policy = 'history = { published = ["main"], end_only = true }\n';
  return ownedRepository({ policy, files: { [ROUTES]: routes ?? "" } });
}

const reversed = (_: string, value: unknown) =>
  value && typeof value === "object" && !Array.isArray(value)
    ? Object.fromEntries(Object.entries(value).reverse())
    : value;

test("every input, however it was saved, gives the clean files' outputs and page", async () => {
  const repo = await withEveryFormat();
  const read = async () => [await check({ repoRoot: repo.root }), await show({ repoRoot: repo.root, id: "dp4a_s32" })];
  const clean = await read();
  expect(clean).toMatchObject([{ outcome: "pass" }, { outcome: "pass" }]);
  expect(JSON.stringify(clean)).toContain("with a 1, b 2");

  const windows = (text: string) => `\ufeff${text.trimEnd().replaceAll("\n", "\r\n")}`;
  const savings: [string[], (text: string) => string][] = [
    [[...TOML, ...JSONS], windows],
    [TOML, (text) => `\n# A comment.\n${text.replace(/^(\w+) = "([^"'\\\n]+)"$/gm, "\t\"$1\"='$2' # why")}\n\n`],
    [TOML, (text) => stringify(JSON.parse(JSON.stringify(parse(text), reversed)))],
    [JSONS, (text) => JSON.stringify(JSON.parse(text), reversed, "\t")],
  ];
  for (const [paths, save] of savings) {
    repo.git("checkout", ".");
    for (const path of paths) repo.write({ [path]: save(repo.read(path)) });
    expect(await read(), String(save)).toEqual(clean);
  }
});

const DAMAGE: [cause: string, damage: (text: string) => string | Uint8Array][] = [
  ["UTF-16", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
  ["UTF-16", (text) => Buffer.from(text, "utf16le")],
  ["not valid UTF-8", (text) => Buffer.concat([Buffer.from(text), Buffer.from([0xe9, 10])])],
  ["CR alone", (text) => text.replaceAll("\n", "\r")],
  ["conflict markers", (text) => `<<<<<<< HEAD\n${text}=======\n${text}>>>>>>> main\n`],
  ["truncated", (text) => text.slice(0, text.lastIndexOf('"'))],
  ["empty", () => ""],
  ["newer", (text) => text.replace(/(?<=schema"?(: | = ))1/, "2")],
  ["U+00A0", (text) => text.replace(/(?<=schema"?(:| =)) /, "\u00a0")],
  ["U+201C", (text) => text.replace(/(?<=[=:] ?\[?)"/, "\u201c")],
  ["schema", (text) => text.replace(/schema(?="?(:| =))/, "shema")],
];

test.each([...TOML, ...JSONS])("each damage to %s is one finding that names the cause", async (path) => {
  const repo = await withEveryFormat();
  const text = path === SHARD ? `schema = 1\n${repo.read(path)}` : repo.read(path);
  const options = { repoRoot: repo.root };
  for (const [cause, damage] of DAMAGE) {
    repo.write({ [path]: damage(text) });
    const { findings } = await (path === ROUTES ? show({ ...options, id: "dp4a_s32" }) : check(options));
    expect
      .soft(
        findings.map((finding) => finding.path),
        cause,
      )
      .toEqual([path]);
    expect.soft(`${findings[0]?.message} ${findings[0]?.help}`).toContain(cause);
  }
});

test("a stray character in JSON is shown at its line", async () => {
  const repo = await ownedRepository();
  const lines = repo.read(EVIDENCE).split("\n");
  repo.write({ [EVIDENCE]: lines.with(4, lines[4]?.replace('"emitted":', '"emitted":N/A') ?? "").join("\n") });
  expect((await check({ repoRoot: repo.root })).findings).toMatchObject([{ path: EVIDENCE, line: 5 }]);
});

test("list understands a target as people spell it", async () => {
  const { root } = await ownedRepository();
  for (const [gpuTarget, count] of Object.entries({ SM_90a: 12, sm90a: 12, compute_60: 0, "6.1": 12, "6.0": 0 })) {
    expect((await list({ repoRoot: root, gpuTarget })).entries, gpuTarget).toHaveLength(count);
  }
});

test.skipIf(lacks(llc))("a clone with core.autocrlf is edited, committed and pushed with no line changed", async () => {
  const origin = await ownedRepository();
  const repo = new Sandbox();
  repo.git("clone", "--quiet", "--config=core.autocrlf=true", origin.root, ".");
  const passes = (...args: string[]) => expect(repo.cli(...args)).toMatchObject({ status: 0 });
  passes("hooks", "install");
  passes("add", "llvm.nvvm.mul24.i", "--family=dotprod", "--skip-terminal");
  repo.write({ [SHARD]: repo.read(SHARD).replace(/(?<=\b(summary|safety|[a-d]) = )""/g, '"safe"') });
  passes("sync", "--skip-terminal");
  passes("retire", "i0002");
  for (const path of [LEDGER, SHARD]) expect(repo.read(path)).not.toMatch(/(?<!\r)\n/);

  repo.commit();
  repo.git("push", "--quiet", "origin", "HEAD:refs/heads/work");
  const removed = repo.git("diff", "HEAD~", "--", LEDGER, SHARD).match(/^-(?!--).*/gm);
  expect(removed).toEqual(['-status = "active"']);
  origin.git("checkout", "--quiet", "work");
  expect(await check({ repoRoot: origin.root })).toMatchObject({ outcome: "pass" });

  repo.replace(LEDGER, '"tombstone"', '"active"');
  expect(() => repo.commit()).toThrow("generated/stale");
});
