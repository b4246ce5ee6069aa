// What an item is for, where no policy says. A wrong guess leaves a row unguarded, so a name alone decides nothing: its
// value or its place must agree.
import { groupBy } from "../../core/group.js";
import { byCopiedText, once } from "../../core/memo.js";
import { Derived } from "./memory.js";
import { isBit } from "./numbers.js";
import type { Item } from "./reading.js";

const anyOf = (words: string): RegExp => new RegExp(`^(${words.replaceAll(" ", "|")})$`);

/** These say that something is counted. */
const COUNTS = anyOf("num nr count cnt sentinel");
/** These end counters and real rows alike. */
const ENDS = anyOf("max maximum last end total bound");
/** These are more often rows, unless the value is worked out from other rows, or stands beside the table. */
const SPANS = anyOf("size next highest limit range all mask valid supported");
/** Beside a row `Min` or `Sum`, `Max` is a row too. */
const OPPOSITES: Record<string, RegExp> = {
  max: anyOf("min sum add sub mul div prod avg mean abs"),
  count: anyOf("sum avg mean"),
  maximum: anyOf("minimum"),
  end: anyOf("begin start set cur"),
  last: anyOf("first"),
  total: anyOf("free used"),
  bound: anyOf("unbound free open connected"),
};
/** A name that starts or ends so, and repeats another's ID, marks a range. */
const RANGE_MARKS = anyOf("first last begin start end min max current latest");
const NOTHING = anyOf("invalid unknown none force dword uint int bit \\d+");
/** Words that tell nothing of a role. */
const FILLERS = anyOf(
  "k e id ids op ops opcode opcodes code codes enum value values entry of number type types kind plus one after",
);
/** What the rows of any table may be called. */
const ROWS = anyOf("instructions? instrs? insns? syscalls? items? elements? entries");
/** A quick test of whether a name has any word that matters. */
const MAY_MATTER =
  /num|nr|^n_|co?u?nt|sentinel|max|last|end|total|bound|size|next|highest|limit|range|all|mask|valid|supported|first|begin|start|min|current|latest|invalid|unknown|none|force/i;
const MAY_MATTER_WORD = new RegExp(`^(${MAY_MATTER.source}|n|maximum)$`);
/** Among more rows than these, a last `Count`, `SIZE` or `MAX` with a written value is no operation. */
const MANY = 32;
/** From here up, a value of all ones only widens an enum, or stands for no ID. */
const HUGE = 0x7fff_ffff;

/** With `takesWeakWords`, a last `OP_MAX` or `OP_END` with no value is a counter. */
export function giveRoles(tables: Iterable<readonly [Item, ...Item[]]>, takesWeakWords: boolean): void {
  for (const items of tables) {
    const needs = ([takesWeakWords, items[0].table] as unknown[]).concat(items);
    // A constant may have had another role meanwhile, in another group.
    for (const { item, role } of suspectsOf.of(items[0], needs, () => suspectsIn(items, takesWeakWords)))
      item.role = role;
  }
}

const suspectsOf = new Derived<ReturnType<typeof suspectsIn>>();

/** The items that could have a role, each with the one that it has. */
function suspectsIn(items: readonly Item[], takesWeakWords: boolean): { item: Item; role: Item["role"] }[] {
  const values = items.filter(({ isRetired, flaw }) => !isRetired && !flaw);
  const suspects = values.filter((item) => item.aliasOf || mayMatter(item));
  const table = suspects.length > 0 ? new Table(values, takesWeakWords) : undefined;
  return suspects.map((item) => ({ item, role: table?.roleOf(item) }));
}

function mayMatter(item: Item): boolean {
  item.mayHaveRole ??= MAY_MATTER.test(item.name) && wordsOf(item.name).some((word) => MAY_MATTER_WORD.test(word));
  return item.mayHaveRole;
}

/** `Reserved3`, `unused_2`, or `Invalid_0x15` at that very ID. In a struct, a plain `padding`, or an array `s_reserved`. */
export function isPlaceholder({ name, kind, id, fields, mayBeRoom = false }: Item): boolean {
  if (kind === "struct") {
    const own = fields?.type?.endsWith("]") ? name.replace(/^\w+_(?=reserved|spare)/i, "") : name;
    return mayBeRoom && /^_*(reserved|re?svd?|unused|pad|padding|spare)_?\d*_*$/i.test(own);
  }
  const ownId = /(?:invalid|reserved|unused|unassigned|undefined)_?(0x[\da-f]+|\d+)$/i.exec(name)?.[1];
  if (ownId !== undefined && Number(ownId) === Number(id)) return true;
  return /(reserved|unused|placeholder)_?([A-Z]?\d+$|([a-z]+_)?\d+_BIT|BIT_\d+)/i.test(name);
}

