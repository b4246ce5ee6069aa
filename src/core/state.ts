import { mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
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

/** Keeps content that is about to be overwritten, and returns where. Different contents never share a place. */
export function saveCopy(root: string, path: string, content: Uint8Array): string {
  const copy = join(stateDirectory(root), "saved", digest(content), path);
  mkdirSync(dirname(copy), { recursive: true });
  writeFileSync(`${copy}.partial`, content);
  renameSync(`${copy}.partial`, copy);
  return copy;
}
