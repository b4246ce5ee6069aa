import { groupBy, runsOf } from "../../core/group.js";
import { byCopiedText, memoize } from "../../core/memo.js";
import { Derived } from "./memory.js";
import type { Item } from "./reading.js";
import { wordsOf } from "./roles.js";

/** The end of a version's name, as its words with spaces between them. */
const VERSION = /\b(version( \d+| complete| number)*|ver|major|minor|micro|patch|patchlevel|revision|rev)$/;
/** The last words of a size's name, and the words that make a setting's wherever they stand. */
const SIZE = /^(size|sz|len|length|width|align|alignment|timeout|limit|capacity|count|cnt|num|nr|max|min)$/;
const SETTING = /^(max|min|default|num|nr|has|have|use|enable|sizeof)$/;
/** The words of a setting that say nothing of a size. */
const SWITCH = /^(default|has|have|use|enable)$/;
/** What may stand between two statements that follow each other. */
const COMMENTS = /\/\*[\s\S]*?(?:\*\/|$)|(?:\/\/|#).*|"""[\s\S]*?(?:"""|$)|[\s;]+/g;
/** How many of a family's last constants decide whether it goes on. */
const LOOK_BACK = 64;
const COUNT = /(max|cnt|count|last|end|num|nr)(?![a-z])/i;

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
    if (next.length === 1 && before.length === 1) return last.id !== first.id || last.id === undefined;
    return countsOn(last, first) && Math.abs(Number(first.id)) > Math.abs(Number(last.id)) && !isVersion(first);
  };
  return runsOf(paragraphs, goesOn).map((run) => (run.length === 1 ? run[0].slice() : run.flat()));
}

/**
 * Joins groups whose names start alike and whose numbers go on upwards, as `OP_A 1, OP_B 2, OP_C 3` and a later
 * `OP_X 0x80, OP_Y 0x81` do.
 */
