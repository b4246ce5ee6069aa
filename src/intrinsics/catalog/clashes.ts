import type { Fault } from "../../core/finding.js";
import type { Exclusion, Family, Outline } from "./model.js";
import { placeOf } from "./place.js";

/** What no one shard can see: a name that is given twice, or an entry for a record that is excluded. */
export function clashes(families: readonly Family<Outline>[], excluded: readonly Exclusion[]): Fault[] {
  const entries = families.flatMap((family) => family.entries);
  return [...twinFamilies(families), ...entryClashes(entries, excluded)];
}

export function takenNames({ id, key, aliases, externs, betterName }: Outline): string[] {
  return [id, key, ...aliases, ...externs, ...(betterName ? [betterName] : [])];
}

/** `families` are sorted by name. */
function twinFamilies(families: readonly Family<Outline>[]): Fault[] {
  return families.flatMap(({ name, path }, index) => {
    const before = families[index - 1];
    if (before?.name !== name) return [];
    return { path, message: `${before.path} is the family ${name} too`, help: "rename one file" };
  });
}

/** The entries of one form share their `source`, and a form gets one fault at most. */
function entryClashes(entries: readonly Outline[], excluded: readonly Exclusion[]): Fault[] {
  const faults = new Map<Outline["source"], Fault>();
  const exclusions = new Map(excluded.map((exclusion) => [exclusion.symbol, exclusion]));
  // IDs, keys and C symbols cannot be mistaken for each other where that matters, so one table serves them all.
  const owners = new Map<string, Outline["source"]>();
  const report = (entry: Outline, message: string, help: string): void => {
    if (!faults.has(entry.source)) faults.set(entry.source, { ...placeOf(entry), message, help });
  };
  for (const entry of entries) {
    for (const name of takenNames(entry)) {
      const owner = owners.get(name);
      owners.set(name, entry.source);
      if (!owner) continue;
      const help = "give each entry its own; a template must use every axis that varies";
      report(entry, `${name} is already taken, at ${owner.path}:${owner.line()}`, help);
    }
    const exclusion = entry.llvm && exclusions.get(entry.llvm.symbol);
    if (!exclusion) continue;
    const message = `${exclusion.symbol} has an entry, but the family ${exclusion.family} excludes it`;
    report(entry, message, "remove one of the two");
  }
  return [...faults.values()];
}
