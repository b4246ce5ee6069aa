// One list of IDs is often written in many paragraphs, with other constants between them.
import {
  areCodes,
  formOf,
  isNamedAsSetting,
  isVersion,
  LONG_RUN,
  MEASURE,
  startOf,
  startsOf,
} from "./constant-traits.js";
import { isBit } from "./numbers.js";
import type { Item } from "./reading.js";

/** How many families, and how many of one's last constants, are looked at. */
const LOOK_BACK = 64;
/** The widest gap in a long list, and how many of a family's constants show how its names are formed. */
const [WIDEST_GAP, SAMPLE] = [16, 16];

interface Family {
  items: Item[];
  /** Where each of its numbers last stands among the items. */
  places: Map<number, number>;
}

const NONE: ReadonlySet<Item> = new Set();

const isCode = (item: Item): boolean => !item.aliasOf && item.id !== undefined && !isVersion(item);
const numberOf = (item: Item | undefined): number => Number(item?.id);

/** Joins each group to an earlier one whose numbers it carries on, whatever stands between them. */
export function families(groups: readonly Item[][]): Item[][] {
  const all: Item[][] = [];
  const byStart = new Map<string, Family>();
  let recent: Family[] = [];
  let previous: Family | undefined;
  for (const group of groups) {
    const [start, codes] = [startOf(group), group.filter(isCode)];
    const namesake = byStart.get(start);
    const goesUp = namesake && codes.length > 1 && goUpwards(namesake.items, group, start);
    const { family, strays } = goesUp ? { family: namesake, strays: NONE } : homeOf(codes, recent, previous);
    if (strays.size > 0) all.push([...strays]);
    if (family.items.length === 0) all.push(family.items);
    if (family.items.length === 0 && codes.length > 1 && sizesOf(codes).length > 1) byStart.set(start, family);
    for (const item of group.filter((own) => !strays.has(own))) {
      if (isCode(item)) family.places.set(numberOf(item), family.items.length);
      family.items.push(item);
    }
    if (family.places.size > 2 && family !== recent[0])
      recent = [family, ...recent.filter((one) => one !== family).slice(0, LOOK_BACK)];
    previous = family;
  }
  return all;
}

/** The family that a group carries on, or else a new one, and those of its constants that do not go with it. */
function homeOf(codes: Item[], recent: Family[], previous?: Family): { family: Family; strays: ReadonlySet<Item> } {
  // Two or three constants may be a group only for want of a better one. A plain number at its end is also tried alone.
  const [before, last] = codes.length <= 3 ? codes.slice(-2) : [];
  const endsLoosely = last && formOf(last) === "" && !after(numberOf(before)).includes(numberOf(last));
  for (const own of endsLoosely ? [codes, [last]] : [codes]) {
    // What starts at 0 or 1 starts afresh.
    const candidates = Math.abs(numberOf(own[0])) > 1 ? recent : [];
    const family = candidates.find((one) => carriesOn(one, own, own === codes && one === previous));
    if (family) return { family, strays: new Set(own === codes ? straysIn(codes, family) : codes.slice(0, -1)) };
  }
  return { family: { items: [], places: new Map() }, strays: NONE };
}

function sizesOf(items: readonly Item[]): number[] {
  return items
    .filter((item) => !item.aliasOf && item.id !== undefined && !isNamedAsSetting(item))
    .map((item) => Math.abs(numberOf(item)));
}

/**
 * As `OP_X 0x80, OP_Y 0x81` do after `OP_A 1, OP_B 2, OP_C 3`, or two higher flags after three others. One number may
 * stand twice, since that may be the very clash that is looked for.
 */
