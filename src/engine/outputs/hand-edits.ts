import { join, relative } from "node:path";
import { saveCopies } from "../../core/state.js";
import { plural } from "../../core/text.js";

/** Tells whether a file is as a generator wrote it, so that nothing is lost with it. */
export type IsPristine = (path: string, bytes: Uint8Array) => Promise<boolean>;

export interface Saved {
  path: string;
  /** Where the edited file now is. */
  copy: string;
}

/** Saves those of the files that a person has changed. */
export async function saveHandEdits(
  root: string,
  files: ReadonlyMap<string, Uint8Array>,
  isPristine: IsPristine,
): Promise<Saved[]> {
  const pristine = await Promise.all([...files].map(([path, bytes]) => isPristine(path, bytes)));
  const edited = new Map([...files].filter((_, index) => !pristine[index]));
  if (edited.size === 0) return [];
  const folder = saveCopies(root, edited);
  return [...edited.keys()].map((path) => ({ path, copy: join(folder, path) }));
}

export function describeSaved(saved: readonly Saved[]): string[] {
  const shown = (path: string): string => (relative(".", path).startsWith("..") ? path : relative(".", path));
  if (saved.length <= 5)
    return saved.map(({ path, copy }) => `${path} had been edited; that version is saved as ${shown(copy)}`);
  const folders = new Set(saved.map(({ path, copy }) => shown(copy.slice(0, -path.length - 1))));
  return [
    `${plural(saved.length, "output")} had been edited; those versions are saved in ${[...folders].join(" and ")}`,
  ];
}
