import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { CannotCheck } from "../../../src/core/errors.js";
import { detectTables } from "../../../src/engine/formats/tables/detect.js";
import { MAX_TABLE_BYTES } from "../../../src/engine/formats/tables/parse.js";
import { readTables, SAMPLES, specOf } from "../../support/table-files.js";

const SCRAPS = [
  ..."{}[](),;:=\"'#\\*&-<>.\n 0",
  "/*",
  "//",
  "\n#if X\n",
  "\n#else\n",
  "\n#endif\n",
  "enum ",
  "struct S {",
  "BIT",
  "##",
  "\r",
  "\ufeff",
  "é",
];
const edits = fc.array(fc.tuple(fc.nat(), fc.nat(4), fc.constantFrom("", ...SCRAPS)), { minLength: 1, maxLength: 4 });
const damage = (text: string, changes) =>
  changes.reduce(
    (now, [at, cut, scrap]) => now.slice(0, at % (now.length + 1)) + scrap + now.slice((at % (now.length + 1)) + cut),
    text,
  );
const lines = (ledger) => ledger?.rows.map((_, index) => ledger.lineOf(index));

describe.each(SAMPLES)("%s", (path, text, keys) => {
  test("a BOM and CRLF change no row, line or place", () => {
    const [clean, saved] = [text, `\ufeff${text.replaceAll("\n", "\r\n")}`].map((each) => readTables(path, each, keys));
    expect(clean).toMatchObject({ rows: ["ops/add=1", "ops/mul=16"], faults: [] });
    expect([saved.rows, lines(saved.ledger)]).toEqual([clean.rows, lines(clean.ledger)]);
    expect(lines(clean.ledger).map((line) => /add|mul/.exec(text.split("\n")[line - 1])?.[0])).toEqual(["add", "mul"]);
    expect(saved.places()).toEqual(clean.places().map((place) => place.map((part) => part.replaceAll("\n", "\r\n"))));
    expect(saved.places()[0][1]).toBe("1");
    expect(saved.counters()).toEqual([[16n, expect.stringMatching(/max_id.*16$/), "16"]]);
  });

  test("UTF-16, conflict markers, an empty file and a huge one are each named", () => {
    const fault = (content) => readTables(path, content, keys).faults.join();
    expect(fault(Buffer.from(`\ufeff${text}`, "utf16le"))).toMatch(/not valid UTF-8/);
    expect(fault(text.replace(/.*add.*\n/, "<<<<<<< HEAD\n$&=======\n>>>>>>> other\n"))).toMatch(/conflict markers/);
    expect(fault("")).toMatch(/no rows/);
    expect(fault(Buffer.alloc(MAX_TABLE_BYTES + 1, " "))).toMatch(/larger than the limit of 16 MiB/);
  });

  test("damage gives rows with places, or faults with facts, and never an exception", () => {
    const check = (changes) => {
      const damaged = damage(text, changes);
      for (const each of path.endsWith(".h") ? [keys, { format: "struct" }] : [keys]) {
        const { parsed, ledger, places } = readTables(path, damaged, each);
        expect(parsed.ledger === undefined).toBe(parsed.faults.length > 0);
        expect(parsed.faults.every(({ facts }) => facts)).toBe(true);
        if (ledger) expect(places().filter(([row]) => row !== "")).toHaveLength(ledger.rows.length);
      }
      try {
        specOf(path, detectTables(Buffer.from(damaged), path));
      } catch (error) {
        if (!(error instanceof CannotCheck)) throw error;
      }
    };
    fc.assert(fc.property(edits, check), { seed: 14, numRuns: Number(process.env.FUZZ_RUNS ?? 200) });
  });
});
