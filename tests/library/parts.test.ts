import { build } from "esbuild";
import { expect, test } from "vitest";
import { auditHistory, openProject, renderJson, renderText } from "../../src/index.js";
import { compareLedgers, judgeLedger, LedgerError, mergeLedgers, parseLedger } from "../../src/ledger.js";
import { add, div, faults, mul, Story, unsafe } from "../support/history.js";
import { ledgerText, row } from "../support/ledger.js";
import { LEDGER } from "../support/paths.js";
import { projectRoot } from "../support/sandbox.js";

const [one, two] = [ledgerText([add]), ledgerText([add, mul])];

test("the entry for plain ledgers loads neither Git nor the file system", async () => {
  const { metafile } = await build({
    absWorkingDir: projectRoot,
    entryPoints: ["src/ledger.ts"],
    bundle: true,
    platform: "node",
    write: false,
    metafile: true,
  });
  const imported = Object.values(metafile.inputs).flatMap(({ imports }) => imports.map(({ path }) => path));
  expect(imported).toContain("src/engine/ledger/diff.ts");
  expect(imported.filter((path) => /^node:(fs|child_process)|isomorphic/.test(path))).toEqual([]);
});

test("ledgers are parsed, compared and judged as plain values", () => {
  expect(compareLedgers(parseLedger(one), parseLedger(Buffer.from(two)))).toMatchObject({ added: [mul], removed: [] });
  expect(() => parseLedger("schema =")).toThrow(LedgerError);
  expect(judgeLedger(two, { published: one })).toMatchObject({ outcome: "pass", checked: { entries: 2 } });
  expect(faults(judgeLedger(one, { published: two }))).toEqual(["ledger/entry-removed i0002"]);
  const broad = { rule: "ledger/entry-removed", id: "i0002", reason: "It was never shipped." };
  const outcomeWith = (waiver) => judgeLedger(one, { published: two, policy: { waiver: [waiver] } }).outcome;
  expect([broad, { ...broad, before: "mul", after: "removed" }].map(outcomeWith)).toEqual(["fail", "pass"]);
  expect(judgeLedger(one, { published: "nonsense" }).outcome).toBe("unverified");
  expect(judgeLedger(one, { policy: { rules: { "ledger/entry-remove": "off" } } }).outcome).toBe("unverified");
});

test("a merge renumbers the draft, and leaves a conflict where nothing says which side is published", () => {
  const sides = { base: one, ours: ledgerText([add, row(2, "div")]), theirs: two };
  expect(mergeLedgers({ ...sides, published: two })).toMatchObject({
    text: ledgerText([add, mul, div]),
    moves: [{ catalog_id: "div", from: "i0002", to: "i0003" }],
  });
  expect(faults(mergeLedgers(sides))).toEqual(["merge/conflict i0002"]);
});

test("a finding keeps its key when its line or its commit changes, and another fault has another", () => {
  const keyOf = (text: string) => judgeLedger(text, { published: two }).findings[0]?.key;
  const changed = ledgerText([add, unsafe(mul)]);
  expect(keyOf(`\n\n${changed}`)).toBe(keyOf(changed));
  expect(keyOf(ledgerText([add, { ...mul, catalogId: "times" }]))).not.toBe(keyOf(changed));
});

test("an open project reads any revision, and a policy may be an object", async () => {
  const repo = Story.start();
  repo.rows(add);
  const project = await openProject({ repoRoot: repo.root });
  expect((await project.readLedger("HEAD~")).rows).toEqual([add, mul]);
  expect(await (await project.snapshot("HEAD")).list("catalog")).toEqual([LEDGER]);
  expect(Buffer.from((await project.staged().read(LEDGER)) ?? "").toString()).toBe(one);

  const report = await auditHistory({ repoRoot: repo.root, policy: { rules: { "ledger/entry-removed": "warning" } } });
  expect(report).toMatchObject({ outcome: "pass", findings: [{ severity: "warning" }] });
  expect(JSON.parse(renderJson(report))).toEqual(report);
  expect(renderText(report)).toContain("warning[ledger/entry-removed]");
});

test("a draft that both sides have is moved once", () => {
  const draft = ledgerText([add, { ...div, abiId: "i0002" }]);
  const { moves, notes } = mergeLedgers({ base: one, ours: draft, theirs: draft, published: two });
  expect(moves).toEqual([{ catalog_id: "div", from: "i0002", to: "i0003" }]);
  expect(notes).toHaveLength(1);
});
