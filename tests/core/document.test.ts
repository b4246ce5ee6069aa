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
