import { expect, test } from "vitest";
import { appendRows } from "../../src/engine/formats/abi-toml/edit.js";
import { parseLedger } from "../../src/engine/formats/abi-toml/parse.js";
import { readPlainLayout } from "../../src/engine/formats/abi-toml/plain-layout.js";
import { judgeLedger } from "../../src/ledger.js";
import { corpusLedger, lacksCorpus } from "../support/corpus.js";

const path = "intrinsics/abi-v1.toml";
const read = (size: number) => Buffer.from(corpusLedger(size));

test.skipIf(lacksCorpus).each([781, 818, 821, 829, 853, 857, 922])(
  "cuda-oxide's ledger of %i rows is sound, and both readers agree on it",
  (size) => {
    const full = parseLedger(Buffer.from(`${read(size)}#`), path);
    expect(full.ledger?.rows).toHaveLength(size);
    expect(readPlainLayout(read(size), path)?.rows).toEqual(full.ledger?.rows);
    expect(judgeLedger(read(size), { path }).findings).toEqual([]);
  },
);

test.skipIf(lacksCorpus)("appending its rows gives its next version, byte for byte", () => {
  const added = parseLedger(read(857), path).ledger?.rows.slice(829) ?? [];
  expect(appendRows(read(829).toString(), added)).toBe(read(857).toString());
});
