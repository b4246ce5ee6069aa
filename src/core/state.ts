import { readFileSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { writeWhole } from "./files.js";
import { digest } from "./hash.js";

/** Where we keep locks and saved copies: in Git's folder, so that they are never committed, if there is one. */
export function stateDirectory(root: string): string {
  for (let directory = resolve(root); ; directory = dirname(directory)) {
    const dotGit = join(directory, ".git");
    const found = statSync(dotGit, { throwIfNoEntry: false });
    if (found?.isDirectory()) return join(dotGit, "intrinsic-ledger");
    const linked = found && readFileSync(dotGit, "utf8").match(/^gitdir: (.*?)\r?$/m)?.[1];
    if (linked) return resolve(directory, linked, "intrinsic-ledger");
    if (directory === dirname(directory)) return join(resolve(root), ".intrinsic-ledger");
  }
}

/** Keeps files that are about to be overwritten, and returns their folder. Different contents never share one. */
export function saveCopies(root: string, files: ReadonlyMap<string, Uint8Array>): string {
  const name = digest([...files].map(([path, content]) => `${digest(content)} ${path}`).join("\n"));
  const folder = join(stateDirectory(root), "saved", name);
  for (const [path, content] of files) writeWhole(join(folder, path), content);
  return folder;
}

/** As `saveCopies`, for one file; returns the copy's path. */
export function saveCopy(root: string, path: string, content: Uint8Array): string {
  return join(saveCopies(root, new Map([[path, content]])), path);
}
