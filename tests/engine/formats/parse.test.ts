import fc from "fast-check";
import { expect, test } from "vitest";
import { parseLedger } from "../../../src/engine/formats/abi-toml/parse.js";
import { readPlainLayout } from "../../../src/engine/formats/abi-toml/plain-layout.js";
import { compareAbiIds, formatAbiId, isAbiId, nextAbiNumber } from "../../../src/engine/ledger/abi-id.js";
import { ledgerText, row, subTable } from "../../support/ledger.js";

const path = "catalog/abi-v1.toml";
const rows = [row(1), row(2, "b", { status: "tombstone" }), row(5), row(10000)];
const text = ledgerText(rows);
const parse = (content: string | Buffer) => parseLedger(Buffer.from(content), path);

test("IDs have one spelling and compare as numbers", () => {
  expect(["i0001", "i9999", "i10000"].every(isAbiId)).toBe(true);
  expect(["i001", "i01000", "I0001", "i0001\n", "0001"].some(isAbiId)).toBe(false);
  expect(["i10000", "i9999", "i0002"].sort(compareAbiIds)).toEqual(["i0002", "i9999", "i10000"]);
  expect(formatAbiId(nextAbiNumber([row(9999), row(3)]))).toBe("i10000");
});

test.each([
  ["as written", text],
  ["with a BOM and CRLF", `\ufeff${text.replaceAll("\n", "\r\n")}`],
  ["with no final newline", text.trimEnd()],
  ["with comments", text.replaceAll("[[entry]]", "# größer [[entry]]\n[[entry]] # a row")],
  ["with other quotes", text.replaceAll('"', "'").replaceAll("status", '"status"')],
  ["with other key order", text.replace(/(abi_id.*\n)(status.*\n)/g, "$2$1")],
  ["with sub-tables", text.replace(/raw_rust_signature = \{ (.*) \}/g, subTable)],
])("a ledger %s gives the same rows, each with its line", (_, saved) => {
  const { ledger, faults } = parse(saved);
  expect(faults).toEqual([]);
  expect(ledger?.rows).toEqual(rows);
  const starts = saved.split("\n").flatMap((line, at) => (line.startsWith("[[entry]]") ? [at + 1] : []));
  expect(rows.map((_, at) => ledger?.lineOf(at))).toEqual(starts);
});

test.each([
  ["UTF-16", Buffer.from(`\ufeff${text}`, "utf16le")],
  ["not valid UTF-8", Buffer.from(`# \xff\n${text}`, "latin1")],
  ["conflict markers", `${text}<<<<<<< HEAD\n=======\n>>>>>>> other\n`],
  ["truncated", text.slice(0, -20)],
  ["empty", ""],
  ["no rows", ledgerText([])],
  ["unknown key `staus`", text.replace("status", "staus")],
  ["newer than this version", text.replace("schema = 1", "schema = 2")],
  ["newer than this version", text.replace("schema = 1", "schema = 2").replaceAll("status", "state")],
  ["whole number", text.replace("schema = 1", "schema = 1.0")],
  ["named for ABI v1, and declares v2", ledgerText(rows, 2)],
  ["`intrinsic_abi` is missing", text.replace("intrinsic_abi = 1", "")],
  ["larger than the limit", Buffer.alloc(33 * 2 ** 20, "\n")],
  ["empty", Buffer.alloc(20 * 2 ** 20, "\n")],
])("one fault names the cause: %s", (cause, content) => {
  expect(parse(content)).toMatchObject({ faults: [{ path, message: expect.stringContaining(cause) }] });
});

test("every bad row is reported at once, at the line of its bad value", () => {
  const bad = text.replace('"i0001"', '"1"').replace("tombstone", "dead").replace("test.op5", "Test..op5");
  const { ledger, faults, partial } = parse(bad);
  expect(ledger).toBeUndefined();
  expect(faults.map(({ line = 0 }) => bad.split("\n")[line - 1])).toEqual([
    'abi_id = "1"',
    'status = "dead"',
    'operation_key = "Test..op5"',
  ]);
  expect(partial?.ledger.rows).toEqual([row(10000)]);
});

test("a version that only grew shares its older rows with the last", () => {
  const known = parse(ledgerText(rows.slice(0, 2))).ledger;
  const { ledger } = parseLedger(Buffer.from(text), path, known);
  expect(ledger?.rows).toEqual(rows);
  expect(ledger?.rows[0]).toBe(known?.rows[0]);
  expect(ledger?.lineOf(3)).toBe(parse(text).ledger?.lineOf(3));
});

test("appended text that extends the last row is not taken for a new row", () => {
  const { faults } = parseLedger(Buffer.from(`${text}extra = 1\n`), path, parse(text).ledger);
  expect(faults).toMatchObject([{ abi_id: "i10000", message: expect.stringContaining("unknown key `extra`") }]);
});

test("whatever the fast reader accepts, the full reader reads the same, and neither throws", () => {
  const pieces = [..."\"'\\#\n\r\t\0\x7f ,.[]{}=0aé\ufeff", '", "', "[[entry]]\n", "\r\n", "# c\n", ""];
  const edit = fc.tuple(fc.nat(text.length), fc.nat(2), fc.constantFrom(...pieces));
  const known = parse(ledgerText(rows.slice(0, 1))).ledger;
  let accepted = 0;
  fc.assert(
    fc.property(fc.array(edit, { minLength: 1, maxLength: 2 }), (edits) => {
      const edited = edits.reduce((from, [at, cut, piece]) => from.slice(0, at) + piece + from.slice(at + cut), text);
      const fast = readPlainLayout(Buffer.from(edited), "ledger.toml", known);
      // A last line with no line end keeps the fast reader out.
      const full = parseLedger(Buffer.from(`${edited}\n#`), "ledger.toml");
      expect(Boolean(full.ledger)).toBe(full.faults.length === 0);
      if (!fast) return;
      accepted++;
      expect(full.ledger?.rows).toEqual(fast.rows);
      expect(fast.rows.map((_, at) => full.ledger?.lineOf(at))).toEqual(fast.rows.map((_, at) => fast.lineOf(at)));
    }),
    { seed: 1, numRuns: 3000 },
  );
  expect(accepted).toBeGreaterThan(100);
});
