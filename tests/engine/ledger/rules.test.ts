import fc from "fast-check";
import { expect, test } from "vitest";
import type { Report } from "../../../src/core/report.js";
import type { AbiRow as Row } from "../../../src/engine/ledger/model.js";
import { judgeLedger } from "../../../src/ledger.js";
import { retired, Story } from "../../support/history.js";
import { ledgerText, row } from "../../support/ledger.js";
import { LEDGER as path } from "../../support/paths.js";

type Content = Row[] | string | null;

const textOf = (content: Content) => (Array.isArray(content) ? ledgerText(content) : content);
const [a, b, c, d, e] = [row(1), row(2), retired(row(3)), row(5), row(6)] as [Row, Row, Row, Row, Row];
const main = [a, b, c, d, e];
const text = ledgerText(main);
const brief = (problems: { rule: string; abi_id?: string }[]) =>
  problems.map(({ rule, abi_id }) => [rule.replace("ledger/", ""), abi_id].filter(Boolean).join(" "));

/** Commits each version on a branch that left main. Each gate then gives what it finds at each. */
function committed(...versions: Content[]) {
  const repo = Story.start({ [path]: text }).on("work", "main");
  const commits = versions.map((content) =>
    repo.commit(repo.exists(path) || content !== null ? { [path]: textOf(content) } : {}),
  );
  const atEach = ({ findings }: Report) => commits.map((id) => findings.filter(({ commit }) => commit === id));
  return { branch: async () => atEach(await repo.check()), audit: async () => atEach(await repo.audit()).map(brief) };
}

const branch = (...versions: Content[]) => committed(...versions).branch();
const audit = (...versions: Content[]) => committed(...versions).audit();

const mistakes: [string, Content, string][] = [
  ["a bad status", text.replace("active", "alive"), "invalid i0001"],
  ["a bad ID", text.replace("i0002", "2"), "invalid"],
  ["bad syntax", `${text}[[`, "invalid"],
  ["no rows", [], "invalid"],
  ["no file", null, "deleted"],
  ["another schema", text.replace("schema = 1", "schema = 2"), "header-changed"],
  ["another ABI", ledgerText(main, 2), "header-changed"],
  ["a first row removed", [b, c, d, e], "entry-removed i0001"],
  ["a last row removed", [a, b, c, d], "entry-removed i0006"],
  ["a tombstone removed", [a, b, d, e], "entry-removed i0003"],
  ["a row renumbered", [a, row(9, "op2"), c, d, e], "entry-removed i0002"],
  ["a new name", [a, { ...b, catalogId: "x" }, c, d, e], "entry-changed i0002"],
  ["a new name and key", [a, row(2, "x"), c, d, e], "entry-changed i0002"],
  ["a new signature", text.replace("safe = true", "safe = false"), "entry-changed i0001"],
  ["two rows swapped", [a, b, c, e, d], "out-of-order i0005"],
  ["a row moved up", [e, a, b, c, d], "out-of-order i0006"],
  ["a row moved down", [b, c, d, e, a], "out-of-order i0001"],
  ["a gap filled", [a, b, c, row(4), d, e], "out-of-order i0004"],
  ["a low ID appended", [...main, row(4)], "out-of-order i0004"],
  ["a new row in the middle", [a, b, c, d, row(7), e], "out-of-order i0007"],
  ["a row copied", [...main, b], "duplicate i0002"],
  ["a tombstone copied", [...main, c], "duplicate i0003"],
  ["an ID used again", [...main, row(2, "x")], "duplicate i0002"],
  ["an ID used again, above its owner", [a, row(2, "x"), b, c, d, e], "duplicate i0002"],
  ["a tombstone's name used again", [...main, row(7, "x", { catalogId: "op3" })], "duplicate i0007"],
  ["a key used again", [...main, row(7, "x", { operationKey: "test.op1" })], "duplicate i0007"],
  ["a tombstone revived", [a, b, row(3), d, e], "revived i0003"],
  ["a new tombstone", [...main, retired(row(7))], "born-retired i0007"],
];

test.each(mistakes)(
  "%s is found once, at the commit that made it, and can be put back",
  async (_, content, finding) => {
    const gates = committed(main, content, content, main);
    const [ofBranch, ofAudit] = [await gates.branch(), await gates.audit()];
    expect(ofBranch.slice(0, 3).map(brief)).toEqual([[], [finding], []]);
    expect(ofBranch[1]?.[0]).toMatchObject({ path, line: expect.any(Number), help: expect.any(String) });
    expect(ofAudit.slice(0, 3)).toEqual([[], [finding], []]);
    // A new row that reached main is published, with all its faults.
    if (!/i000[47]/.test(finding)) expect([ofBranch[3], ofAudit[3]]).toEqual([[], []]);
  },
);

