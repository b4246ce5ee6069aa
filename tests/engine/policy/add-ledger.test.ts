import { describe, expect, test } from "vitest";
import { memorySnapshot } from "../../../src/core/snapshot.js";
import { policyWithLedgers, unwrittenLedgers, withUnreleasedLedger } from "../../../src/engine/policy/edit.js";
import { loadPolicy, parsePolicy } from "../../../src/engine/policy/load.js";
import { POLICY_PATH } from "../../../src/engine/policy/policy.js";
import { LEDGER } from "../../support/paths.js";

const read = (text: string) => parsePolicy(Buffer.from(text), POLICY_PATH);
const waiver = (reason: string) => `[[waiver]]\nrule = "ledger/revived"\nid = "i0001"\nreason = """\n${reason}\n"""`;

describe.each([
  ["no list", ""],
  ["tables", `[[ledger]]\npath = "${LEDGER}"`],
  ["tables under a quoted key", `[["ledger"]]\npath = "${LEDGER}"`],
  ["no list, but a text that looks like one", waiver("[[ledger]]")],
  ["an inline list", `ledger = [{ path = "${LEDGER}" }]`],
  ["an inline list with a last comma", `ledger = [\n  { path = "${LEDGER}" }, # the first\n]`],
  ["an inline list whose comment ends in a comma", `ledger = [\n  { path = "${LEDGER}" } # one day,\n]`],
  ["an inline list under a banner", `ledger = [ # so far, ${"#".repeat(80)}\n  { path = "${LEDGER}" }\n]`],
])("a policy with %s", (_, body) => {
  const saved = `schema = 1\n${body}\n`.replaceAll("\n", "\r\n");

  test("takes a table, and keeps its ledger and its line ends", async () => {
    const tree = memorySnapshot({ [POLICY_PATH]: saved, [LEDGER]: "" });
    const entry = { path: "ids.lua", row: String.raw`"(?<name>\w+)" = (?<id>\d+)`, ignore: ["a", "b"], removal: true };
    const checkout = { tree, policy: await loadPolicy(tree) };
    const text = await policyWithLedgers(checkout, [...(await unwrittenLedgers(checkout)), entry], undefined);

    const { path, ...spec } = entry;
    expect(read(text).ledgers).toMatchObject([{ path: LEDGER }, { path, spec }]);
    expect(text).not.toMatch(/(?<!\r)\n/);
  });

  test("takes an unreleased ledger", () => {
    expect(read(withUnreleasedLedger(saved, read(saved), "catalog/abi-v2.toml")).ledgers).toEqual([
      { path: LEDGER, released: true },
      { path: "catalog/abi-v2.toml", released: false },
    ]);
  });
});