function families(groups: readonly Item[][]): Item[][] {
  const latest = new Map<string, Item[]>();
  return groups.filter((group, at) => {
    const start = startOf(group);
    const family = latest.get(start) ?? [];
    const before = sizesOf(family.slice(-LOOK_BACK));
    const own = sizesOf(group);
    // Names that share nothing say little, so there the numbers must be codes in hex.
    const isAlike = start !== "" || [family[0], group[0]].every((item) => item && formOf(item) === "0x");
    const isClash = own[0] === before.at(-1) && family.at(-1) === groups[at - 1]?.at(-1);
    const joins = isAlike && (own.length > 1 || isClash) && goUpwards(before, own);
    if (joins) for (const item of group) family.push(item);
    else if (own.length > 1) latest.set(start, group);
    return !joins;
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

/** Codes count, whereas flags double. One may stand twice, since that may be the very clash that is looked for. */
function goUpwards(before: readonly number[], own: readonly number[]): boolean {
  const from = (ids: readonly number[], limit: number): number => ids.filter((id) => id >= limit).length;
  const [first = 0] = own;
  return (
    before.some((id, at) => before[at + 1] === id + 1 && before[at + 2] === id + 2) &&
    new Set([...before, ...own]).size >= before.length + own.length - 1 &&
    from(before, first) <= Math.max(1, before.length / 8) &&
    from(own, first) >= own.length - Math.max(1, own.length / 8)
  );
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

function leftOut(group: readonly Item[]): Map<Item, string> {
  const why = new Map<Item, string>();
  const plain = plainIn(group);
  const [isPlain, plainForms] = [new Set(plain), new Set(plain.map(formOf))];
  for (const [at, item] of group.entries()) {
    const value = item.field?.("value")[0] ?? "";
    if (COUNT.test(item.name.slice(-6)) && /^\(*[a-z_][\w:]*\)*([-+]1\)*)?$/i.test(value) && COUNT.test(value))
      why.set(item, "a counter");
    else if (!isPlain.has(item) && !(plain.length > 0 && fitsIn(group, at, plain.length, plainForms)))
      why.set(item, "a version, a size or a setting");
  }
  // Such as `#define VK_KHR_surface 1`, which only says that something is there.
  const isOne = (item?: Item): boolean => item?.id === 1 && !item.aliasOf && formOf(item) === "";
  const isFeature = (item: Item, next?: Item): boolean =>
    next !== undefined && isVersion(next) && next.name.startsWith(item.name.toUpperCase());
  // So does `cl_khr_icd 1`, in front of constants that are named in capitals.
  const hasCapitals = group.some(({ name }) => !/[a-z]/.test(name));
  const isMarker = (item: Item): boolean => hasCapitals && /^[a-z]+_\w*[a-z]/.test(item.name);
  const switches =
    (plain.length > 1 && plain.every(isOne)) || tellOfBuild(plain)
      ? plain
      : group.filter((item, at) => isOne(item) && (isMarker(item) || isFeature(item, group[at + 1])));
  for (const item of switches) why.set(item, "a switch");
  const rest = group.filter((item) => !why.has(item));
  // A lone number in hex is more often a magic number or a code than a setting.
  const lone = rest.length === 1 ? rest[0] : undefined;
  if (lone && (lone.name[0] === "_" || !/^0x|IO$/i.test(formOf(lone)))) why.set(lone, "a constant in no group");
  return why;
}

/** As `IS_LINUX` and `IS_WINDOWS` do: none has a number but 0 or 1, and most have the one or the other by the build. */
function tellOfBuild(constants: readonly Item[]): boolean {
  const isTruth = (id: unknown): boolean => id === undefined || /^([01]$|\()/.test(String(id));
  // One that has a number in no build, such as `(BASE + 3)`, may be any ID.
  const varying = constants.filter(
    ({ id, otherIds = [] }) =>
      otherIds.length > 0 && otherIds.every(isTruth) && [id, ...otherIds].some((one) => /^[01]$/.test(String(one))),
  );
  return varying.length * 2 > constants.length && constants.every(({ id }) => isTruth(id));
}

/** Those that are not named as settings. In `ENABLE_A 1, ENABLE_B 2, ENABLE_C 4`, the word only names the group. */
function plainIn(group: readonly Item[]): Item[] {
  const own = group.filter(({ aliasOf }) => !aliasOf);
  const ids = own.map(({ id }) => Number(id));
  const rises = (at: number): boolean => countsOn(own[at], own[at + 1]) && Number(ids[at]) < Number(ids[at + 1]);
  const isRun = own.some((_, at) => rises(at) && rises(at + 1)) && new Set(ids).size >= own.length - 1;
  const words = isRun ? wordsOf(group[0]?.name ?? "").filter((word) => SWITCH.test(word)) : [];
  const shared = words.filter((word) => group.every(({ name }) => wordsOf(name).includes(word)));
  const ownName = ({ name }: Item): string =>
    shared.length === 0
      ? name
      : wordsOf(name)
          .filter((word) => !shared.includes(word))
          .join("_");
  return group.filter((item) => !saysSetting(ownName(item)));
}

const isVersion = ({ name }: Item): boolean => saysVersion(name);
const isNamedAsSetting = ({ name }: Item): boolean => saysSetting(name);
const saysVersion = byCopiedText((name) => VERSION.test(wordsOf(name).join(" ")));
const saysSetting = byCopiedText((name) => {
  const words = wordsOf(name);
  return saysVersion(name) || SIZE.test(words.at(-1) ?? "") || words.some((word) => SETTING.test(word));
});

/**
 * Whether a constant is numbered like those beside it, as `CL_DEVICE_MAX_SAMPLERS` is. Two sizes in hex do not speak for
 * each other, so its form must be among those of the `plain` constants.
 */
function fitsIn(group: readonly Item[], at: number, plain: number, plainForms: ReadonlySet<string>): boolean {
  const item = group[at] as Item;
  const [before, after] = [group[at - 1], group[at + 1]];
  const form = formOf(item);
  const alike = [before, after].filter((other) => other && form !== "" && formOf(other) === form);
  const steps = [-2, -1, 0, 1].map((from) => countsOn(group[at + from], group[at + from + 1]));
  if (!isVersion(item)) {
    const isBetween = (Number(item.id) - Number(before?.id)) * (Number(after?.id) - Number(item.id)) > 0;
    return (alike.length > 0 && plainForms.has(form)) || (plain > 2 && isBetween) || Boolean(steps[1] || steps[2]);
  }
  // A version counts up from 1, and meets its neighbours' numbers by chance.
  if (form === "0x") return alike.some((other) => Math.abs(Number(other?.id) - Number(item.id)) <= 16);
  if (form !== "") return alike.some((other) => !isVersion(other as Item)) || (plain > 2 && alike.length > 0);
  const isRun = (from: number): boolean =>
    [from, from + 1, from + 2].every((n) => n === 0 || !isVersion(group[at + n] as Item));
  return [-2, -1, 0].some((from) => steps[from + 2] && steps[from + 3] && isRun(from));
}

/** How a value is written, unless as a plain decimal number: `0x`, `1<<`, `_IO` or `BASE+`. */
const formOf = memoize((item: Item): string => {
  const value = (item.field?.("value")[0] ?? "").replaceAll(" ", "");
  return /^\(*(0x|1\w*<<|\w*IO(?=[RW]*\()|\w+[(+|])/i.exec(value)?.[1] ?? "";
});

/** Whether a number is one away from another, or the next bit. */
function countsOn(previous: Item | undefined, item: Item | undefined): boolean {
  const a = Number(previous?.id);
  const b = Number(item?.id);
  return Math.abs(a - b) === 1 || (b === a * 2 && a > 0 && a < 16);
}

function sharedWords(a: Item, b: Item): number {
  const first = wordsOf(a.name);
  const second = wordsOf(b.name);
  const differs = first.findIndex((word, at) => word !== second[at]);
  return differs === -1 ? first.length : differs;
}

/** Up to an underscore or a `::`, or in camel case up to a capital. */
function sharedStart([first = "", ...others]: readonly string[]): string {
  const ends = [...first.slice(0, 200).matchAll(/(?<=_|::)|(?<=[a-z])(?=[A-Z])/g)].map(({ index }) => index);
  const starts = ends.map((end) => first.slice(0, end));
  return starts.findLast((start) => others.every((name) => name.startsWith(start))) ?? "";
}