class Table {
  /** Without the numbers that stand beside it. */
  private readonly inside: readonly Item[];
  private readonly byId = once(() => groupBy(this.inside, ({ id, heldAs }) => keyOf(id ?? heldAs)));
  /** The words of its own name, and those with which most of its items start. */
  private readonly common: ReadonlySet<string>;
  private readonly lastPlain = once(() => this.inside.findLastIndex((item) => this.isPlain(item)));

  constructor(
    items: readonly Item[],
    private readonly takesWeakWords: boolean,
  ) {
    this.inside = items.filter(({ beside }) => !beside);
    this.common = commonWords(items);
  }

  roleOf(item: Item): Item["role"] {
    const words = this.ownWords(item);
    if (item.beside) return saysOnly(words, COUNTS, ENDS, SPANS) ? "counter" : undefined;
    if (isAllOnes(item))
      return words.some((word) => is(word, COUNTS, ENDS) || /^(invalid|unknown|force)$/.test(word))
        ? "sentinel"
        : undefined;
    if (item.aliasOf && this.isNothing(item.aliasOf)) return "sentinel";
    if (isMask(item) || this.isWorkedOut(item, words)) return "counter";
    if (this.marksRange(item, words)) return "sentinel";
    if (this.endsRows(item, words) || this.isEarlierCount(item) || this.coversFlags(item, words)) return "counter";
    return follows(item) && saysOnly(words, /^invalid$/) && this.isLast(item) ? "sentinel" : undefined;
  }

  /** `NONE`, where the names that have no ID of their own are given that one. */
  private isNothing(item: Item): boolean {
    return saysOnly(this.ownWords(item), /^(invalid|unknown|none)$/) && this.sharersOf(item).length > 2;
  }

  /**
   * `LastBinary = Mul`. In `MAX = 2, MAX_EXT = MAX`, both are names of a row. Two equal numbers may be the very clash that
   * is looked for, so there the name must say nothing else, as `V_CURRENT = 2` does.
   */
  private marksRange(item: Item, words: readonly string[]): boolean {
    // `START_SCAN` is a command, even if another name stands for it.
    const isCommand = !item.aliasOf && words.length > 1 && /^(start|begin|end)$/.test(words[0] as string);
    const marks = [isCommand ? "" : words[0], words.at(-1)].filter((word = "") => RANGE_MARKS.test(word));
    if (marks.length === 0) return false;
    const isOnlyMark = saysOnly(words, /^(first|last|current|latest)$/);
    const isMarked = (other: Item): boolean =>
      (isOnlyMark || (item.aliasOf ?? item) === (other.aliasOf ?? other)) &&
      !this.ownWords(other).some((word) => marks.includes(word));
    return this.sharersOf(item).some(isMarked);
  }

  /** `RANGE_SIZE = LAST - FIRST + 1` or `MAX = __MAX - 1`. `MAX_LOD = BASE + 4` is a row. */
  private isWorkedOut(item: Item, words: readonly string[]): boolean {
    if (!words.some((word) => is(word, COUNTS, ENDS, SPANS)) || namesJoinedBy(item)) return false;
    const [value = ""] = item.aliasOf ? [] : (item.field?.("value") ?? []);
    const named = new Set(value.match(/[A-Za-z_]\w*/g));
    const others = named.size > 0 ? this.inside.filter((other) => other !== item && named.has(other.name)) : [];
    const endsTable = (other: Item): boolean =>
      this.isLast(other) &&
      (/^\W*\w+\W*[-+]\s*1\W*$/.test(value) || this.ownWords(other).some((word) => is(word, COUNTS, ENDS)));
    return others.length > 1 || (others.some(endsTable) && saysOnly(words, COUNTS, ENDS, SPANS));
  }

  /** `OP_COUNT` after the last row. A weaker word, as in `OP_MAX`, will do only if the value is left to the compiler. */
  private endsRows(item: Item, words: readonly string[]): boolean {
    // Nothing but a counter is hidden behind underscores, whatever else its name says.
    const isHidden = (this.isSetApart(item) || /__[a-z]+$/i.test(item.name)) && is(words.at(-1) ?? "", COUNTS, ENDS);
    const isCount = isHidden || countsPlural(item, words);
    if (!follows(item)) return this.boundsRows(item, words, isCount);
    const counts = isCount || saysCount(words.filter((word) => !ROWS.test(word))) || startsWithNum(item.name);
    if (counts || this.isOnlyUnnumbered(item)) return this.isLast(item) || this.endsRun(item);
    if (!this.takesWeakWords) return false;
    if (saysOnly(words, /^size$/)) return this.isLast(item) && this.inside.filter(follows).length === 1;
    return saysOnly(words, ENDS) && this.isLast(item) && !this.hasOpposite(words);
  }

