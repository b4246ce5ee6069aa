import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import { parse } from "smol-toml";
import { expect, test } from "vitest";
import * as z from "zod";
import { shardSchema } from "../../../src/intrinsics/catalog/shard/schema.js";
import { smallCatalog } from "../../support/catalog.js";
import { projectRoot } from "../../support/sandbox.js";

const schema = {
  title: "intrinsic-ledger shard",
  ...z.toJSONSchema(shardSchema, { target: "draft-7", reused: "ref" }),
};
const read = (path: string) => readFileSync(join(projectRoot, path), "utf8");

test("the shards' JSON Schema is current (npm run docs rewrites it)", async () => {
  await expect(`${JSON.stringify(schema, null, 2)}\n`).toMatchFileSnapshot("../../../schemas/shard.schema.json");
});

test("an editor accepts each of our shards, and refuses a misspelt key", () => {
  const passes = new Ajv().compile(schema);
  for (const file of readdirSync(join(projectRoot, "catalog/overlay"))) {
    expect(passes(parse(read(`catalog/overlay/${file}`))), file).toBe(true);
  }
  expect(passes(parse('[[form]]\nsumary = "x"'))).toBe(false);
});

test("the shards in the manual load", async () => {
  const [lone, axes] = [...read("docs/reference/shards.md").matchAll(/```toml\n(.*?)```/gs)].map(([, text]) => text);
  const { entries } = await smallCatalog([], { lone, sums: axes });

  expect(entries.map(({ id }) => id)).toEqual([
    ...["mul_hi_u32", "add_rn_f32", "add_rn_f64", "add_rn_ftz_f32"],
    ...["add_rz_f32", "add_rz_f64", "add_rz_ftz_f32"],
  ]);
  expect(entries[3].summary).toBe("Adds in single precision, rounding by `.rn`, flushing subnormals to zero.");
});
