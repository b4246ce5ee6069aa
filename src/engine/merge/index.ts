import { isDeepStrictEqual } from "node:util";
import { InvalidInput } from "../../core/errors.js";
import type { Fault } from "../../core/finding.js";
import { groupBy } from "../../core/group.js";
import { byText } from "../../core/memo.js";
import { Disagreement, mapSides } from "../../core/merge/sides.js";
import type { StoredLedger } from "../formats/index.js";
import { describeRow, isHeld, nameKey, namesOf, placeKey, type Row, sharesName } from "../ledger/model.js";
import { requireOwnBlocks } from "./blocks.js";
import { Numbering } from "./ids.js";
import { BY_HAND, Conflict, type MergeInput, type MergeOptions } from "./model.js";
import { type NewNumber, newNumbers } from "./numbers.js";
import { BOTH, type KeptRow, keptRows } from "./rows.js";
import { overlapFinder } from "./sorted.js";
import { requireSaidOnce } from "./statements.js";
import { requireOwnValues } from "./surroundings.js";
import { mergedText } from "./text.js";
import { type Entry, matchVersions, numberOf, type Version, type Versions, versionOf } from "./versions.js";

export type LedgerMerge = { merged: StoredLedger; conflict?: undefined } | { merged?: undefined; conflict: Fault };

/**
 * Merges two versions of a ledger in any syntax. It plans the rows and their IDs, merges the texts, and reads the result
 * back, which counts only if it is as planned. Given `byLines`, it holds that text to the plan in place of its own.
 */
export function mergeLedger(input: MergeInput, options: MergeOptions, byLines?: string): LedgerMerge {
  const { path } = input.ours;
  try {
    return { merged: merge(input, matchVersions(input, options), byLines) };
  } catch (error) {
    if (error instanceof Conflict) return { conflict: { path, ...error.fault } };
    if (error instanceof Disagreement) return { conflict: { path, message: error.message, help: BY_HAND } };
    throw error;
  }
}

function merge(input: MergeInput, versions: Versions, byLines: string | undefined): StoredLedger {
  const kept = keptRows(versions);
  const drafted = [...groupBy(kept, ({ row }) => row.table)].filter(([, rows]) => rows.some(({ isDraft }) => isDraft));
  const tables = new Map(drafted.map(([table, rows]) => [table, new Numbering(table, rows, versions)]));
  const planned = new Map([...tables.values()].flatMap((table) => [...table.plan()]));
  const numbers = newNumbers(kept, planned, versions);
  const merged = readBack(byLines ?? mergedText(kept, planned, numbers, versions), input);
  const layout = versionOf(
    merged,
    kept.map(({ row }) => row),
  );
  const rows = plannedRows(layout, kept, numbers);

  // A draft whose ID is not written out may have got another than was planned. That will do, as long as it is free.
  const actual = new Map(planned);
  for (const [own, { row: found }] of rows) {
    const { key, row, isDraft, owner } = own;
    const id = numberOf(found);
    if (isDraft && id !== undefined) actual.set(key, id);
    const table = tables.get(row.table);
    const isFree = id === undefined || !(table?.isTaken(id) || (id !== numberOf(row) && table?.avoidedAt(id, own)));
    if (isDraft ? isFree : found.abiId === row.abiId) continue;
    const cause = owner.written ? `\`${owner.written}\`` : owner.id.kind === "implied" ? "other text" : "its place";
    const help = "put the new rows after all others, or give them values of their own; then stage the file";
    const outcome = isDraft ? `${found.abiId}, which is taken` : found.abiId;
    throw new Conflict(row, `takes its ID from ${cause}, and after the merge that would be ${outcome}`, help);
  }
  requireApart(rows, versions);
  requireOwnValues(layout, versions);
  requireOwnBlocks(rows, layout, versions);
  requireSaidOnce(
    merged.text,
    mapSides(versions.sides, ({ text }) => text),
  );
  if (!isDeepStrictEqual(newNumbers(kept, actual, versions), numbers))
    throw new Disagreement("a counter cannot follow the IDs that the new rows get");
  return merged;
}

/** A value may need a file that only one side includes, or has changed. */
function readBack(text: string, { ours, theirs }: MergeInput): StoredLedger {
  const known = new Set([ours, theirs].flatMap(({ faults }) => faults.map(({ message }) => message)));
  const heldIn = ({ rows }: StoredLedger): number => rows.filter(isHeld).length;
  try {
    const first = text === ours.text ? ours : ours.reread(text);
    const second = heldIn(first) > 0 ? theirs.reread(text) : first;
    const merged = heldIn(second) < heldIn(first) ? second : first;
    const fault = merged.faults.find(({ message }) => !known.has(message));
    if (fault) throw new InvalidInput(fault);
    return merged;
  } catch (error) {
    if (!(error instanceof InvalidInput)) throw error;
    throw new Disagreement(`the two sides' changes together would not be a sound file: ${error.message}`);
  }
}

