import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { workTree } from "../../src/core/work-tree.js";
import { checkIntrinsics, generate, readCatalog, readLedger } from "../../src/index.js";
import { readEvidence } from "../../src/intrinsics/proofs/evidence.js";
import { readRouteEvidence } from "../../src/intrinsics/proofs/routes/evidence.js";
import { readPins } from "../../src/intrinsics/toolchain/pins.js";
import { projectAt } from "../../src/project/open.js";
import { projectRoot } from "../support/sandbox.js";
import { expectAllPromised } from "./promise.js";
import { SAMPLES, sampleRepository } from "./sample.js";

const CATALOG_JSON = "catalog/generated/catalog.json";

const withCatalog = readdirSync(SAMPLES).filter((release) => existsSync(join(SAMPLES, release, CATALOG_JSON)));

describe.each(withCatalog)("a repository that %s wrote", (release) => {
  test("needs only generate to pass the main job: no input is rewritten, no output is taken for a hand edit", async () => {
    const repo = sampleRepository(release);
    expect(await generate({ repoRoot: repo.root })).toMatchObject({ outcome: "pass", findings: [], saved: [] });
    expect(await checkIntrinsics({ repoRoot: repo.root, recorded: true })).toMatchObject({
      outcome: "pass",
      findings: [],
    });
    expect(repo.git("diff", "--name-only", "--", ".", `:!${CATALOG_JSON}`)).toBe("");
  });

  test("gets a catalog.json with all that it had", async () => {
    const repo = sampleRepository(release);
    const read = () => {
      const { $comment, generator_version, target_sets, entries, ...rest } = JSON.parse(repo.read(CATALOG_JSON));
      expect([$comment, generator_version]).toEqual([expect.stringContaining("@generated"), expect.any(String)]);
      // A set is named by its content, which grows with each new GPU.
      return { ...rest, entries: entries.map((entry) => ({ ...entry, target_set: target_sets[entry.target_set] })) };
    };
    const old = read();
    await generate({ repoRoot: repo.write({ [CATALOG_JSON]: null }).root });
    expect(read()).toMatchObject(old);
  });
});

test("each file that 0.1 wrote opens whole", async () => {
  const { root: repoRoot } = sampleRepository("0.1");
  const tree = workTree(repoRoot);

  const { rows } = await readLedger({ repoRoot });
  expect(rows.map(({ abiId, status, catalogId, operationKey }) => [abiId, status, catalogId, operationKey])).toEqual([
    ["i0001", "active", "add_rn_f32", "float.add.f32"],
    ["i0002", "tombstone", "add_rn_f64", "float.add.f64"],
    ["i0003", "active", "add_rn_ftz_f32", "float.add.ftz.f32"],
    ["i0004", "active", "wait_group", "ptx.wait_group"],
    ["i0005", "active", "load_shared", "ptx.load_shared"],
  ]);
  expect(rows[4]?.signature).toEqual({ safe: false, arguments: ["*const u32"], result: "u32" });

  const catalog = await readCatalog({ repoRoot });
  expect(catalog).toMatchObject({
    catalogVersion: "1.2.3",
    intrinsicAbi: 1,
    notice: "The descriptions are model-written.",
    families: [{ name: "sample", title: "A sample", modifiers: { ".rn": "Round to the nearest even value." } }],
    entries: [
      { id: "add_rn_f32", operation: "add", builtin: "__nvvm_add_rn_f", effects: [] },
      { id: "add_rn_ftz_f32", summary: "Adds, flushing subnormals to zero." },
      { id: "wait_group", args: [{ immediate: true, range: [0, 8] }], omit: { rust: expect.any(String) } },
      { id: "load_shared", llvm: null, args: [{ space: "shared" }], safety: "`a` must point at shared memory." },
    ],
    retired: [{ row: { abiId: "i0002" }, entry: { id: "add_rn_f64" } }],
    excluded: [{ symbol: "llvm.nvvm.compiler.warn", reason: "internal" }],
  });

  expect(await readPins(tree, "catalog")).toEqual({ llvm: "22.1", ptxas: "13.2" });
  expect((await readEvidence(tree, "catalog", "sample")).get("ptx.wait_group")).toMatchObject({
    emitted: ["cp.async.wait_group 7"],
    lowers: { llc: "22.1", on: "sm_80+" },
    assembles: { ptxas: "13.2", on: "sm_80+", refused: "sm_75" },
  });
  const routes = await readRouteEvidence(tree, "catalog", catalog.families);
  for (const entry of catalog.entries) {
    expect(routes.resultOf(entry, "llvm")).toMatchObject({ status: "passed", target: "sm_80" });
    expect(routes.resultOf(entry, "clang")).toMatchObject({ status: "passed", tools: { clang: "22.1.8" } });
  }

  expect((await projectAt({ repoRoot }).checkout()).policy).toMatchObject({
    ledgers: [{ path: "catalog/abi-v1.toml", released: true }],
    history: { published: ["origin/main", "main"], endOnly: true },
    catalog: { references: ["docs/*.md"] },
    outputs: { directories: { rust: "crates/ptx" } },
    waivers: [{ rule: "catalog/meaning-changed", id: "i0001" }],
  });
});

/** The keys and the choices that a JSON Schema allows, and the keys that it requires. */
function keysOf(path: string, schema): string[] {
  const { properties = {}, required = [], items, additionalProperties: values, anyOf = [] } = schema;
  return [
    ...[...(schema.enum ?? []), schema.const ?? []].flat().map((choice) => `${path} = ${choice}`),
    ...Object.keys(properties).flatMap((key) => [`${path}.${key}`, ...keysOf(`${path}.${key}`, properties[key])]),
    ...required.map((key) => `${path} requires ${key}`),
    ...(items ? keysOf(`${path}[]`, items) : []),
    ...(typeof values === "object" ? keysOf(`${path}.*`, values) : []),
    ...anyOf.flatMap((one) => keysOf(path, one)),
  ];
}

test("a policy and a shard keep every key, and need no new one", async () => {
  const keys = ["policy", "shard"].flatMap((name) =>
    keysOf(name, JSON.parse(readFileSync(join(projectRoot, `schemas/${name}.schema.json`), "utf8"))),
  );
  await expectAllPromised("keys", keys, (fact, promised) => {
    const [table, key] = fact.split(" requires ");
    return key !== undefined && promised.some((old) => old.startsWith(`${table}.`));
  });
});
