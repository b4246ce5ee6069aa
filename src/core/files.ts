import { mkdirSync, readFileSync, renameSync, rmdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, isAbsolute, relative, sep } from "node:path";
import { CannotCheck } from "./errors.js";
import { tooLarge } from "./text.js";

/** The path from a folder down to a file, with forward slashes; `undefined` if it lies elsewhere. */
export function below(folder: string, path: string): string | undefined {
  const steps = relative(folder, path);
  return isAbsolute(steps) || steps.split(sep)[0] === ".." ? undefined : steps.replaceAll(sep, "/");
}

/** A folder, then each one above it: up to the file system's root, or for a relative path, up to `.`. */
export function foldersUpFrom(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...foldersUpFrom(dirname(folder))];
}

export function removeIfEmpty(directory: string): boolean {
  try {
    rmdirSync(directory);
    return true;
  } catch {
    return false;
  }
}

/** Writes a file whole or not at all. It is for Git's own folder; the work tree's files go through `applyChanges`. */
export function writeWhole(path: string, content: string | Uint8Array, mode?: number): void {
  const temporary = `${path}.${process.pid}.tmp`;
  mkdirSync(dirname(path), { recursive: true });
  try {
    writeFileSync(temporary, content, { mode });
    renameSync(temporary, path);
  } finally {
    rmSync(temporary, { force: true });
  }
}

/** A file that the command line names, which may be a pipe. `help` says what to name instead. */
export function readNamedFile(path: string, maxBytes: number, help: string): Uint8Array {
  const found = statSync(path, { throwIfNoEntry: false });
  if (!found) throw new CannotCheck({ message: `there is no file ${path}`, help });
  if (!found.isFile() && !found.isFIFO() && !found.isSocket())
    throw new CannotCheck({ message: `${path} is not a file`, help });
  if (found.size > maxBytes) throw tooLarge(path, maxBytes);
  return readFileSync(path);
}
