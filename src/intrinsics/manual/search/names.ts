import { groupBy } from "../../../core/group.js";
import { byText, memoize, once } from "../../../core/memo.js";
import { nearMatches } from "../../../core/near.js";
import type { IndexedEntry, SearchIndex } from "./model.js";

/** What LLVM appends to a name for each overloaded type. */
const TYPE_SUFFIX = /\.(?:(?:nx)?v\d+)?(?:p\d+\w*|(?:i|f|bf)\d+)$/;
const NAME = /[%@]?[a-z_](?:[\w.]|::)*(?:\s*(?:<[^<>()]*>\s*)?\()?/g;

/** The names in a line of lower-case code, the likeliest first: LLVM's callees, other callees, and then the rest. */
export function namesIn(code: string): string[] {
  const rankOf = (use: string): number => (use.startsWith("@") ? 0 : use.endsWith("(") ? 1 : 2);
  return (code.match(NAME) ?? [])
    .filter((use) => /[%@._(]/.test(use))
    .sort((a, b) => rankOf(a) - rankOf(b))
    .map((use) => use.replace(/^@|(?:::)?[\s<(].*/gs, ""))
    .flatMap((path) => (path.includes(".") ? [path] : [path, path.split("::").at(-1) ?? path]));
}

/** An LLVM name without its last type suffix, without its last two, and so on. */
export function withoutSuffixes(name: string): string[] {
  const shorter = name.replace(TYPE_SUFFIX, "");
  return name.startsWith("llvm.") && shorter !== name ? [shorter, ...withoutSuffixes(shorter)] : [];
}

/** Every name of an entry in lower case, each between line breaks. */
const nameLines = memoize(({ name, abiId = "", aliases }: IndexedEntry) =>
  `\n${name}\n${abiId}\n${aliases.join("\n")}\n`.toLowerCase(),
);

/** Finds entries by their names, which it is given in lower case. */
export class NameFinder {
  constructor(private readonly index: SearchIndex) {}

  /** An entry's own name or ID means it alone, even where its operation has that name too. */
  named(wanted: string): readonly IndexedEntry[] {
    const all = this.ofLength(`${wanted.length}`).get(wanted) ?? [];
    const own = all.filter(({ name, abiId }) => name.toLowerCase() === wanted || abiId === wanted);
    return own.length > 0 ? own : all;
  }

  /** The entries whose names hold every part. One with a name that starts with the first part comes sooner. */
  containing(parts: readonly string[]): IndexedEntry[] {
    const all = this.index.entries.filter((entry) => parts.every((part) => nameLines(entry).includes(part)));
    const byStart = groupBy(all, (entry) => nameLines(entry).includes(`\n${parts[0]}`));
    return [...(byStart.get(true) ?? []), ...(byStart.get(false) ?? [])];
  }

  /** The names that a misspelt one most likely means. They are of its own kind, or one entry would fill the list. */
  nearest(wanted: string, most: number): string[] {
    return nearMatches(wanted, this.byKind().get(kindOf(wanted)) ?? [], most);
  }

  /** The entries by each of their names that has some length. A table of all names would cost `show` a tenth of its time. */
  private readonly ofLength = byText((digits) => {
    const [length, byName] = [Number(digits), new Map<string, IndexedEntry[]>()];
    for (const entry of this.index.entries) {
      const add = (name = ""): void => {
        if (name.length !== length) return;
        const known = byName.get(name.toLowerCase());
        if (!known) byName.set(name.toLowerCase(), [entry]);
        else if (known.at(-1) !== entry) known.push(entry);
      };
      [this.index.operations[entry.operation]?.name, entry.name, entry.abiId].forEach(add);
      entry.aliases.forEach(add);
    }
    return byName;
  });

  private readonly byKind = once(() => {
    const { entries, operations } = this.index;
    const names = entries.flatMap(({ name, abiId = name, aliases }) => [name, abiId, ...aliases]);
    return groupBy(new Set([...names, ...operations.map(({ name }) => name)]), kindOf);
  });
}

const kindOf = (name: string): string => (/^i\d+$/.test(name) ? "id" : name.includes(".") ? "dotted" : "plain");
