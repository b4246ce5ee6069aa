import { runsOf } from "../../../../core/group.js";
import type { Item } from "./reading.js";
import { wordsOf } from "./roles.js";

/** The last words of a version's name. */
const VERSION = /^(version|ver|major|minor|micro|patch|patchlevel|revision|rev)$/;
/** The last words of a size's name, and the words that make a setting's wherever they stand. */
const SIZE = /^(size|sz|len|length|width|align|alignment|timeout|limit|capacity|count|cnt|num|nr|max|min)$/;
const SETTING = /^(max|min|default|num|nr|has|have|use|enable|sizeof)$/;
const COUNT = /(max|cnt|count|last|end|num|nr)(?![a-z])/i;

/**
 * Puts a file's constants, in its order, into the tables that they seem to form, such as `CL_DEVICE_*`. History follows
 * each by its name, so a group's bounds only decide which constants may not share a value, and which are left out.
 */
export function groupConstants(constants: readonly Item[], text: string): void {
  const taken = new Set<string>();
  for (const group of groupsOf(constants, text)) {
    const name = `${sharedStart(group.map((item) => item.name))}*`;
    const table = taken.has(name) ? `${name} (from ${group[0]?.name})` : name;
    taken.add(name);
    for (const item of group) Object.assign(item, { table, kind: "constants" });
    for (const [item, why] of leftOut(group)) item.unguarded ??= why;
  }
}

function groupsOf(constants: readonly Item[], text: string): Item[][] {
  const isNear = (item: Item, previous: Item): boolean =>
    !/\n[ \t]*\n/.test(text.slice(previous.place?.span.end, item.place?.span.start));
  const paragraphs = runsOf(constants, isNear).flatMap(cutAtRestarts);
  // Constants with a comment above each are often set apart by blank lines too.
  const goesOn = (next: Item[], before: Item[]): boolean => {
    const [last, first] = [before.at(-1) as Item, next[0] as Item];
    const shared = sharedWords(last, first);
    const isSingle = next.length === 1 && before.length === 1;
    return shared > 0 && (isSingle ? last.id !== first.id || last.id === undefined : countsOn(last, first));
  };
  return runsOf(paragraphs, goesOn).map((run) => run.flat());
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
  const plain = group.filter((item) => !isNamedAsSetting(item));
  for (const [at, item] of group.entries()) {
    const value = item.field?.("value")[0] ?? "";
    if (COUNT.test(item.name.slice(-6)) && /^\(*[a-z_][\w:]*\)*([-+]1\)*)?$/i.test(value) && COUNT.test(value))
      why.set(item, "a counter");
    else if (isNamedAsSetting(item) && !(plain.length > 0 && fitsIn(group, at, plain.length)))
      why.set(item, "a version, a size or a setting");
  }
  const rest = group.filter((item) => !why.has(item));
  // A lone number in hex is more often a magic number or a code than a setting.
  const lone = rest.length === 1 ? rest[0] : undefined;
  if (lone && (lone.name[0] === "_" || !/^0x|IO$/i.test(formOf(lone)))) why.set(lone, "a constant in no group");
  if (rest.length > 1 && rest.every(({ id, aliasOf }) => id === 1 && !aliasOf))
    for (const item of rest) why.set(item, "a switch");
  return why;
}

function isNamedAsSetting({ name }: Item): boolean {
  const words = wordsOf(name);
  const last = words.at(-1) ?? "";
  return VERSION.test(last) || SIZE.test(last) || words.some((word) => SETTING.test(word));
}

/** Whether a constant is numbered like those beside it, as `CL_DEVICE_MAX_SAMPLERS` is. */
function fitsIn(group: readonly Item[], at: number, plain: number): boolean {
  const item = group[at] as Item;
  const [before, after] = [group[at - 1], group[at + 1]];
  if ([before, after].some((other) => other && formOf(item) !== "" && formOf(other) === formOf(item))) return true;
  if (plain > 2 && (Number(item.id) - Number(before?.id)) * (Number(after?.id) - Number(item.id)) > 0) return true;
  // Two numbers in a row may be chance, for a version that counts up from 1.
  const steps = [-2, -1, 0, 1].map((from) => countsOn(group[at + from], group[at + from + 1]));
  const isVersion = VERSION.test(wordsOf(item.name).at(-1) ?? "");
  return isVersion ? plain > 1 && steps.some((step, n) => step && steps[n + 1]) : Boolean(steps[1] || steps[2]);
}

/** How a value is written, unless as a plain decimal number: `0x`, `1<<`, `_IO` or `BASE+`. */
function formOf(item: Item): string {
  const value = (item.field?.("value")[0] ?? "").replaceAll(" ", "");
  return /^\(*(0x|1\w*<<|\w*IO(?=[RW]*\()|\w+[(+|])/i.exec(value)?.[1] ?? "";
}

/** Whether a number is one away from another, or the next bit. */
function countsOn(previous: Item | undefined, item: Item | undefined): boolean {
  const [a, b] = [Number(previous?.id), Number(item?.id)];
  return Math.abs(a - b) === 1 || (b === a * 2 && a > 0 && a < 16);
}

function sharedWords(a: Item, b: Item): number {
  const [first, second] = [wordsOf(a.name), wordsOf(b.name)];
  const differs = first.findIndex((word, at) => word !== second[at]);
  return differs === -1 ? first.length : differs;
}

/** Up to an underscore or a `::`, or in camel case up to a capital. */
function sharedStart([first = "", ...others]: readonly string[]): string {
  const ends = [...first.slice(0, 200).matchAll(/(?<=_|::)|(?<=[a-z])(?=[A-Z])/g)].map(({ index }) => index);
  const starts = ends.map((end) => first.slice(0, end));
  return starts.findLast((start) => others.every((name) => name.startsWith(start))) ?? "";
}
