import fc from "fast-check";
import { parse, stringify } from "smol-toml";
import { expect, test } from "vitest";
import { Disagreement } from "../../src/core/merge/sides.js";
import { mergeToml } from "../../src/core/merge/toml.js";
import { mentionsOf, rewriteMentions } from "../../src/engine/reconcile/references.js";

const form = (id: string, rest = "") => `\n# About ${id}.\n[[form]]\nid = "${id}"\n${rest}`;

test.each([
  ["tables appended", form("a"), form("a") + form("b"), form("a") + form("c"), form("a") + form("b") + form("c")],
  [
    "one table appended twice",
    form("a"),
    form("a") + form("b"),
    form("a") + form("c") + form("b"),
    form("a") + form("c") + form("b"),
  ],
  [
    "keys appended",
    "[t]\na = 1\n",
    "[t]\na = 1\nb = 2 # two\n",
    "[t]\na = 1\nc = 3",
    "[t]\na = 1\nb = 2 # two\nc = 3\n",
  ],
  ["a list", 'x = ["a"]\n', 'x = ["a", "b"]\n', 'x = ["z", "a", "c"]\n', 'x = ["z", "a", "b", "c"]\n'],
  ["a list with one value removed", "x = [1, 2]\n", "x = [2]\n", "x = [1, 2, 3]\n", "x = [2, 3]\n"],
  [
    "a list with comments",
    "x = [\n  1, # one\n]\n",
    "x = [\n  1, # one\n  2, # two\n]\n",
    "x = [\n  1, # one\n  3,\n]\n",
    "x = [\n  1, # one\n  2, # two\n  3,\n]\n",
  ],
  [
    "nested values",
    "x = { a = [1] }\n",
    "x = { a = [1, 2] }\n",
    'x = { a = [1, 3], b = "," }\n',
    'x = { a = [1, 2, 3], b = "," }\n',
  ],
  ["a choice from an axis", 'x = "@t: a"\n', 'x = "@t: a b"\n', 'x = "@t: a c"\n', 'x = "@t: a b c"\n'],
  [
    "an edit beside an insertion",
    form("a", "x = 1\n"),
    form("b") + form("a", "x = 1\ny = 2\n"),
    form("a", "x = 5\n[form.sub]\nz = 1\n"),
    form("b") + form("a", "x = 5\ny = 2\n[form.sub]\nz = 1\n"),
  ],
])("merges %s", (_, base, ours, theirs, merged) => {
  expect(mergeToml({ base, ours, theirs })).toBe(merged);
});

test.each([
  ["one value changed twice", "x = 1\n", "x = 2\n", "x = 3\n"],
  ["a table edited and removed", form("a", "x = 1\n"), form("a", "x = 2\n"), "y = 1\n"],
  ["one id added with two meanings", "", form("a", "x = 1\n"), form("a", "x = 2\n")],
  ["a list whose positions matter", "x = [1, 1]\n", "x = [1, 1, 2]\n", "x = [1, 1, 3]\n"],
  ["a key that became a table", "", "x = 1\n", "[x]\ny = 1\n"],
])("refuses %s", (_, base, ours, theirs) => {
  expect(() => mergeToml({ base, ours, theirs })).toThrow(Disagreement);
});

test("two additions to any list give valid TOML with both, whatever the strings hold", () => {
  const text = fc.string({ unit: fc.constantFrom(..."ab ,#=[]{}\"'\\\n") });
  const item = fc.oneof(text, fc.array(text), fc.record({ key: text }));
  fc.assert(
    fc.property(
      fc.uniqueArray(item, { minLength: 3, selector: (value) => JSON.stringify(value) }),
      ([left, right, ...rest]) => {
        const file = (...more: unknown[]) => stringify({ list: [0, ...rest, ...more] });
        const merged = mergeToml({ base: file(), ours: file(left), theirs: file(right) });
        expect(parse(merged)).toEqual(parse(file(left, right)));
      },
    ),
    { seed: 4, numRuns: 300 },
  );
});

const rewriteReferences = (text: string, inherited: string, moves) =>
  rewriteMentions(text, mentionsOf(text, inherited, moves));

test("IDs are rewritten all at once, as whole words, and only on the branch's own lines", () => {
  const moves = [
    { catalog_id: "a", from: "i0003", to: "i0004" },
    { catalog_id: "b", from: "i0004", to: "i0005" },
  ];
  const inherited = "# i0003 is next\r\nx = 1\r\n";
  expect(rewriteReferences(`${inherited}ids = ["i0003", "i0004", "i00030", "xi0003"]\r\n`, inherited, moves)).toBe(
    `${inherited}ids = ["i0004", "i0005", "i00030", "xi0003"]\r\n`,
  );
});
