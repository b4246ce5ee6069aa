import { expect, test } from "vitest";
import { readJson } from "../../src/core/document.js";

test.each([
  ['{\n"a": 1,\n}', 3, "property name expected"],
  ['{\n"a": 1\n"b": 2}', 3, "comma expected"],
  ["[\n// why\n1]", 2, "invalid comment token"],
  ['[\n"a\tb"]', 2, "invalid character"],
  ['{\n"a": [1,', 2, "value expected; the file may be truncated"],
  ["[\ntru", 2, "invalid symbol; the file may be truncated"],
  [`[]\n${"]".repeat(1e5)}${"[".repeat(1e5)}`, 2, "end of file expected"],
])("invalid JSON is refused at its line, with its cause (%#)", (text, line, cause) => {
  const fault = expect.objectContaining({ line, message: `invalid JSON: ${cause}` });
  expect(() => readJson(Buffer.from(text), "a.json")).toThrow(expect.objectContaining({ fault }));
});

test("a JSON key is found at its own line, and a missing one at the line of what holds it", () => {
  const { lineOf } = readJson(Buffer.from('{"note": "rows",\n"rows": [\n{"id": 1},\n{\n"id":\n2}]}'), "a.json");
  const keys = [["rows"], ["rows", 0, "id"], ["rows", 1, "id"], ["rows", 1, "name"], ["other"]];
  expect(keys.map(lineOf)).toEqual([2, 3, 5, 4, 1]);
});
