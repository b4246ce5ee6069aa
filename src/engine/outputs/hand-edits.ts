import { existsSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { writeWhole } from "../../core/files.js";
import { digest } from "../../core/hash.js";
import { saveCopies, stateDirectory } from "../../core/state.js";
import { plural } from "../../core/text.js";
import { readBanner } from "./banner.js";
import type { Subject } from "./check-request.js";
import { outputText, sameText } from "./files.js";
import type { Outputs } from "./place.js";

/** Tells whether a file is as a generator wrote it, so that nothing is lost with it. */
export type IsPristine = (path: string, bytes: Uint8Array) => Promise<boolean>;

export function pristineTest(root: string, { policy, parents }: Subject): IsPristine {
  if (!policy.generator) return async (_, bytes) => readBanner(outputText(bytes))?.intact === true;
  // Another generator's files have no checksum. One is safe to overwrite if we wrote it, or Git has it.
  const written = new Set(existsSync(recordPath(root)) ? readFileSync(recordPath(root), "utf8").split("\n") : []);
  return async (path, bytes) =>
    written.has(digest(outputText(bytes))) || sameText(await parents?.[0]?.read(path), bytes);
}

/** Remembers what another generator wrote. Call it while the lock is held. */
export function recordWritten(root: string, outputs: Outputs): void {
  const digests = [...outputs.values()].map((output) => digest(outputText(output.bytes())));
  writeWhole(recordPath(root), digests.join("\n"));
}

function recordPath(root: string): string {
  return join(stateDirectory(root), "written");
}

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