  /**
   * A written bound of the rows before it, which no number near it follows, or of all if it stands first. `EM_NUM` and
   * `PNG_SCALE_LAST` are one more than the highest, and `SW_MAX` is the highest itself, or the mask that holds it. One
   * more than that may be the operation `OP_MAX`.
   */
  private boundsRows(item: Item, words: readonly string[], isCount: boolean): boolean {
    if (!isCount && !saysOnly(words, COUNTS, ENDS, /^size$/)) return false;
    const [at, id] = [this.inside.indexOf(item), Number(item.id)];
    const next = this.inside.find((other, index) => index > at && this.isPlain(other));
    if (at > 0 && next && !(Number(next.id) > 2 * id + 1)) return false;
    const rows = (at > 0 ? this.inside.slice(0, at) : this.inside.slice(1)).filter((other) => this.isPlain(other));
    const beyond = id - highestIn(rows);
    if (!(beyond >= 0)) return false;
    // `DEVICE_NUM 0x4105`, after one row alone, counts nothing. A long list may keep its last few numbers elsewhere.
    const isNamedSo = (saysCount(words) && wordsOf(item.name).length > 1) || this.limitsOwnKind(item, words);
    if (isCount || (isNamedSo && (this.inside.length > 2 || id < 0x100))) return beyond <= 1 + rows.length / 16;

    const endsMany = this.inside.length > MANY && beyond <= 1 && (at === 0 || !next);
    const isEndMark = this.takesWeakWords && beyond === 1 && !next && words.join() === "last";
    const isTop = beyond === 1 ? saysCount(words) : saysOnly(words, /^(max|last)$/) && (beyond === 0 || isBit(id + 1));
    const endsRun = at > 0 && ((isEndMark && rows.length > 1) || (isTop && rows.length > 2));
    return (endsMany || endsRun) && !this.hasOpposite(words);
  }

  private hasOpposite(words: readonly string[]): boolean {
    const opposite = OPPOSITES[words.find((word) => ENDS.test(word) || word === "count") ?? ""];
    const isOpposite = (other: Item): boolean =>
      saysOnly(this.ownWords(other), opposite as RegExp) && !this.marksRange(other, this.ownWords(other));
    return opposite !== undefined && this.inside.some(isOpposite);
  }

  /** By an underscore with which the table's rows do not start. */
  private isSetApart({ name }: Item): boolean {
    return name[0] === "_" && (this.inside.length < 3 || this.inside[0]?.name[0] !== "_");
  }

  /** `FLAG_MAX = 0x1ff`, where 0x100 is the highest flag. */
  private coversFlags(item: Item, words: readonly string[]): boolean {
    const top = (Number(item.id) + 1) / 2;
    if (!/^(max|mask|all)$/.test(words.at(-1) ?? "") || top < 8 || !isBit(top)) return false;
    const others = this.inside.filter((other) => other !== item).map(({ id }) => Number(id));
    return (
      others.includes(top) && others.includes(top / 2) && others.every((id) => id <= top) && !others.includes(top - 1)
    );
  }

  /** `kMaxContexts`, in `ContextType`. */
  private limitsOwnKind({ name, table }: Item, words: readonly string[]): boolean {
    const plurals = wordsOf(table).map((word) => `${word}s`);
    return saysOnly(words, /^max$/) && plurals.includes(wordsOf(name).at(-1) ?? "");
  }

  /** `VulkanLast`, where all the operations have their values written out. */
  private isOnlyUnnumbered(item: Item): boolean {
    const isMark = (one: Item): boolean => /^(last|max|count)$/.test(wordsOf(one.name).at(-1) ?? "");
    if (!isMark(item)) return false;
    const unnumbered = this.inside.filter(follows);
    return this.inside.length > unnumbered.length * 8 && unnumbered.every(isMark);
  }

  /** `NumOpCodes_1_0`, beside `NumOpCodes`. */
  private isEarlierCount({ name }: Item): boolean {
    const isCount = (other: Item): boolean => name.startsWith(`${other.name}_`) && saysCount(this.ownWords(other));
    return /\d$/.test(name) && /num|count/i.test(name) && this.inside.some(isCount);
  }

  /** Whether no operation comes after it. */
  private isLast(item: Item): boolean {
    return this.lastPlain() >= 0 && this.inside.includes(item, this.lastPlain());
  }

  /** Whether the next item starts a range of its own, such as a vendor's. */
  private endsRun(item: Item): boolean {
    const next = this.inside[this.inside.indexOf(item) + 1];
    return next?.place.id.kind === "written" && Number(next.id) > Number(item.id) + 1;
  }

