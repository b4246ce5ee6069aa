import { groupBy, runsOf } from "../../core/group.js";
import { countsOn, formOf, isNamedAsSetting, isVersion, sharedWords, startOf } from "./constant-traits.js";
import { families } from "./families.js";
import { Derived } from "./memory.js";
import type { Item } from "./reading.js";
import { guardKin, leftOut } from "./settings.js";

/** What may stand between two statements that follow each other. */
const COMMENTS = /\/\*[\s\S]*?(?:\*\/|$)|(?:\/\/|#).*|"""[\s\S]*?(?:"""|$)|[\s;]+/g;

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

const [cuts, leftOutOf] = [new Derived<Item[][]>(), new Derived<Map<Item, string>>()];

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
