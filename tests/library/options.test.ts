import { expect, onTestFinished, test, vi } from "vitest";
import * as library from "../../src/index.js";
import * as plain from "../../src/ledger.js";
import { ledgerRepository } from "../support/hooks.js";
import { append } from "../support/ledger-text.js";

const REPORTING =
  `accept assign auditHistory buildManual check checkAbiHistory checkIntrinsics checkStaged diff explain generate
  list logId probe reconcile retire scan show deprecate nextAbi update`.split(/\s+/);
const REJECTING = ["openProject", "readCatalog", "readLedger"];
const THROWING = ["lintStaged", "renderGithub", "renderHtml", "renderJson", "renderJunit", "renderSarif", "renderText"];
/** An emitter calls these with entries that the library gave it. */
const FOR_EMITTERS = ["inlineAssemblyOf", "llvmCallOf", "targetGateOf"];
const NO_OBJECTS = ["/some/repository", null, 7, [], new URL("file:///some/repository")];
const functions = { ...library };
const ledger = append(undefined, "add");
const rule = { id: "team/x", severity: "error", check: () => [] };

const refusal = (words: string) => ({
  outcome: "unverified",
  findings: [{ rule: "check/unverified", message: expect.stringContaining(words) }],
});

test("these tests name every public function", () => {
  const named = [...REPORTING, ...REJECTING, ...THROWING, ...FOR_EMITTERS, "versions", "defineRule", "LedgerError"];
  expect(Object.keys(library).sort()).toEqual(named.sort());
});

test.each(REPORTING)("%s is unverified with options that are no object", async (name) => {
  for (const options of NO_OBJECTS) expect(await functions[name](options)).toMatchObject(refusal("not an object"));
});

test.each(REJECTING)("%s rejects with a LedgerError", async (name) => {
  for (const options of [...NO_OBJECTS, { repoRoot: 7 }]) {
    await expect(functions[name](options)).rejects.toThrow(library.LedgerError);
  }
});

test("versions rejects with a LedgerError", async () => {
  for (const options of NO_OBJECTS) await expect(library.versions(options).next()).rejects.toThrow(library.LedgerError);
});

test.each(THROWING)("%s throws a LedgerError", (name) => {
  expect(() => functions[name](7)).toThrow(library.LedgerError);
});

test.each([
  ["auditHistory", { rules: [rule, { ...rule, severity: "Error" }] }, "`rules[1].severity` is wrong"],
  ["auditHistory", { rules: [{ ...rule, check: "yes" }] }, "`rules[0].check` is wrong"],
  ["auditHistory", { rules: [{ id: "team/x", severity: "error", chekc: () => [] }] }, "expected `check` or"],
  ["auditHistory", { rules: rule }, "`rules` is wrong"],
  ["auditHistory", { fs: {} }, "`fs.promises` is wrong"],
  ["checkAbiHistory", { backend: "git" }, "`backend` is wrong"],
  ["checkStaged", { policy: 7 }, "`policy` is wrong"],
  ["generate", { staged: "false" }, "`staged` is wrong"],
  ["retire", {}, "`id` is missing"],
])("%s refuses %j", async (name, options, words) => {
  expect(await functions[name]({ repoRoot: "/no/such/folder", ...options })).toMatchObject(refusal(words));
});

test("a refused call's report still has the fields that its type promises", async () => {
  expect(await library.auditHistory("x")).toMatchObject({ timeline: [], checked: { commits: 0, entries: 0 } });
  expect(await library.diff({})).toMatchObject({ from: null, to: null, changes: [] });
});

test("a rule that is async is refused by its name", async () => {
  const rules = [{ ...rule, check: async () => [] }];
  const refused = refusal("team/x did not return a list");
  expect(plain.judgeLedger(ledger, { rules })).toMatchObject(refused);
  expect(await library.auditHistory({ repoRoot: ledgerRepository().root, rules })).toMatchObject(refused);
});

test("an unknown option is a warning that names it, and an undefined one is absent", async () => {
  const { root } = ledgerRepository();
  expect(await library.checkAbiHistory({ repoRoot: root, baseref: "main", other: undefined })).toMatchObject({
    outcome: "pass",
    findings: [{ severity: "warning", message: expect.stringContaining("`baseref`"), help: "did you mean baseRef?" }],
  });

  const warn = vi.spyOn(process, "emitWarning").mockReturnValue();
  onTestFinished(() => warn.mockRestore());
  expect((await library.readLedger({ repoRoot: root, rev: "main" })).rows).toHaveLength(2);
  expect(warn.mock.calls).toEqual([[expect.stringContaining("`rev`"), { code: "check/unknown-option" }]]);
});

test("the functions on plain ledgers check their arguments too", () => {
  expect(plain.judgeLedger(7)).toMatchObject(refusal("`text` is wrong"));
  expect(plain.judgeLedger(ledger, ledger)).toMatchObject(refusal("not an object"));
  expect(plain.judgeLedger(ledger, { rules: [{ ...rule, severity: "fatal" }] })).toMatchObject(refusal("severity"));
  expect(plain.mergeLedgers({ ours: ledger })).toMatchObject({ ...refusal("`theirs` is missing"), moves: [] });
  expect(() => plain.parseLedger(undefined)).toThrow(plain.LedgerError);
  expect(() => plain.compareLedgers(ledger, ledger)).toThrow(plain.LedgerError);
  for (const report of [
    plain.judgeLedger(ledger, { publishd: ledger }),
    plain.mergeLedgers({ ours: ledger, theirs: ledger, publishd: ledger }),
  ]) {
    expect(report).toMatchObject({ outcome: "pass", findings: [{ rule: "check/unknown-option" }] });
  }
});