test("no rule fires on an unchanged ledger, a reformatted one, a new row or a retirement", async () => {
  const grown = [...main, row(9999), row(10000)];
  expect((await audit(main, text.replaceAll('"', "'"), grown, grown.map(retired))).flat()).toEqual([]);
});

test("a finding points at its row, and a changed header at its key", () => {
  const lineOf = (content: string) => judgeLedger(content, { path, published: text }).findings[0]?.line ?? 0;
  expect(ledgerText(main, 2).split("\n")[lineOf(ledgerText(main, 2)) - 1]).toBe("intrinsic_abi = 2");
  expect(lineOf(ledgerText([a, b, row(3), d, e]))).toBe(text.split("\n").indexOf('abi_id = "i0003"'));
});

test("one bad row does not hide what is wrong with the others", async () => {
  const [findings] = await audit(ledgerText([a, row(3), d, row(6, "x")]).replace("active", "alive"));
  expect(findings).toEqual(["invalid i0001", "entry-removed i0002", "revived i0003", "entry-changed i0006"]);
});

test("a fault is neither hidden nor repeated by a version that cannot be read", async () => {
  const short = [a, b, c, d];
  const expected = [["invalid"], ["entry-removed i0006"], ["deleted"], []];
  expect(await audit("x", short, null, short)).toEqual(expected);
  expect((await branch("x", short, null, short)).map(brief)).toEqual(expected);
});

test("a second change to a row is a second finding", async () => {
  const renamed = (name: string) => [row(1, name), b, c, d, e];
  expect(await audit(renamed("x"), renamed("y"))).toEqual([["entry-changed i0001"], ["entry-changed i0001"]]);
});

test.each([
  ["changed", [...main, row(7, "y")]],
  ["dropped", main],
  ["renumbered to i0008", [...main, row(8, "x")]],
])("a draft that is %s is a warning", async (fate, next) => {
  expect((await branch([...main, row(7, "x")], next))[1]).toMatchObject([
    { rule: "ledger/draft-changed", severity: "warning", abi_id: "i0007", message: expect.stringContaining(fate) },
  ]);
});

test.each([
  ["another operation's ID", [row(7, "mine")], ["id-collision i0007"]],
  ["the tip's ID and key, with another name", [row(7, "op7", { catalogId: "mine" })], ["id-collision i0007"]],
  ["the tip's operation under another ID", [row(10, "op7")], ["duplicate i0010"]],
  ["an ID that the tip has passed", [row(8, "mine")], ["out-of-order i0008"]],
  ["a row that has already landed", [row(7)], []],
  ["a free ID", [row(10)], []],
  ["nothing", [], []],
])("against the tip, a branch that adds %s", async (_, drafts, findings) => {
  const repo = Story.start({ [path]: text });
  repo.rows(...main, row(7), row(9));
  repo.on("work", "main~").rows(...main, ...drafts);
  expect(brief((await repo.check()).findings)).toEqual(findings);
});

test("a step passes exactly when a naive reading of the rules says so", () => {
  const anyRow = fc
    .record({ number: fc.integer({ min: 1, max: 9 }), name: fc.integer({ min: 1, max: 9 }), dead: fc.boolean() })
    .map(({ number, name, dead }) => row(number, `op${name}`, { status: dead ? "tombstone" : "active" }));
  const edit = fc.tuple(fc.nat(6), fc.nat(1), fc.array(anyRow, { maxLength: 1 }));
  const unique = (values: string[]) => new Set(values).size === values.length;
  fc.assert(
    fc.property(fc.array(edit, { maxLength: 2 }), (edits) => {
      const rows = edits.reduce((from, [at, cut, added]) => from.toSpliced(at, cut, ...added), main);
      const sound =
        main.every((old, at) =>
          [old, retired(old)].some((same) => JSON.stringify(same) === JSON.stringify(rows[at])),
        ) &&
        rows.every(({ abiId }, at) => abiId > (rows[at - 1]?.abiId ?? "")) &&
        rows.slice(main.length).every(({ status }) => status === "active") &&
        unique(rows.map(({ catalogId }) => catalogId));
      expect(judgeLedger(ledgerText(rows), { published: text }).findings.length === 0).toBe(sound);
    }),
    { seed: 1, numRuns: 2000 },
  );
});
