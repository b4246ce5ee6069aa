import fc from "fast-check";
import { parse } from "smol-toml";
import { expect, test } from "vitest";
import { Disagreement } from "../../src/core/merge/sides.js";
import { mergeToml } from "../../src/core/merge/toml.js";
import { overlayFiles } from "../support/catalog.js";
import { SHARD } from "../support/owned.js";

const base = overlayFiles()[SHARD] ?? "";

function parses(text: string) {
  try {
    return Boolean(parse(text));
  } catch {
    return false;
  }
}

const piece = fc.constantFrom(
  "",
  "x",
  " ",
  "\n",
  "# c",
  "\nk = 1\n",
  "\nk.j = [1]\n",
  "\n[k]\n",
  "\n[[form]]\n",
  "k = 2,",
  '"""',
  "\r\n",
);
const starts = [...base.matchAll(/^|$|[{[,"]/gm)].map(({ index, 0: mark }) => index + mark.length);
const edited = fc
  .array(fc.tuple(fc.constantFrom(...starts), fc.constantFrom(0, 0, 0, 1, 9), piece), { minLength: 1, maxLength: 3 })
  .map((edits) =>
    edits
      .sort(([a], [b]) => b - a)
      .reduce((text, [at, cut, piece]) => text.slice(0, at) + piece + text.slice(at + cut), base),
  )
  .filter(parses);

test("any two edits of a shard merge to valid TOML or are a conflict, and one alone is kept", () => {
  let merged = 0;
  const property = fc.property(edited, edited, (ours, theirs) => {
    expect(parse(mergeToml({ base, ours: base, theirs }))).toEqual(parse(theirs));
    try {
      parse(mergeToml({ base, ours, theirs }));
      merged++;
    } catch (error) {
      if (!(error instanceof Disagreement)) throw error;
    }
  });
  fc.assert(property, { seed: 9, numRuns: 200 });
  expect(merged).toBeGreaterThan(100);
});
