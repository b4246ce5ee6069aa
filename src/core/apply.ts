import { chmodSync, existsSync, lstatSync, mkdirSync, realpathSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, sep } from "node:path";
import { CannotCheck, errorCode } from "./errors.js";
import { removeIfEmpty } from "./files.js";
import { TEMPORARY_SUFFIX, withLock } from "./lock.js";
import type { Changes } from "./snapshot.js";

export interface ApplyOptions {
  /** Paths to make executable. Any other file keeps the mode that it had. */
  executable?: readonly string[];
}

/**
 * Writes every new content beside its file, and only then renames them, in order, and removes what is to go. So a full
 * disk or a read-only folder changes nothing, and a kill leaves each file whole, old or new.
 */
export async function applyChanges(
  root: string,
  changes: Changes,
  { executable = [] }: ApplyOptions = {},
): Promise<void> {
  if (changes.size === 0) return;
  const realRoot = realpathSync(root);
  const steps = [...changes].map(([path, content]) => {
    const file = pathInside(realRoot, path);
    return { path, content, file, temporary: join(dirname(file), `.${basename(file)}${TEMPORARY_SUFFIX}`) };
  });

  await withLock(realRoot, async (lock) => {
    lock.noteTemporaries(steps.map(({ temporary }) => temporary));
    for (const { path, content, file, temporary } of steps) {
      try {
        const old = lstatSync(file, { throwIfNoEntry: false });
        if (old?.isDirectory()) throw Object.assign(new Error(), { code: "EISDIR" });
        if (content === null) continue;
        mkdirSync(dirname(file), { recursive: true });
        rmSync(temporary, { force: true });
        writeFileSync(temporary, content, { flag: "wx" });
        if (executable.includes(path)) chmodSync(temporary, 0o755);
        else if (old?.isFile()) chmodSync(temporary, old.mode);
      } catch (error) {
        throw cannotWrite(path, error, "no file was changed");
      }
    }
    const writes = steps.filter(({ content }) => content !== null);
    const removals = steps.filter(({ content }) => content === null);
    for (const { path, content, file, temporary } of [...writes, ...removals]) {
      try {
        if (content !== null) renameSync(temporary, file);
        else remove(realRoot, file);
      } catch (error) {
        throw cannotWrite(path, error, "each file is whole, but not all are new");
      }
    }
  });
}

/**
 * The place on disk of a path, which must lie in the repository and outside `.git`. A symlink among its folders is
 * followed. One in its last place is not: it is replaced or removed, and what it points at is left alone.
 */
export function pathInside(realRoot: string, path: string): string {
  const file = join(realRoot, path);
  let existing = dirname(file);
  while (!existsSync(existing) && existing !== dirname(existing)) existing = dirname(existing);
  const real = join(realpathSync(existing), relative(existing, file));
  const below = relative(realRoot, real);
  const parts = [...below.split(sep), ...path.split(/[/\\]/)];
  if (below === "" || isAbsolute(below) || isAbsolute(path) || parts.some((part) => /^(\.\.|\.git)$/i.test(part))) {
    throw new CannotCheck({
      path,
      message: `refusing to write ${path}: it leads to ${real}, which is not among the repository's files`,
      help: "use a path inside the repository, with no `..` and no symlink that leaves it",
    });
  }
  return real;
}

function remove(realRoot: string, file: string): void {
  rmSync(file, { force: true });
  let directory = dirname(file);
  while (directory !== realRoot && directory !== process.cwd() && removeIfEmpty(directory))
    directory = dirname(directory);
}

const CAUSES: Record<string, [cause: string, help: string]> = {
  ENOSPC: ["the disk is full", "free some space"],
  EDQUOT: ["the disk quota is used up", "free some space"],
  EFBIG: ["the file would pass the limit on file size", "raise the limit"],
  EROFS: ["the file system is read-only", "make it writable"],
  EACCES: ["its folder is read-only", "make the folder writable"],
  EPERM: ["its folder is read-only", "make the folder writable"],
  ENOENT: ["a symlink among its folders leads nowhere", "mend or remove that symlink"],
  EISDIR: ["a folder stands in its place", "move the folder away"],
  ENOTDIR: ["a file stands in the place of its folder", "move that file away"],
  EEXIST: ["a file stands in the place of its folder", "move that file away"],
};

function cannotWrite(path: string, error: unknown, state: string): unknown {
  const code = errorCode(error);
  if (!code) return error;
  const [cause, help] = CAUSES[code] ?? [code, "check the path and its permissions"];
  return new CannotCheck({
    path,
    message: `cannot write this file: ${cause}; ${state}`,
    help: `${help}, then run the command again`,
  });
}
