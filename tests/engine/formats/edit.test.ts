import fc from "fast-check";
import { expect, test } from "vitest";
import { rawText } from "../../../src/core/text.js";
import { appendRows, deleteRow, retireRow } from "../../../src/engine/formats/abi-toml/edit.js";
import { mustParse } from "../../../src/engine/formats/index.js";
import { ledgerText, row, subTable } from "../../support/ledger.js";

const text = ledgerText([row(1), row(2), row(3)]);
const rowsOf = (saved: string) => mustParse({ path: "abi-v1.toml" }, Buffer.from(saved)).rows;
const layouts = [
  ["plain", text],
  ["BOM and CRLF", `\ufeff${text.replaceAll("\n", "\r\n")}`],
  ["no final newline", text.trimEnd()],
  ["a last comment with no newline", `${text}# end`],
  ["single quotes and comments", text.replaceAll('"active"', "'active' # \"active\"")],
  ["sub-tables", text.replace(/raw_rust_signature = \{ (.*) \}/g, subTable)],
];

test.each(layouts)("appending keeps every old byte, and the file's line ends: %s", (_, saved) => {
  const longer = appendRows(rawText(Buffer.from(saved)), [row(4), row(5)]);
  expect(longer.startsWith(saved)).toBe(true);
  expect(rowsOf(longer)).toEqual([1, 2, 3, 4, 5].map((n) => row(n)));
  expect(/(?<!\r)\n/.test(longer)).toBe(!saved.includes("\r"));
});

test.each(layouts)("retiring changes one word: %s", (_, saved) => {
  const retired = retireRow(saved, "i0002");
  expect(rowsOf(retired).map(({ status }) => status)).toEqual(["active", "tombstone", "active"]);
  expect(retired.replace("tombstone", "active")).toBe(saved);
});

test.each(layouts)("deleting takes out one row: %s", (_, saved) => {
  for (const gone of [1, 2, 3]) {
    expect(rowsOf(deleteRow(saved, row(gone).abiId))).toEqual([1, 2, 3].filter((n) => n !== gone).map((n) => row(n)));
  }
  if (saved.endsWith("\n")) expect(deleteRow(appendRows(saved, [row(4)]), "i0004")).toBe(saved);
});

test.each(["", ","])("rows join an inline list that ends in '%s'", (comma) => {
  const fields = ledgerText([row(1)])
    .split("[[entry]]\n")[1]
    ?.trim()
    .replaceAll("\n", ", ");
  const saved = `schema = 1\nintrinsic_abi = 1\nentry = [\n  { ${fields} }${comma} # first\n]\n`;
  expect(rowsOf(appendRows(saved, [row(2)]))).toEqual([row(1), row(2)]);
  expect(() => retireRow(saved, "i0001")).toThrow("inline list");
});

test("an unknown ID is an error", () => {
  expect(() => deleteRow(text, "i0009")).toThrow("no row i0009");
});

test("any name or type reads back as it was written", () => {
  const word = fc.string({ unit: fc.constantFrom(..."a\"'\\\n\r\t\0\x7f#é😀, "), minLength: 1 });
  fc.assert(
    fc.property(word, fc.array(word), (name, args) => {
      const odd = row(4, "odd", { catalogId: name, signature: { safe: false, arguments: args, result: name } });
      expect(rowsOf(appendRows(text, [odd])).at(-1)).toEqual(odd);
    }),
    { seed: 1 },
  );
});