/** What each kept row has become. The result must have no other, and each with its text and the number that it was given. */
function plannedRows(
  { rows, marks }: Version,
  kept: readonly KeptRow[],
  numbers: ReadonlyMap<string, NewNumber>,
): Map<KeptRow, Entry> {
  const unclaimed = groupBy(rows.values(), ({ row }) => nameKey(row));
  const requireNumber = (key: string, { row, written }: Entry): void => {
    const id = numbers.get(key)?.id ?? numberOf(row);
    if (id !== numberOf(row))
      throw new Conflict(row, `must become ${id}, and \`${written}\` cannot be rewritten to give that`);
  };
  const found = new Map<KeptRow, Entry>();
  for (const own of kept) {
    const namesakes = unclaimed.get(nameKey(own.row)) ?? [];
    const at = namesakes.findIndex(({ row }) => row.abiId === own.row.abiId);
    const [entry] = namesakes.splice(Math.max(at, 0), 1);
    if (!entry) throw new Conflict(own.row, "has no place in its table after the other side's changes");
    if (own.source && entry.content() !== own.source.content()) throw new Conflict(own.row, "would not keep its text");
    const parted = own.isDraft && own.row.aliases.find((alias) => !namesOf(entry.row).includes(alias));
    if (parted) throw new Conflict(own.row, `would lose its alias ${parted}`);
    requireNumber(own.key, entry);
    found.set(own, entry);
  }
  for (const mark of marks.values()) requireNumber(mark.key, mark);
  const [stray] = [...unclaimed.values()].flat();
  if (stray) throw new Conflict(stray.row, "would come out of the merge as a row, and is none on either side");
  return found;
}

/** No two rows may share an ID or a name, nor one lie in a range that another reserves, unless one side had them so. */
function requireApart(rows: ReadonlyMap<KeptRow, Entry>, { sides, spec }: Versions): void {
  const claimsOf = spec?.format === "proto" ? protoClaims : plainClaims;
  const all = [...rows].map(([{ key, owner }, { row }]) => ({ key, owner, row }));
  const claims = all.flatMap((own) => claimsOf(own.row).map((claim) => ({ ...own, claim })));
  const ranges = new Map(all.filter(({ row }) => rangeOf(row)).map((own) => [own, [] as typeof all]));
  const byTable = groupBy(ranges.keys(), ({ row }) => row.table);
  const finderIn = byText((table) => overlapFinder(byTable.get(table) ?? [], ({ row }) => boundsOf(row)));
  for (const own of all) {
    const { owner, row } = own;
    for (const range of finderIn(row.table)(...boundsOf(row))) ranges.get(range)?.push(own);
    const home = finderIn(row.table)(...boundsOf(owner.row)).find((range) => !range.row.reserves)?.row;
    if (home && owner.row.abiId !== row.abiId && !covers(home, row))
      throw new Conflict(owner.row, `must give way, and would leave ${home.catalogId}`);
  }
  const covered = [...ranges].map(([range, within]) => [range, ...within] as const);
  const clash = (a?: Row, b?: Row): boolean =>
    Boolean(a && b && (covers(a, b) || claimsOf(a).some((claim) => claimsOf(b).includes(claim))));
  for (const [rival, ...others] of [...groupBy(claims, ({ claim }) => claim).values(), ...covered]) {
    for (const { key, owner, row } of others) {
      if (BOTH.some((side) => clash(sides[side].rows.get(rival.key)?.row, sides[side].rows.get(key)?.row))) continue;
      const isAtId = placeKey(row) === placeKey(rival.row) || covers(rival.row, row);
      const what = isAtId && !sharesName(row, rival.row) ? "ID" : "name";
      throw new Conflict(owner.row, `would share its ${what} with ${describeRow(rival.row)}`);
    }
  }
}

function plainClaims(row: Row): string[] {
  const names = row.status === "placeholder" ? [] : namesOf(row);
  return [`ID ${placeKey(row)}`, ...names.map((name) => `name ${row.table}/${name}`)];
}

/**
 * Protocol Buffers reserves a name by a row whose ID is that name in quotes. It takes `user_id` and `userId` for one
 * field, and puts an enum's values in the scope around the enum.
 */
function protoClaims(row: Row): string[] {
  const { table, abiId, catalogId, fields } = row;
  const reserved = /(?<=^\(").+(?="\)$)/.exec(abiId)?.[0];
  if (reserved) return [...plainClaims(row), `name ${table}/${reserved}`];
  if (row.status !== "active" || rangeOf(row)) return plainClaims(row);
  const inJson = `${table}/${catalogId.replace(/_+(.?)/g, (_, next) => next.toUpperCase())}`;
  return [...plainClaims(row), fields.type ? `field ${inJson}` : `value ${table.replace(/[^.]*$/, catalogId)}`];
}

/** What a row reserves, or sets aside for the extensions of a Protocol Buffers message. */
function rangeOf({ reserves, abiId }: Row): Row["reserves"] {
  const [, first, last = first] = /^\(extensions (\d+)(?: to (\w+))?\)$/.exec(abiId) ?? [];
  return first ? [Number(first), last === "max" ? Infinity : Number(last)] : reserves;
}

function boundsOf(row: Row): readonly [number, number] {
  return rangeOf(row) ?? [Number(row.abiId), Number(row.abiId)];
}

function covers(range: Row, row: Row): boolean {
  const [reserves, [first, last]] = [rangeOf(range), boundsOf(row)];
  return range.table === row.table && reserves !== undefined && reserves[0] <= last && first <= reserves[1];
}
