import { CannotCheck } from "../core/errors.js";
import { groupBy } from "../core/group.js";
import { didYouMean } from "../core/near.js";
import type { Snapshot } from "../core/snapshot.js";
import { listSome } from "../core/text.js";
import { readRows, syntaxOf } from "../engine/formats/index.js";
import { detectTables } from "../engine/formats/tables/detect.js";
import { anyGlob } from "../engine/formats/tables/selectors.js";
import type { Repository } from "../engine/git/model.js";
import { highestOf } from "../engine/ledger/account.js";
import { conductOf } from "../engine/ledger/conduct.js";
import { readablePart } from "../engine/ledger/format.js";
import { isHeld, isPromised, mayCount, nameKey, type Row } from "../engine/ledger/model.js";
import { tablesOf } from "../engine/ledger/pairing.js";
import { filesAt, rootOf } from "../engine/ledger/paths.js";
import type { LedgerFile } from "../engine/ledger/table.js";
import type { LedgerEntry } from "../engine/policy/schema.js";
import { resolveTableSpec } from "../engine/policy/table-spec.js";

/** The `[[ledger]]` for each path, from the files in its snapshot and from their history. `wanted` chooses among the tables. */
export async function guessLedgers(
  repository: Repository,
  paths: ReadonlyMap<string, Snapshot>,
  wanted: readonly string[] = [],
): Promise<LedgerEntry[]> {
  const entries: LedgerEntry[] = [];
  const found = new Set<string>();
  for (const [path, files] of paths) {
    const described = await describe(path, files, wanted);
    const whole = fileOf(described);
    if (conductOf(whole).hasEntries) {
      entries.push(described);
      continue;
    }
    const names = await tablesIn(whole, files);
    // A table may go by a longer name, which the reader gives only if it is asked for.
    const asked = wanted.length > 0 ? await readRows(fileOf({ ...described, tables: [...wanted] }), files) : undefined;
    for (const name of [...names, ...tablesOf(asked?.rows ?? []).keys()]) found.add(name);
    const own = wanted.filter((glob) => asked?.rows.some(({ table }) => anyGlob([glob])(table)));
    const entry = own.length > 0 ? { ...described, tables: own } : described;
    const counters = await countersByHistory(repository, fileOf(entry));
    entries.push(counters.length > 0 ? { ...entry, counters } : entry);
  }
  const missing = wanted.find((glob) => ![...found].some(anyGlob([glob])));
  if (missing === undefined) return entries;
  throw new CannotCheck({
    path: paths.size === 1 ? entries[0]?.path : undefined,
    message: `there is no table named ${missing}`,
    help: didYouMean(missing, found, `the tables are: ${listSome([...found], 40)}`),
  });
}

/** The files of a glob are taken to be alike, so the first that has a table speaks for all. */
async function describe(path: string, files: Snapshot, wanted: readonly string[]): Promise<LedgerEntry> {
  let refusal: unknown;
  for (const file of await filesAt(files, path)) {
    const bytes = (await files.read(file)) ?? new Uint8Array();
    // A ledger in our own format needs no more than its path.
    if (file === path && Buffer.from(bytes).includes("intrinsic_abi") && syntaxOf({}).parse(bytes, path).ledger)
      return { path };
    try {
      return detectTables(bytes, file, wanted, path);
    } catch (error) {
      refusal ??= error;
    }
  }
  throw refusal;
}

function fileOf(entry: LedgerEntry): LedgerFile {
  const { path } = entry;
  return { path, spec: resolveTableSpec(entry, (_key, message, help) => new CannotCheck({ path, message, help })) };
}

/** It throws for files that a gate could not guard, so that no such policy is written. */
async function tablesIn(file: LedgerFile, files: Snapshot): Promise<string[]> {
  const parsed = await syntaxOf(file).read(files, file.path);
  const { rows = [] } = readablePart(parsed) ?? {};
  if (rows.length > 0) return [...tablesOf(rows).keys()];
  const [fault] = parsed?.isEmpty ? [] : (parsed?.faults ?? []);
  const excerpt = parsed?.ledger?.unguarded?.().map(({ names, why }) => `${listSome(names, 5)}: ${why}`);
  const help = "if its IDs are written in a way of its own, describe a row in the policy with a pattern, as `row`";
  throw new CannotCheck(fault ?? { path: file.path, message: "found no table of IDs in the file", excerpt, help });
}

/** How many versions are looked at. A counter has another value in most, so a few that are far apart show it. */
const SAMPLES = 8;

/** The rows that are named like counters, have moved twice or more, and have each time stayed above all others in their tables. */
async function countersByHistory(repository: Repository, file: LedgerFile): Promise<string[]> {
  const head = await repository.resolve("HEAD");
  const commits = head ? await repository.firstParentChanges(head, [], [rootOf(file.path)]) : [];
  if (commits.length < 3) return [];
  const picks = new Set(
    Array.from({ length: SAMPLES }, (_, n) => Math.round((n * (commits.length - 1)) / (SAMPLES - 1))),
  );
  const sightings: { row: Row; isTop: boolean }[] = [];
  for (const { id } of commits.filter((_, n) => picks.has(n))) {
    const rows = (await readRows(file, repository.snapshot(id)))?.rows.filter((row) => isPromised(row) && !isHeld(row));
    for (const own of tablesOf(rows ?? []).values()) {
      const top = highestOf(own)?.abiId;
      for (const row of own) sightings.push({ row, isTop: row.abiId === top && mayCount(row.catalogId) });
    }
  }
  const lives = [...groupBy(sightings, ({ row }) => nameKey(row)).values()];
  const isCounter = (life: typeof sightings): boolean =>
    life.every(({ isTop }) => isTop) && new Set(life.map(({ row }) => row.abiId)).size > 2;
  const others = new Set(lives.filter((life) => !isCounter(life)).map(([{ row }]) => row.catalogId));
  return lives.filter(isCounter).map(([{ row }]) => (others.has(row.catalogId) ? nameKey(row) : row.catalogId));
}