function goUpwards(family: readonly Item[], group: readonly Item[], start: string): boolean {
  // Names that share nothing say little, so there the numbers must be codes in hex.
  if (start === "" && [family[0], group[0]].some((item) => formOf(item as Item) !== "0x")) return false;
  const [before, own] = [sizesOf(family.slice(-LOOK_BACK)), sizesOf(group)];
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

/**
 * What a group holds besides its part of a list. `PR_SET_TSC 26` is followed by the values that it takes,
 * `PR_TSC_ENABLE 1, PR_TSC_SIGSEGV 2`, and another by its flags. A single number may be the very clash that is looked for.
 */
function straysIn(codes: readonly Item[], { places }: Family): Item[] {
  const first = codes[0] as Item;
  if (places.has(numberOf(first))) return [];
  const isAfresh = (id: number): boolean => id < numberOf(first) && (id === 0 || places.has(id));
  const strays = codes.filter((item) => formOf(item) !== formOf(first) || isAfresh(numberOf(item)));
  return strays.length > 1 || strays.some((item) => formOf(first) === "" && formOf(item).endsWith("<<")) ? strays : [];
}

/** Where a family has this number, or else the one just before it: the next lower, the next bit, or across a small gap. */
function anchorOf({ places }: Family, id: number): number | undefined {
  const step = Math.sign(id);
  let place = places.get(id) ?? places.get(id - step) ?? (isBit(id) ? places.get(id / 2) : undefined);
  const reach = places.size < LONG_RUN ? 0 : Math.min(WIDEST_GAP, places.size / 4);
  for (let gap = 2; gap <= reach; gap++) place ??= places.get(id - step * gap);
  return place;
}

/**
 * Whether a group starts at or just above one of a family's numbers, and is written and named like the constants there.
 * `SO_MARK 36` does so after `SO_PASSSEC 34`, and so does a second `SO_NEW 34`, which is then a clash.
 */
function carriesOn(family: Family, codes: readonly Item[], isPrevious: boolean): boolean {
  const { items, places } = family;
  const first = codes[0] as Item;
  const id = numberOf(first);
  const at = anchorOf(family, id);
  if (at === undefined) return false;
  const anchor = items[at] as Item;
  const shared = sharedStarts(first, anchor);
  if (shared === 0 && !isPrevious) return false;
  const strays = new Set(straysIn(codes, family));
  const own = codes.filter((item) => !strays.has(item));
  const taken = own.length - new Set(own.map(numberOf).filter((one) => !places.has(one))).size;
  const isLong = places.size >= LONG_RUN;
  // The very next number of a long list needs no likeness.
  if (isLong && taken === 0 && Math.abs(id - numberOf(anchor)) === 1 && Math.abs(id) > 4) return true;

  if (taken > 2 || formOf(first) !== formOf(anchor)) return false;
  const usual = startsInCommon(anchor, items);
  if (shared < usual) return false;
  // Small numbers meet by chance, and all the names in a file may start with one word.
  const isTelling = usual > 1 || (isLong && Math.abs(id) > 8);
  if (!isTelling && !(isPrevious && (usual > 0 || isLong))) return false;
  if (isLong && taken === 0) return true;
  if (MEASURE.test(first.name.slice(startsOf(first.name)[usual - 1]?.length))) return false;
  const last = own.at(-1) as Item;
  if (taken < 2) return last === first || sharedStarts(first, last) <= usual;
  // Two branches may each add a pair with the next two numbers.
  return own.length === 2 && after(id).includes(numberOf(last)) && !after(numberOf(last)).some((n) => places.has(n));
}

const after = (id: number): number[] => (isBit(id) ? [id + 1, id * 2] : [id + Math.sign(id)]);

/** `CL_DEVICE_NAME` and `CL_DEVICE_TYPE` share two: `CL_` and `CL_DEVICE_`. */
const sharedStarts = (a: Item, b: Item): number => startsOf(a.name).filter((start) => b.name.startsWith(start)).length;

/** How many starts of one constant's name nearly all its family shares. */
function startsInCommon(own: Item, items: readonly Item[]): number {
  const sample: Item[] = [];
  for (let at = 0; at < items.length; at += Math.ceil(items.length / SAMPLE)) sample.push(items[at] as Item);
  const starts = startsOf(own.name);
  const isRare = (start: string): boolean =>
    sample.filter(({ name }) => !name.startsWith(start)).length * 8 > sample.length;
  const first = starts.findIndex(isRare);
  return first === -1 ? starts.length : first;
}
