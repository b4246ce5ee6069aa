import { expect, test } from "vitest";
import { EDITS } from "./edits.js";
import { memoryStore } from "./memory.js";
import { playSequence, STEPS } from "./sequence.js";
import { gitStore } from "./store.js";

const LENGTH = 16;
/**
 * These reach what is rare. In 867, an entry comes back with another meaning after it was away. In 822641, a merge that
 * changes no file drops a release's row. In 719559 a waiver excuses a backport, and in 822760 it ends a debt before a
 * forced push.
 */
const RARE = [157, 220, 369, 867, 706850, 708846, 719400, 719559, 822641, 822760, 823071, 851303];
const SEEDS = [...Array.from({ length: 100 }, (_, n) => n + 1), ...RARE];
const GATES = ["the commit hook", "check-abi-history", "a push", "audit"];
const IN_BOTH = ["entry-removed", "revived", "duplicate", "id-collision", "diverged", "deleted"];
const IN_TABLES = ["renumbered", "reused", "renamed", "field-changed", "unguarded"];
const IN_OUR_LEDGER = ["entry-changed", "born-retired", "out-of-order"];

test("every gate agrees with the oracle in memory, and the sequences reach every step, edit and rule", async () => {
  const seen = new Set<string>();
  for (const seed of SEEDS) await playSequence(seed, LENGTH, memoryStore(), (what) => seen.add(what));

  const wanted = [
    ...Object.keys(STEPS).map((step) => `step: ${step}`),
    ...Object.keys(EDITS).map((edit) => `edit: ${edit}`),
    ...GATES.flatMap((gate) => [`${gate} accepts`, `${gate} refuses`]),
    ...[...IN_BOTH, ...IN_TABLES].map((rule) => `ledger/${rule} in a table`),
    ...[...IN_BOTH, ...IN_OUR_LEDGER].map((rule) => `ledger/${rule} in our ledger`),
    "catalog/meaning-changed in our ledger",
  ];
  expect(wanted.filter((what) => !seen.has(what))).toEqual([]);
});

test.each([
  ["native", [401, 402, 403, 404, 405, 406]],
  ["isomorphic", [407, 408, 409, 410]],
] as const)("every gate agrees with the oracle on real Git, read by the %s back end", async (backend, seeds) => {
  for (const seed of seeds) await expect(playSequence(seed, LENGTH, gitStore(backend))).resolves.toBeUndefined();
});
