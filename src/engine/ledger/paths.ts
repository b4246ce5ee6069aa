// A ledger's path names one file, or is a glob as in Git: `*` and `?` stay within a name, and `**` crosses folders.
import { loadPicomatch } from "../../core/libraries.js";
import { byText } from "../../core/memo.js";
import { isWithin, type Snapshot } from "../../core/snapshot.js";

export function isGlob(path: string): boolean {
  return /[*?]/.test(path);
}

/** The file itself, or the folder below which all that a glob matches lies. */
export function rootOf(path: string): string {
  return path.replace(/(^|\/)[^/]*[*?].*/s, "");
}

const matcherOf = byText((glob) => loadPicomatch()(glob.replace(/[^\w/*?]/g, "\\$&"), { dot: true, windows: false }));

/** Whether a file is one of those at a ledger's path. */
export function isAt(file: string, path: string): boolean {
  return isGlob(path) ? matcherOf(path)(file) : file === path;
}

export async function filesAt(snapshot: Pick<Snapshot, "list">, path: string): Promise<string[]> {
  return isGlob(path) ? (await snapshot.list(rootOf(path))).filter((file) => isAt(file, path)) : [path];
}

export async function existsIn(snapshot: Pick<Snapshot, "list">, path: string): Promise<boolean> {
  return (isGlob(path) ? await filesAt(snapshot, path) : await snapshot.list(path)).length > 0;
}

/** Whether a file is at a path, or in a folder that it names or matches. */
export function isUnder(file: string, path: string): boolean {
  return isGlob(path) ? isAt(file, path) || isAt(file, `${path}/**`) : isWithin(file, path);
}
