import { groupBy, runsOf } from "../../core/group.js";
import {
  areCodes,
  countsOn,
  formOf,
  isNamedAsSetting,
  isVersion,
  LONG_RUN,
  sharedStart,
  sharedWords,
  startsOf,
} from "./constant-traits.js";
import { Derived } from "./memory.js";
import { isBit } from "./numbers.js";
import type { Item } from "./reading.js";
import { guardKin, leftOut } from "./settings.js";

/** What may stand between two statements that follow each other. */
const COMMENTS = /\/\*[\s\S]*?(?:\*\/|$)|(?:\/\/|#).*|"""[\s\S]*?(?:"""|$)|[\s;]+/g;
/** How many of a family's last constants decide whether it goes on. */
const LOOK_BACK = 64;

/**
 * Puts a file's constants, in its order, into the tables that they seem to form, such as `CL_DEVICE_*`. History follows
 * each by its name, so a group's bounds only decide which constants may not share a value, and which are left out.
 * `scope` is the namespace, class or module that a constant stands in.
 */
export function groupConstants(constants: readonly (Item & { scope?: string })[], text: string): void {
  const scopes = [...groupBy(constants, ({ scope = "" }) => scope)].filter(([scope, own]) =>
    isLikeEnum(own, text, scope === ""),
  );
  const enumOf = new Map(scopes.flatMap(([scope, own]) => own.map((item): [Item, string] => [item, scope])));
  const taken = new Set<string>();
  for (const group of byBase(families(groupsOf(constants, text, enumOf)))) {
    const name = `${startOf(group)}*`;
    const table = taken.has(name) ? `${name} (from ${group[0]?.name})` : name;
    taken.add(name);
    const reasons = leftOutOf.of(group[0] as Item, group, () => leftOut(group));
    for (const item of group) {
      item.table = table;
      item.kind = "constants";
      item.unguarded ??= reasons.get(item);
    }
  }
  guardKin(constants);
}

const [starts, cuts, leftOutOf] = [new Derived<string>(), new Derived<Item[][]>(), new Derived<Map<Item, string>>()];

function startOf(group: readonly Item[]): string {
  return starts.of(group.at(-1) as Item, group.slice(), () => sharedStart(group.map(({ name }) => name)));
}

/** Whether a scope's constants stand together, with small values that differ. A file must have nothing else. */
function isLikeEnum(constants: readonly Item[], text: string, isFile: boolean): boolean {
  const isBlank = (before?: Item, after?: Item): boolean =>
    text.slice(before?.place.span.end, after?.place.span.start).replace(COMMENTS, "") === "";
  const own = constants.filter(({ aliasOf }) => !aliasOf);
  const small = new Set(own.map(({ id }) => Number(id)).filter((id) => Math.abs(id) < 256));
  // A new row that repeats an ID must not break the group up.
  if (small.size < 2 || small.size < own.length - (small.size > 2 ? 1 : 0)) return false;
  if (isFile && !(isBlank(undefined, constants[0]) && isBlank(constants.at(-1)))) return false;
  return constants.slice(1).every((item, at) => isBlank(constants[at], item));
}

function groupsOf(constants: readonly Item[], text: string, enumOf: ReadonlyMap<Item, string>): Item[][] {
  const isNear = (item: Item, previous: Item): boolean =>
    !/\n[ \t]*\n/.test(text.slice(previous.place.span.end, item.place.span.start));
  const paragraphs = runsOf(constants, isNear).flatMap((run) => cuts.of(run[0], run, () => cutAtRestarts(run)));
  // Constants with a comment above each are often set apart by blank lines too.
  const goesOn = (next: Item[], before: Item[]): boolean => {
    const last = before.at(-1) as Item;
    const first = next[0] as Item;
    const isInEnum = enumOf.has(last) && enumOf.get(last) === enumOf.get(first);
    if (isInEnum && Math.min(next.length, before.length) === 1 && ![last, first].some(isNamedAsSetting)) return true;
    const isOtherSort = [last, first].some(isVersion) && formOf(last) !== formOf(first);
    if (sharedWords(last, first) === 0 || isOtherSort) return false;
    // A row that is added to one of such paragraphs must not cut their group in two.
    const both = before.length + next.length > 3 ? [] : [...before, ...next];
    const isOneMore =
      both.length === 3 && sharedWords(last, first) > 1 && startOf(both) === startOf(next[1] ? next : before);
    if (both.length === 2 || isOneMore) return last.id !== first.id || last.id === undefined;
    return countsOn(last, first) && Math.abs(Number(first.id)) > Math.abs(Number(last.id)) && !isVersion(first);
  };
  return runsOf(paragraphs, goesOn).map((run) => (run.length === 1 ? run[0].slice() : run.flat()));
}

/** Joins each group to a family whose numbers it carries on: the latest of its name or a shorter one, or the one before it. */
function families(groups: readonly Item[][]): Item[][] {
  const latest = new Map<string, Item[]>();
  let previous: Item[] = [];
  return groups.filter((group) => {
    const [start, own] = [startOf(group), sizesOf(group)];
    const kin = [start, ...startsOf(start).toReversed()].map((name) => latest.get(name) ?? []);
    const numbersOf = (family: readonly Item[]): number[] => sizesOf(family.slice(-LOOK_BACK));
    // Names that share nothing say little, so there the numbers must be codes in hex.
    const isAlike = start !== "" || [kin[0]?.[0], group[0]].every((item) => item && formOf(item) === "0x");
    const family =
      kin.slice(0, 1).find((namesake) => isAlike && goUpwards(numbersOf(namesake), own)) ??
      kin.find((one) => one === previous && isClash(numbersOf(one), own)) ??
      [...kin, previous].find((one) => fillsOut(numbersOf(one), group, start !== "" && kin.includes(one)));
    if (family) for (const item of group) family.push(item);
    else if (own.length > 1) latest.set(start, group);
    previous = family ?? group;
    return !family;
  });
}

/**
 * Joins groups whose values are mostly counted from one base, as `(OP_BASE + 1)` and `IOCTL_BASE(2)` are, unless they
 * share several numbers, as a socket's options to set and to get do.
 */
function byBase(groups: readonly Item[][]): Item[][] {
  const homes = new Map<string, { items: Item[]; ids: Set<unknown> }>();
  const idOf = ({ id, heldAs }: Item): unknown => id ?? heldAs;
  return groups.filter((group) => {
    const based = group.filter((item) => /base\w*[+(]/i.test(formOf(item)));
    if (based.length * 2 <= group.length) return true;
    const known = based.map((item) => homes.get(formOf(item))).find(Boolean);
    const joins = known && based.filter((item) => known.ids.has(idOf(item))).length <= 1;
    const home = joins ? known : { items: group, ids: new Set() };
    for (const item of based) {
      homes.set(formOf(item), home);
      home.ids.add(idOf(item));
    }
    if (joins) for (const item of group) home.items.push(item);
    return !joins;
  });
}

function sizesOf(items: readonly Item[]): number[] {
  const rows = items.filter((item) => !item.aliasOf && item.id !== undefined && !isNamedAsSetting(item));
  return rows.map(({ id }) => Math.abs(Number(id)));
}

/**
 * As `OP_X 0x80, OP_Y 0x81` do after `OP_A 1, OP_B 2, OP_C 3`, or two higher flags after three others. One number may
 * stand twice, since that may be the very clash that is looked for.
 */
function goUpwards(before: readonly number[], own: readonly number[]): boolean {
  const from = (ids: readonly number[], limit: number): number => ids.filter((id) => id >= limit).length;
  const [first = 0] = own;
  return (
    own.length > 1 &&
    (areCodes(before) || (before.length > 2 && [...before, ...own].every(isBit))) &&
    new Set([...before, ...own]).size >= before.length + own.length - 1 &&
    from(before, first) <= Math.max(1, before.length / 8) &&
    from(own, first) >= own.length - Math.max(1, own.length / 8)
  );
}

/** A lone constant that repeats the last code before it, or any of a long list. */
function isClash(before: readonly number[], own: readonly number[]): boolean {
  const [id = Number.NaN, other] = own;
  const isRepeated = id === before.at(-1) || (id > 1 && before.length >= LONG_RUN && before.includes(id));
  return other === undefined && isRepeated && areCodes(before);
}

/**
 * Whether a group's numbers lie in the gaps of a long list or go on just above it, as `SO_MARK 36` does after
 * `SO_PASSSEC 34`. One of several may be taken. A group that is no kin by its name must have the very next number.
 */
function fillsOut(before: readonly number[], group: readonly Item[], isKin: boolean): boolean {
  const highest = Math.max(...before);
  const list = before.filter((id) => id > highest - LOOK_BACK);
  if (!areCodes(list, LONG_RUN) || group.every(isVersion)) return false;
  const own = group.flatMap(({ id, aliasOf }) => (aliasOf || id === undefined ? [] : Math.abs(Number(id))));
  const free = own.filter((id) => id > Math.min(...list) && !list.includes(id));
  const isNear = (id: number): boolean => (isKin ? id <= highest + list.length / 4 : id === highest + 1);
  return free.length >= own.length - 1 && free.slice(0, 1).some(isNear);
}

/** In `IOC_OPEN 1, IOC_CLOSE 2, KIND_A 0, KIND_B 1`, both the names and the numbers start afresh at `KIND_A`. */
function cutAtRestarts(items: readonly Item[]): Item[][] {
  const shared = items.map((item, at) => (at > 0 ? sharedWords(items[at - 1] as Item, item) : 0));
  const restarts = new Set(
    items.filter((item, at) => {
      const isNewName = (shared[at] as number) < Math.min(shared[at - 1] ?? 0, shared[at + 1] ?? 0);
      const previous = items[at - 1] as Item;
      return isNewName && !item.aliasOf && !(Number(item.id) > Number(previous.id) || countsOn(previous, item));
    }),
  );
  return runsOf(items, (item) => !restarts.has(item));
}
