import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { memorySnapshot } from "../../../src/core/snapshot.js";
import { loadPolicy } from "../../../src/engine/policy/load.js";
import { presetPolicy } from "../../../src/engine/policy/presets.js";
import { quickLoadPolicy } from "../../../src/engine/policy/quick-load.js";
import { projectRoot } from "../../support/sandbox.js";

const withLedger = (keys: string) => memorySnapshot({ "policy/policy.toml": `schema = 1\n[[ledger]]\n${keys}\n` });

test.each([
  ['path = "a.lua"\nremoval = true', "the format of a.lua cannot be told from its name"],
  ['path = "a.json"\nid = "x"', "does not say where this file's rows are"],
  ['path = "a.json"\nrows = "ops"', "`ops` does not end at rows"],
  ['path = "a.json"\nrows = "ops[[]"', "is not a path"],
  ['path = "a.json"\nrows = []', "rows"],
  ['path = "a.h"\nrows = "ops[]"', "`rows` means nothing in the format c"],
  ['path = "a.txt"\nformat = "pattern"', "this format needs a pattern"],
  ['path = "a.txt"\nrow = "(?<id>1)"', "no group named name"],
  ['path = "a.txt"\nrow = "(?<name>a)(?=b)"', "this pattern cannot be used"],
])("both readers refuse %j", async (keys, message) => {
  await expect(loadPolicy(withLedger(keys))).rejects.toMatchObject({
    fault: { message: expect.stringContaining(message), line: expect.any(Number) },
  });
  expect(await quickLoadPolicy(withLedger(keys)).catch(() => undefined)).toBeUndefined();
});

test("the catalog is joined to the last ledger that is no table", async () => {
  const files = withLedger('path = "abi-v1.toml"\n[[ledger]]\npath = "a.json"\nrows = "ops[]"\nid = ["a", "b"]');
  const policy = await loadPolicy(files);
  expect(policy).toMatchObject({
    ledger: "abi-v1.toml",
    ledgers: [{}, { spec: { format: "json", rows: ["ops[]"], id: ["a", "b"] } }],
  });
  expect(policy.ledgers[0].spec).toBeUndefined();
  expect(await quickLoadPolicy(files)).toEqual(policy);
});

test("each preset is recognised by any one of its ledgers that is no glob, and a catalog comes first", async () => {
  for (const name of readdirSync(join(projectRoot, "policy/presets")).map((file) => file.replace(".toml", ""))) {
    for (const { path } of presetPolicy(name).ledgers.filter(({ path }) => !path.includes("*"))) {
      expect((await loadPolicy(memorySnapshot({ [path]: "" }))).preset).toBe(name);
      expect((await loadPolicy(memorySnapshot({ [path]: "", "intrinsics/abi-v1.toml": "" }))).preset).toBe(
        "cuda-oxide",
      );
    }
  }
});

test("the manual's examples are valid", async () => {
  const examples = [
    ...readFileSync(join(projectRoot, "docs/reference/tables.md"), "utf8").matchAll(
      /```toml\n\[\[ledger\]\]\n(.*?)```/gs,
    ),
  ];
  expect(examples.length).toBeGreaterThan(2);
  for (const [, keys] of examples) expect((await loadPolicy(withLedger(keys))).ledgers[0].spec).toBeDefined();
});
