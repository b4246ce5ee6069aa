import { runsOf } from "../../../../core/group.js";
import type { Item } from "./reading.js";

/**
 * Puts a file's constants, in its order, into the tables that they seem to form, such as `CL_DEVICE_*`. History follows
 * each by its name, so a group's bounds only decide which constants may not share a value, and which stand alone.
 */
export function groupConstants(constants: readonly Item[], text: string): void {
  const taken = new Set<string>();
  for (const group of runsOf(constants, (item, previous) => belongTogether(previous, item, text))) {
    const name = `${sharedStart(group.map((item) => item.name))}*`;
    const table = taken.has(name) ? `${name} (from ${group[0].name})` : name;
    taken.add(name);
    for (const item of group) Object.assign(item, { table, kind: "constants" });
    if (group.length === 1) group[0].unguarded = "a constant in no group";
  }
}

function belongTogether(previous: Item, item: Item, text: string): boolean {
  const isApart = /\n[ \t]*\n/.test(text.slice(previous.place?.span.end, item.place?.span.start));
  return !isApart || sharedStart([previous.name, item.name]).split("_").length > 2;
}

/** Up to an underscore. */
function sharedStart([first = "", ...others]: readonly string[]): string {
  const starts = [...first.matchAll(/_/g)].map(({ index }) => first.slice(0, index + 1));
  return starts.findLast((start) => others.every((name) => name.startsWith(start))) ?? "";
}
