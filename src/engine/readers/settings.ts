// Which constants of a group are no IDs: versions, sizes, settings, switches, and those that stand alone.
import { groupBy } from "../../core/group.js";
import {
  areCodes,
  countsOn,
  formOf,
  isNamedAsSetting,
  isVersion,
  LONG_RUN,
  MEASURE,
  saysSetting,
  startsOf,
} from "./constant-traits.js";
import { mostly } from "./guess.js";
import type { Item } from "./reading.js";
import { wordsOf } from "./roles.js";

/** The words of a setting that say nothing of a size. */
const SWITCH = /^(default|has|have|use|enable)$/;
const COUNT = /(max|cnt|count|last|end|num|nr)(?![a-z])/i;

/** An ioctl number, or a number that is cast to a pointer. */
const isHandle = (item: Item): boolean =>
  /IO$/i.test(formOf(item)) || Boolean(item.field?.("value")[0]?.includes("*)"));
const isInHex = (item: Item): boolean => formOf(item).toLowerCase() === "0x";
/** `(1 << 4)`, and not the mask `((1 << 4) - 1)`. */
const isShifted = (item: Item): boolean => formOf(item).endsWith("<<") && !item.field?.("value")[0]?.includes("-");

/** Whether its value belies a setting's name: a handle, the flag `USE_CACHE (1 << 4)`, or `MAX_WIDTH 0x417e`. */
function isWrittenAsCode(item: Item): boolean {
  if (isHandle(item)) return true;
  const others = wordsOf(item.name).filter((word) => word === "default" || !SWITCH.test(word));
  if (!saysSetting(others.join("_"))) return isInHex(item) || isShifted(item);
  const isRound = [0, 0xff].includes(Number(item.id) % 0x100);
  return isInHex(item) && Number(item.id) > 0x1000 && !isRound && !isVersion(item);
}

const LONE = "a constant in no group";
const SETTING = "a version, a size or a setting";

/** Looks again at the constants that their own groups leave out, now that all the file's groups are known. */
export function guardKin(constants: readonly Item[]): void {
  const lists = [...groupBy(constants, ({ table }) => table).values()].filter((list) => list.length >= LONG_RUN);
  const kin = new Set(lists.flatMap(([{ name, unguarded }]) => (unguarded ? [] : startsOf(name)[0])));
  for (const [start, own] of groupBy(constants, ({ name }) => startsOf(name)[0])) {
    for (const [at, item] of own.entries()) {
      if (!start || !item.unguarded) continue;
      const isLone = item.unguarded === LONE && !MEASURE.test(item.name);
      // `AUDIT_KERNEL 2000`, where a long list starts with `AUDIT_`.
      const isCode = isLone && kin.has(start) && /^\(?([2-9]|[1-9]\d+)\w*\)?$/.test(item.field?.("value")[0] ?? "");
      const isBetween = [LONE, SETTING].includes(item.unguarded) && standsBetween(own[at - 1], item, own[at + 1]);
      if (isCode || isBetween) item.unguarded = undefined;
    }
  }
  for (const alias of constants) if (alias.aliasOf) keepTogether(alias, alias.aliasOf);
}

/** `EI_VERSION 6`, after `EI_DATA 5` and before `EI_OSABI 7`. */
function standsBetween(before: Item | undefined, item: Item, after: Item | undefined): boolean {
  const isAt = (other: Item | undefined, step: number): boolean =>
    other !== undefined && Number(other.id) === Number(item.id) + step && !isNamedAsSetting(other);
  return isAt(before, -1) && isAt(after, 1);
}

/** The names of one ID stay in one table, whichever of them the layout leaves alone. */
function keepTogether(alias: Item, original: Item): void {
  if (original.unguarded && !alias.unguarded) original.table = alias.table;
  if (original.unguarded || alias.unguarded !== LONE || MEASURE.test(alias.name)) return;
  alias.table = original.table;
  alias.unguarded = undefined;
}

export function leftOut(group: readonly Item[]): Map<Item, string> {
  const why = new Map<Item, string>();
  const plain = plainIn(group);
  const [isPlain, plainForms] = [new Set(plain), new Set(plain.map(formOf))];
  for (const [at, item] of group.entries()) {
    const value = item.field?.("value")[0] ?? "";
    if (COUNT.test(item.name.slice(-6)) && /^\(*[a-z_][\w:]*\)*([-+]1\)*)?$/i.test(value) && COUNT.test(value))
      why.set(item, "a counter");
    else if (!isPlain.has(item) && !(plain.length > 0 && fitsIn(group, at, plain.length, plainForms)))
      why.set(item, SETTING);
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
  // A lone bit, number in hex or negative number is more often a flag, a magic number or a code than a setting.
  const lone = rest.length === 1 ? rest[0] : undefined;
  const isCode = (item: Item): boolean => isInHex(item) || isHandle(item) || isShifted(item) || Number(item.id) < -1;
  if (lone && (lone.name[0] === "_" || !isCode(lone))) why.set(lone, LONE);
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

/**
 * Those that are not named as settings. In `ENABLE_A 1, ENABLE_B 2, ENABLE_C 4`, the word only names the group,
 * as any word does that a long run shares, such as that of `__NR_read`.
 */
function plainIn(group: readonly Item[]): Item[] {
  const own = group.filter(({ aliasOf }) => !aliasOf);
  const ids = own.map(({ id }) => Number(id));
  const rises = (at: number): boolean => countsOn(own[at], own[at + 1]) && Number(ids[at]) < Number(ids[at + 1]);
  const isLongRun = areCodes([...new Set(ids)], LONG_RUN);
  const isRun = isLongRun || (own.some((_, at) => rises(at) && rises(at + 1)) && new Set(ids).size >= own.length - 1);
  const words = isRun ? wordsOf(group[0]?.name ?? "").filter((word) => isLongRun || SWITCH.test(word)) : [];
  const shared = words.filter((word) => mostly(own, ({ name }) => wordsOf(name).includes(word)));
  const ownName = ({ name }: Item): string =>
    shared.length === 0
      ? name
      : wordsOf(name)
          .filter((word) => !shared.includes(word))
          .join("_");
  return group.filter((item) => !saysSetting(ownName(item)) || isWrittenAsCode(item));
}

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
