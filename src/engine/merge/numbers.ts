// The text of each ID and counter that the merge changes.
import { groupBy } from "../../core/group.js";
import { mapSides } from "../../core/merge/sides.js";
import { rewriteId } from "../readers/numbers.js";
import { BOTH, type KeptRow } from "./rows.js";
import { ascending } from "./sorted.js";
import { type Entry, inTable, numberOf, type Version, type Versions } from "./versions.js";

/** What an entry's ID is to be, and the text that is meant to give that. */
export interface NewNumber {
  id: bigint | undefined;
  text: string;
}

/** By key. Every version gets these texts before it is merged, so that no ID is ever a conflict of lines. */
export function newNumbers(
  kept: readonly KeptRow[],
  ids: ReadonlyMap<string, bigint>,
  versions: Versions,
): Map<string, NewNumber> {
  const { sides } = versions;
  const finals = new Map(kept.map(({ key, row }) => [key, ids.get(key) ?? numberOf(row)]));
  const moved = new Set(
    kept.flatMap(({ key, row }) => (finals.get(key) === numberOf(row) ? [] : [row.catalogId, ...row.aliases])),
  );
  // The first number that has a letter among its digits gives their case.
  const inHex = kept.find(({ owner }) => /0x\d*[a-f]/i.test(owner.written))?.owner.written;
  const marks = groupBy(
    BOTH.flatMap((side) => [...sides[side].marks.values()]),
    ({ row }) => `${row.table}/${row.catalogId}`,
  );
  /** `undefined` where the ID is not written, or is written in terms of a row that moves, as in `B = A + 1`. */
  const spell = ({ row, written }: Entry, id: bigint): string | undefined => {
    if (written.match(/[A-Za-z_]\w*/g)?.some((name) => moved.has(name))) return undefined;
    return rewriteId(written, numberOf(row) as bigint, id, inHex);
  };

  const numbers = new Map<string, NewNumber>();
  for (const { key, row, owner } of kept.filter(({ owner }) => owner.written)) {
    const id = finals.get(key);
    const text = id === undefined || id === numberOf(row) ? undefined : spell(owner, id);
    const differs = Object.values(sides).some(({ rows }) => (rows.get(key)?.row ?? row).abiId !== row.abiId);
    if (text !== undefined) numbers.set(key, { id, text });
    else if (differs) numbers.set(key, { id: undefined, text: owner.written });
    // An alias that repeats the number, as in Protocol Buffers, moves with its row.
    for (const mark of text === undefined
      ? []
      : row.aliases.flatMap((name) => marks.get(`${row.table}/${name}`) ?? [])) {
      const own = spell(mark, id as bigint);
      if (own !== undefined) numbers.set(mark.key, { id, text: own });
    }
  }
  for (const key of new Set([...sides.ours.marks.keys(), ...sides.theirs.marks.keys()])) {
    const counted = countOf(key, finals, versions);
    if (counted) numbers.set(key, { id: counted.id, text: spell(counted.mark, counted.id) ?? counted.mark.written });
  }
  return numbers;
}

/**
 * On each side a counter covers the rows below it, and it goes on covering them wherever they move. Beside `A = 0, X = 1`,
 * `Count = 2` follows `X`, while `CountInV1 = 1` stays. Another mark counts too if both sides changed it, as in `Last = X`.
 */
function countOf(
  key: string,
  finals: ReadonlyMap<string, bigint | undefined>,
  { sides, inherited }: Versions,
): { mark: Entry; id: bigint } | undefined {
  const marks = mapSides(sides, (version) => version.marks.get(key));
  const { kind, written } = (marks.ours ?? marks.theirs) as Entry;
  const isDisputed = BOTH.every(
    (side) => marks[side] && marks[side].written !== (marks.base?.written ?? marks[side].written),
  );
  if (!written || !(isDisputed || (kind === "counter" && /^\W*\d\w*\W*$/.test(written)))) return undefined;

  const sign = (marks.ours ?? marks.theirs)?.row.abiId.startsWith("-") ? -1n : 1n;
  const sizeOf = ({ row }: Entry): bigint => (numberOf(row) ?? 0n) * sign;
  const rowsBeside = (mark: Entry, { rows }: Version): readonly Entry[] => inTable(rows, mark.row.table);
  // It lies 0 above its last row if it is a `max_id`, and 1 if it is a count.
  const [lead] = [inherited.theirs, sides.base, sides.ours, sides.theirs].flatMap((version) => {
    const mark = version.marks.get(key);
    return mark
      ? [0n, 1n].filter((gap) => rowsBeside(mark, version).some((own) => sizeOf(own) === sizeOf(mark) - gap))
      : [];
  });
  const wishes = BOTH.flatMap((side) => {
    const mark = marks[side];
    if (!mark || lead === undefined) return [];
    const covered = rowsBeside(mark, sides[side]).filter((own) => sizeOf(own) <= sizeOf(mark) - lead);
    const sizes = covered.map((own) => (finals.get(own.key) ?? 0n) * sign + lead);
    const size = ascending([sizeOf(mark), ...sizes]).at(-1) as bigint;
    return size === sizeOf(mark) && mark.row.abiId === marks.base?.row.abiId ? [] : [{ mark, id: size * sign }];
  });
  return wishes.sort((a, b) => Number((b.id - a.id) * sign))[0];
}
