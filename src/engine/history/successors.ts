import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Snapshot } from "../../core/snapshot.js";
import { readRows, syntaxOf } from "../formats/index.js";
import { conductOf } from "../ledger/conduct.js";
import type { Row } from "../ledger/model.js";
import { pairByRows } from "../ledger/pairing.js";
import type { LedgerFile } from "../ledger/table.js";

/** A ledger, with the files of a revision that has it. */
export type Sighting = { file: LedgerFile; files: Snapshot };
type Sightings<Of> = ReadonlyMap<Of, Sighting>;

/**
 * For each ledger that a policy newly lists, the one that it no longer lists and that this one stands for. They are
 * paired by their rows, and failing that by their names or their descriptions.
 */
export async function predecessors<Old, New>(dropped: Sightings<Old>, listed: Sightings<New>): Promise<Map<New, Old>> {
  if (dropped.size === 0 || listed.size === 0) return new Map();
  const [olds, news] = [await rowsIn(dropped), await rowsIn(listed)];
  const byRows = pairByRows(olds, news);
  const pairs = new Map<New, Old>();
  const tests: ((old: Old, now: New, was: LedgerFile, is: LedgerFile) => boolean)[] = [
    (old, now) => byRows.get(old) === now,
    // A file may change its format, and so its extension.
    (_old, _now, was, is) => posix.parse(was.path).name === posix.parse(is.path).name,
    // A catalog has one ledger for each ABI version, and a path may be misspelt.
    (old, now, was, is) =>
      isDeepStrictEqual(was.spec, is.spec) && (conductOf(is).hasEntries || !olds.has(old) || !news.has(now)),
  ];
  for (const isSame of tests) {
    for (const [now, { file: is }] of listed) {
      const free = [...dropped].filter(([old]) => !pairs.has(now) && ![...pairs.values()].includes(old));
      const [found] = free.find(([old, { file: was }]) => !areTwoAbis(was, is) && isSame(old, now, was, is)) ?? [];
      if (found !== undefined) pairs.set(now, found);
    }
  }
  return pairs;
}

async function rowsIn<Of>(sightings: Sightings<Of>): Promise<Map<Of, readonly Row[]>> {
  const found = new Map<Of, readonly Row[]>();
  for (const [ledger, { file, files }] of sightings) {
    const rows = (await readRows(file, files))?.rows;
    if (rows) found.set(ledger, rows);
  }
  return found;
}

/** Two ABI versions are two ledgers, whatever a policy lists. */
function areTwoAbis(...files: LedgerFile[]): boolean {
  const [one, other] = files.map((file) => syntaxOf(file).nextVersion(posix.basename(file.path)));
  return Boolean(one && other && one !== other);
}
