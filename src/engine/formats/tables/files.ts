import { isDeepStrictEqual } from "node:util";
import { groupBy } from "../../../core/group.js";
import type { Snapshot } from "../../../core/snapshot.js";
import { type ParsedLedger, readablePart } from "../../ledger/format.js";
import type { Ledger, Row } from "../../ledger/model.js";
import { filesAt, isGlob, rootOf } from "../../ledger/paths.js";
import { tablesOf } from "../../ledger/row-index.js";
import type { TableSpec } from "../../ledger/table.js";
import { type FindInclude, type Includes, includesOf } from "../../readers/includes.js";
import { parseTables } from "./parse.js";

/** One file, with all that its rows depend on. */
interface FileReading {
  bytes: Uint8Array;
  /** Absent if the reader asked for none. */
  includes?: Includes;
  parsed: ParsedLedger;
}

const readings = new WeakMap<Ledger, ReadonlyMap<string, FileReading>>();

/** The tables in the files at a path. A file that is as it was in `known` is not parsed again. */
export async function readTableFiles(
  snapshot: Snapshot,
  path: string,
  spec: TableSpec,
  known?: Ledger,
): Promise<ParsedLedger | undefined> {
  const earlier = known?.spec === spec ? readings.get(known) : undefined;
  const files = new Map<string, FileReading>();
  for (const file of await filesAt(snapshot, path)) {
    const bytes = await snapshot.read(file);
    if (bytes) files.set(file, await readFile(snapshot, file, bytes, spec, earlier?.get(file)));
  }
  const parsed = isGlob(path)
    ? joinFiles(
        path,
        [...files.values()].map((file) => file.parsed),
      )
    : files.get(path)?.parsed;
  if (parsed?.ledger) readings.set(parsed.ledger, files);
  return parsed;
}

async function readFile(
  snapshot: Snapshot,
  path: string,
  bytes: Uint8Array,
  spec: TableSpec,
  earlier?: FileReading,
): Promise<FileReading> {
  const parse = (includes: Includes | undefined): FileReading => {
    const finder = finderIn(includes);
    const parsed = parseTables(bytes, path, spec, earlier?.parsed.ledger, finder.find);
    finder.mayStop = false;
    return { bytes, parsed, includes: finder.isUsed ? includes : undefined };
  };
  const includes = earlier?.includes && (await includesOf(snapshot, path, bytes, earlier.includes));
  const isSame =
    earlier &&
    Buffer.compare(bytes, earlier.bytes) === 0 &&
    isDeepStrictEqual(includes?.files, earlier.includes?.files);
  if (isSame) return earlier;

  try {
    return parse(includes);
  } catch (error) {
    if (!(error instanceof IncludesWanted)) throw error;
    return parse(await includesOf(snapshot, path, bytes));
  }
}

/**
 * A ledger keeps `find`. Made beside the earlier reading, it would keep that too, and so the whole history. Only the
 * first reading may be stopped: a later one, as for `layout`, does with the files that are at hand.
 */
function finderIn(includes: Includes | undefined): { find: FindInclude; isUsed: boolean; mayStop: boolean } {
  const finder = {
    isUsed: false,
    mayStop: true,
    find(name: string, from: string) {
      if (!includes && finder.mayStop) throw new IncludesWanted();
      finder.isUsed = true;
      return includes?.find(name, from);
    },
  };
  return finder;
}

/** A reader cannot wait for a file, so one that asks for any is stopped, and reads again with them all at hand. */
class IncludesWanted extends Error {}

/** `net/ops.h:Op`, for the table `Op` of `include/net/ops.h` among `include/**`. */
export function qualified(table: string, file: string, glob: string): string {
  return `${file.slice(rootOf(glob).length).replace(/^\//, "")}:${table}`;
}

/** The files of a glob as one ledger. Where several declare a table of one name, each takes its file's name before that. */
function joinFiles(glob: string, files: readonly ParsedLedger[]): ParsedLedger | undefined {
  const used = files.filter(({ isEmpty }) => !isEmpty);
  const ledgers = used.flatMap((parsed) => readablePart(parsed) ?? []);
  const faults = used.flatMap((parsed) => parsed.faults);
  const [first] = ledgers;
  if (!first || ledgers.length < used.length) return used.length > 0 ? { faults } : files[0];

  const isOwn = (table: string, n: number): boolean => !used[n]?.extended?.has(table);
  const holders = groupBy(
    ledgers.flatMap(({ rows }, n) => [...tablesOf(rows).keys()].filter((table) => isOwn(table, n))),
    (table) => table,
  );
  const renamed = (rowsIn: (parsed: ParsedLedger) => readonly Row[] | undefined): Row[] =>
    used.flatMap((parsed, n) => {
      const { path } = ledgers[n] as Ledger;
      return (rowsIn(parsed) ?? []).map((row) =>
        holders.get(row.table)?.[1] && isOwn(row.table, n) ? { ...row, table: qualified(row.table, path, glob) } : row,
      );
    });
  const homes = ledgers.flatMap((ledger) => ledger.rows.map((_, index) => ({ ledger, index })));
  const ledger: Ledger = {
    path: glob,
    schema: first.schema,
    intrinsicAbi: first.intrinsicAbi,
    spec: first.spec,
    rows: renamed((parsed) => readablePart(parsed)?.rows),
    lineOf: (at) => homes[at]?.ledger.lineOf(homes[at].index) ?? 1,
    pathOf: (at) => (homes[at]?.ledger ?? first).path,
    unguarded: () => ledgers.flatMap((own) => own.unguarded?.() ?? []),
  };
  const shared = {
    faults,
    counters: new Set(used.flatMap(({ counters }) => [...(counters ?? [])])),
    guessed: renamed(({ guessed }) => guessed),
  };
  if (faults.length === 0) return { ...shared, ledger };
  const unread = new Set(used.flatMap(({ partial }) => [...(partial?.unread ?? [])]));
  return { ...shared, partial: { ledger, unread, held: renamed(({ partial }) => partial?.held), headerFaults: [] } };
}
