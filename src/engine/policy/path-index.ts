// A policy may list a thousand files, and each changed file is looked up in those lists.
import { groupBy } from "../../core/group.js";
import { memoize } from "../../core/memo.js";
import { isUnder, rootOf } from "../ledger/paths.js";

/** Those of a list's files, folders and globs that a file is at or under, in the list's order. */
export function entriesOver(file: string, entries: readonly string[]): string[] {
  const byRoot = placesByRoot(entries);
  const places = [file, ...foldersOf(file)].flatMap((root) => byRoot.get(root) ?? []).sort((a, b) => a - b);
  return places.map((place) => entries[place] as string).filter((entry) => isUnder(file, entry));
}

const placesByRoot = memoize((entries: readonly string[]) =>
  groupBy(entries.keys(), (place) => rootOf(entries[place] as string)),
);

/** The files and folders below which all that some paths and globs name lies. */
export function rootsOf(paths: readonly string[]): string[] {
  return outermost(paths.map(rootOf));
}

/** The paths that lie within no other. */
export function outermost(paths: readonly string[]): string[] {
  const all = new Set(paths);
  return [...all].filter((path) => !foldersOf(path).some((folder) => all.has(folder)));
}

/** For `a/b/c`: the root, `a` and `a/b`. */
function foldersOf(path: string): string[] {
  const folders = path === "" ? [] : [""];
  for (let at = path.indexOf("/"); at !== -1; at = path.indexOf("/", at + 1)) folders.push(path.slice(0, at));
  return folders;
}
