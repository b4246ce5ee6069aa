import type { Fault } from "../../core/finding.js";
import type { Exclusion, Family, Outline } from "./model.js";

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
  for (const entry of entries) {
    const { id, llvm, source } = entry;
    const report = (message: string, help: string): void => {
      if (!faults.has(source))
        faults.set(source, { path: source.path, line: source.line(), catalog_id: id, message, help });
    };
    for (const name of takenNames(entry)) {
      const owner = owners.get(name);
      if (owner)
        report(
          `${name} is already taken, at ${owner.path}:${owner.line()}`,
          "give each entry its own; a template must use every axis that varies",
        );
      owners.set(name, source);
    }
    const exclusion = llvm && exclusions.get(llvm.symbol);
    if (exclusion)
      report(
        `${exclusion.symbol} has an entry, but the family ${exclusion.family} excludes it`,
        "remove one of the two",
      );
  }
  return [...faults.values()];
}