  /** Whether an item is plainly an operation. */
  private isPlain(item: Item): boolean {
    if (item.aliasOf || isAllOnes(item)) return false;
    if (!mayMatter(item)) return true;
    const words = this.ownWords(item);
    const isNamedSo = saysOnly(words, COUNTS, ENDS, NOTHING) || this.isSetApart(item);
    const isCount = (follows(item) && startsWithNum(item.name)) || this.isEarlierCount(item);
    return !isNamedSo && !isCount && !this.marksRange(item, words);
  }

  private sharersOf({ id, heldAs }: Item): readonly Item[] {
    return this.byId().get(keyOf(id ?? heldAs)) ?? [];
  }

  private ownWords({ name }: Item): string[] {
    const { common } = this;
    return wordsOf(name).filter((word) => !common.has(word) && !(word.endsWith("s") && common.has(word.slice(0, -1))));
  }
}

const highestIn = (items: readonly Item[]): number =>
  items.reduce((top, { id }) => Math.max(top, Number(id ?? -1)), -1);

/** One key for a number, whether or not it is a `bigint`. */
const keyOf = (id: Item["id"] | string): unknown =>
  typeof id === "bigint" && Number.isSafeInteger(Number(id)) ? Number(id) : id;

/** `Count`, `OP_CNT` or `NumOpCodes`, but not `ThreadCount` or `NUM_CORES`. */
function saysCount(words: readonly string[]): boolean {
  return words.some((word) => COUNTS.test(word)) && saysOnly(words, COUNTS, ENDS);
}

/** `NUM_COLORS` or `kNumColors`. */
function startsWithNum(name: string): boolean {
  return /^(NUM_|NR_|k?Num[A-Z_]|num[A-Z_])/.test(name);
}

/** `N_TOKENS`, where the rows do not start so, or `__NR_syscalls`, which names what they all are. */
function countsPlural({ name }: Item, words: readonly string[]): boolean {
  return /^_*(N|NR|NUM)_[A-Za-z]+[sS]$/.test(name) && (words.length > 1 || ROWS.test(words[0] ?? ""));
}

/** The names in a constant such as `(F_READ | F_WRITE)`, which has nothing else. */
function namesJoinedBy({ kind, field }: Item): string | undefined {
  const value = kind === "constants" ? (field?.("value")[0] ?? "") : "";
  return /^\(*[a-z_]\w*( *\| *[a-z_]\w*)+\)*$/i.test(value) ? value : undefined;
}

/** `F_ALL (F_READ | F_WRITE)`. Its flags may lie in other groups, whose bounds change with the layout and say nothing here. */
function isMask(item: Item): boolean {
  const flags = namesJoinedBy(item);
  const isOwn = (word: string, at: number, all: readonly string[]): boolean =>
    at === all.length - 1 || !wordsOf(flags ?? "").includes(word);
  return (
    flags !== undefined &&
    wordsOf(item.name)
      .filter(isOwn)
      .some((word) => is(word, COUNTS, ENDS, SPANS))
  );
}

/** Whether a name has words of these kinds, and no others but fillers. */
function saysOnly(words: readonly string[], ...kinds: RegExp[]): boolean {
  return words.some((word) => is(word, ...kinds)) && words.every((word) => is(word, FILLERS, ...kinds));
}

function is(word: string, ...kinds: RegExp[]): boolean {
  return kinds.some((kind) => kind.test(word));
}

/** Whether its place gives its value, be it written out, made by a macro or a call in a list. */
function follows({ place, kind, field }: Item): boolean {
  if (place.id.kind === "follows") return true;
  return kind === "enum" && place.id.kind !== "written" && !field?.("value").length;
}

function isAllOnes({ id }: Item): boolean {
  return id !== undefined && id >= HUGE && /^[7f]f+$/.test(id.toString(16));
}

/** A few items spread over the table show how most of them start. */
function commonWords(items: readonly Item[]): Set<string> {
  const step = Math.ceil(items.length / 9);
  const names = items.filter((_, n) => n % step === 0).map(({ name }) => wordsOf(name));
  const common = new Set(wordsOf(items[0]?.table.replace(/ \(from .*/, "") ?? ""));
  const typical = names.length > 1 ? (names[(names.length - 1) >> 1] as string[]) : [];
  for (const [at, word] of typical.slice(0, -1).entries()) {
    if (names.filter((name) => name[at] === word).length * 3 < names.length * 2) break;
    common.add(word);
  }
  return common;
}

export const wordsOf = byCopiedText((name): readonly string[] =>
  (name.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+/g) ?? []).map((word) => word.toLowerCase()),
);
