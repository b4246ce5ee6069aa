import type { Snapshot } from "../../core/snapshot.js";
import { readRows } from "../formats/index.js";
import type { Repository } from "../git/model.js";
import { conductOf } from "../ledger/conduct.js";
import { isPromised, rowsOf } from "../ledger/model.js";
import { filesAt } from "../ledger/paths.js";
import type { LedgerEntry } from "../policy/schema.js";
import { ledgerFileOf } from "../policy/table-spec.js";
import { acrossMoves, type Growth, growthOf, versionsOf, versionsWithin } from "./growth.js";
import { commitsOf, type Habits, habitsOf, removesRows } from "./habits.js";

/** As much history as takes a few seconds to read, in bytes of C. */
const BUDGET = 24 * 2 ** 20;

export interface Adopted {
  entry: LedgerEntry;
  /** What was made of its history, for people. */
  notes: string[];
  /** Whether all its tables are left out. */
  isEmpty: boolean;
  /** Whether its whole history was quick to read. */
  isShort: boolean;
}

/** Each `[[ledger]]`, with the keys that its history up to `tip` calls for. The tables that an entry names all stay. */
export async function withHabits(
  repository: Repository,
  files: Snapshot,
  entries: readonly LedgerEntry[],
  tip: string | undefined,
): Promise<Adopted[]> {
  const paths = await Promise.all(entries.map(({ path }) => filesAt(files, path)));
  const versions = tip ? await versionsOf(repository, tip, paths.flat()) : new Map<string, never>();
  const adopted: Adopted[] = [];
  for (const [n, entry] of entries.entries()) {
    const ledger = ledgerFileOf(entry);
    const found: (Habits & Pick<Growth, "isWhole">)[] = [];
    // A catalog's ledger only ever grows.
    for (const path of conductOf(ledger).hasEntries ? [] : (paths[n] ?? [])) {
      const file = { ...ledger, path };
      const most = versionsWithin(BUDGET / Math.sqrt(paths.flat().length), (await files.read(path))?.length ?? 1, file);
      const all = await acrossMoves(repository, file, versions.get(path) ?? [], most + 1);
      const { steps, isWhole } = await growthOf(repository, file, all, most);
      found.push({ ...habitsOf(rowsOf(await readRows(file, files)).filter(isPromised), steps), isWhole });
    }
    const habits = {
      leftOut: found.flatMap(({ leftOut }) => leftOut).filter(({ name }) => !entry.tables?.includes(name)),
      steps: found.flatMap(({ steps }) => steps),
      rows: found.flatMap(({ rows }) => rows),
    };
    adopted.push({ ...describe(entry, habits), isShort: found.every(({ isWhole }) => isWhole) });
  }
  return adopted;
}

function describe(entry: LedgerEntry, { leftOut, steps, rows }: Habits): Omit<Adopted, "isShort"> {
  const ignore = [...new Set([...(entry.ignore ?? []), ...leftOut.map(({ selector }) => selector)])];
  const isRemoving = entry.removal === undefined && removesRows(steps);
  const removals = commitsOf(steps.filter(({ removes }) => removes));
  const notes = [
    ...leftOut.map(({ name, why }) => `left out ${name} of ${entry.path}, since ${why}`),
    ...(isRemoving
      ? [`rows may be removed from ${entry.path}, as in ${removals} of its commits; their IDs stay taken`]
      : []),
  ];
  return {
    entry: { ...entry, ...(ignore.length > 0 && { ignore }), ...(isRemoving && { removal: true }) },
    notes,
    isEmpty: leftOut.length > 0 && rows.length === 0 && !entry.tables,
  };
}
