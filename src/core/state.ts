import { existsSync, readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { foldersUpFrom, writeWhole } from "./files.js";
import { digest } from "./hash.js";

export const STATE_FOLDER = "intrinsic-ledger";

/** Git's own folder for the work tree that holds `root`, and the top of that work tree. */
export function findGitFolder(root: string): { folder: string; top: string } | undefined {
  for (const top of foldersUpFrom(resolve(root))) {
    const dotGit = join(top, ".git");
    const found = statSync(dotGit, { throwIfNoEntry: false });
    if (found?.isDirectory()) return { folder: dotGit, top };
    const linked = found && readFileSync(dotGit, "utf8").match(/^gitdir: (.*?)\r?$/m)?.[1];
    if (linked) return { folder: resolve(top, linked), top };
  }
  return undefined;
}

/** Where we keep locks and saved copies: in Git's folder, so that they are never committed, if there is one. */
export function stateDirectory(root: string): string {
  const git = findGitFolder(root);
  return git ? join(git.folder, STATE_FOLDER) : resolve(root, `.${STATE_FOLDER}`);
}

/** The Git folder that a work tree shares with the others. Git deletes a linked work tree's own along with it. */
export function commonFolder(gitFolder: string): string {
  const pointer = join(gitFolder, "commondir");
  return existsSync(pointer) ? resolve(gitFolder, readFileSync(pointer, "utf8").trimEnd()) : gitFolder;
}

/** Keeps files that are about to be overwritten, and returns their folder. Different contents never share one. */
export function saveCopies(root: string, files: ReadonlyMap<string, Uint8Array>): string {
  const name = digest([...files].map(([path, content]) => `${digest(content)} ${path}`).join("\n"));
  const git = findGitFolder(root);
  const folder = join(git ? join(commonFolder(git.folder), STATE_FOLDER) : stateDirectory(root), "saved", name);
  for (const [path, content] of files) writeWhole(join(folder, path), content);
  return folder;
}

/** As `saveCopies`, for one file; returns the copy's path. */
export function saveCopy(root: string, path: string, content: Uint8Array): string {
  return join(saveCopies(root, new Map([[path, content]])), path);
}
