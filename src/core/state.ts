import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { writeWhole } from "./files.js";
import { digest } from "./hash.js";

export const STATE_FOLDER = "intrinsic-ledger";

/** Git's own folder for the work tree that holds `root`, and the top of that work tree. */
export function findGitFolder(root: string): { folder: string; top: string } | undefined {
  for (let top = resolve(root); ; top = dirname(top)) {
    const dotGit = join(top, ".git");
    const found = statSync(dotGit, { throwIfNoEntry: false });
    if (found?.isDirectory()) return { folder: dotGit, top };
    const linked = found && readFileSync(dotGit, "utf8").match(/^gitdir: (.*?)\r?$/m)?.[1];
    if (linked) return { folder: resolve(top, linked), top };
    if (top === dirname(top)) return undefined;
  }
}

/** Where we keep locks and saved copies: in Git's folder, so that they are never committed, if there is one. */
export function stateDirectory(root: string): string {
  const git = findGitFolder(root);
  return git ? join(git.folder, STATE_FOLDER) : resolve(root, `.${STATE_FOLDER}`);
}

/** Git deletes a linked work tree's folder with the work tree, so what must outlast it goes in the main one's. */
function lastingDirectory(root: string): string {
  const git = findGitFolder(root)?.folder;
  if (!git || !existsSync(join(git, "commondir"))) return stateDirectory(root);
  return resolve(git, readFileSync(join(git, "commondir"), "utf8").trimEnd(), STATE_FOLDER);
}

/** Keeps files that are about to be overwritten, and returns their folder. Different contents never share one. */
export function saveCopies(root: string, files: ReadonlyMap<string, Uint8Array>): string {
  const name = digest([...files].map(([path, content]) => `${digest(content)} ${path}`).join("\n"));
  const folder = join(lastingDirectory(root), "saved", name);
  for (const [path, content] of files) writeWhole(join(folder, path), content);
  return folder;
}

/** As `saveCopies`, for one file; returns the copy's path. */
export function saveCopy(root: string, path: string, content: Uint8Array): string {
  return join(saveCopies(root, new Map([[path, content]])), path);
}
