// What each row of a table is for, as far as its name tells. A wrong guess leaves a row unguarded, so each test is narrow.
import { groupBy } from "../../../../../core/group.js";
import type { Id } from "../numbers.js";
import type { Item } from "../reading.js";
import { mostly } from "./guess.js";

export type Row = Item & { id: Id };

export interface Roles {
  /** Numbers that follow the table's highest ID, such as `NumOpCodes`. */
  counters: Row[];
  /** Rows that name no operation, such as `Invalid`, `FirstBinary` or `Force32`. */
  sentinels: Row[];
  /** The others. */
  plain: Row[];
  /** Rows such as `NONE`, which the names that have no ID of their own are given. */
  nothings: Set<Item>;
}

const ENDS = /^(num|nr|count|max|maximum|last|end|size|total|next|highest|limit|sentinel)$/;
/** By itself, each of these is more often a row than a counter. */
const PLAIN_WORDS = /^(size|next|highest|limit|maximum)$/;
/** Beside a row `Min`, `Max` is a row too. */
const OPPOSITES = new Map([
  ["max", "min"],
  ["end", "begin"],
  ["last", "first"],
]);
/** The words of a name that marks where a range of IDs starts or ends. */
const RANGE_MARKS = /^(first|last|begin|start|end|min|max)$/;
const NOTHING = /^(invalid|unknown|none|force|dword|uint|int|\d+)$/;
/** Words that tell nothing of a row's role. */
const FILLERS =
  /^(k|e|id|ids|op|ops|opcode|opcodes|code|codes|enum|value|values|entry|of|number|type|types|kind|plus|one)$/;
/** A value that only widens an enum, or stands for no ID. */
const HUGE = 0x7fff_ffff;

export function rolesIn(rows: readonly Row[]): Roles {
  const table = new NamedTable(rows);
  const counters = table.counters();
  const others = table.inside.filter((row) => !counters.includes(row));
  return {
    counters,
    sentinels: others.filter((row) => table.isSentinel(row)),
    plain: others.filter((row) => !table.isSentinel(row)),
    nothings: table.nothings,
  };
}

class NamedTable {
  /** The rows, without the numbers that stand beside the table. */
  readonly inside: readonly Row[];
  readonly nothings: Set<Item>;
  private readonly ownWords: (row: Row) => string[];
  private readonly byId: ReadonlyMap<string, readonly Row[]>;
  /** The words of each row that has its ID to itself. */
  private readonly lonePhrases: ReadonlySet<string>;
  /** The highest ID of a row that is plainly an operation. */
  private readonly highest: number;

  constructor(private readonly rows: readonly Row[]) {
    this.ownWords = ownWordsOf(rows);
    this.inside = rows.filter(({ beside }) => !beside);
    this.byId = groupBy(this.inside, ({ id }) => String(id));
    const lone = this.inside.filter((row) => this.rowsWithIdOf(row) === 1);
    this.lonePhrases = new Set(lone.map((row) => this.ownWords(row).join(" ")));
    this.nothings = new Set(this.inside.filter((row) => this.saysOnly(row, NOTHING) && this.rowsWithIdOf(row) > 2));
    const ordinary = this.inside.filter(
      (row) => !this.namesEnd(row) && !this.saysOnly(row, NOTHING) && !row.aliasOf && row.id < HUGE,
    );
    this.highest = ordinary.reduce((top, { id }) => Math.max(top, Number(id)), -1);
  }

  /** Those that name the end and stand at it, with their kin for earlier releases, such as `NumOpCodes_1_0`. */
  counters(): Row[] {
    const named = this.rows.filter((row) => this.namesEnd(row));
    const atEnd = named.filter(({ id }) => id >= this.highest && id < HUGE);
    return named.filter((row) => atEnd.some((end) => end === row || row.name.startsWith(`${end.name}_`)));
  }

  isSentinel(row: Row): boolean {
    if (row.aliasOf && this.nothings.has(row.aliasOf)) return true;
    const words = this.ownWords(row);
    const isAllOnes = row.id >= HUGE && /^[7f]f+$/.test(row.id.toString(16));
    if (isAllOnes) return words.some((word) => ENDS.test(word) || /^(invalid|unknown|force)$/.test(word));
    const trailsTheRows = row.id > this.highest && row.place?.id.kind === "follows";
    if (trailsTheRows && this.saysOnly(row, NOTHING)) return words.includes("invalid");
    const marksRange = RANGE_MARKS.test(words[0] ?? "") || RANGE_MARKS.test(words.at(-1) ?? "");
    return marksRange && this.rowsWithIdOf(row) > 1;
  }

  private namesEnd(row: Row): boolean {
    const phrase = this.ownWords(row).join(" ");
    const opposite = OPPOSITES.get(phrase);
    const hasOpposite = opposite !== undefined && this.lonePhrases.has(opposite);
    if (!row.beside && (PLAIN_WORDS.test(phrase) || hasOpposite)) return false;
    return this.saysOnly(row, ENDS) || /^(num|nr)\b/.test(phrase);
  }

  /** Whether a name has words of this kind, and no others but fillers. */
  private saysOnly(row: Row, kind: RegExp): boolean {
    const words = this.ownWords(row);
    return words.some((word) => kind.test(word)) && words.every((word) => kind.test(word) || FILLERS.test(word));
  }

  private rowsWithIdOf({ id }: Row): number {
    return this.byId.get(String(id))?.length ?? 0;
  }
}

/** A name's words, without those of its table's name, or those with which most of its neighbours start. */
function ownWordsOf(rows: readonly Row[]): (row: Row) => string[] {
  const words = new Map(rows.map((row) => [row, wordsOf(row.name)]));
  const all = [...words.values()];
  const common = new Set(wordsOf(rows[0]?.table ?? ""));
  const typical = all.length > 2 ? (all[all.length >> 1] as string[]) : [];
  for (const [at, word] of typical.slice(0, -1).entries()) {
    if (!mostly(all, (name) => name[at] === word)) break;
    common.add(word);
  }
  return (row) => (words.get(row) ?? []).filter((word) => !common.has(word) && !common.has(word.replace(/s$/, "")));
}

export function wordsOf(name: string): string[] {
  return (name.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+/g) ?? []).map((word) => word.toLowerCase());
}
